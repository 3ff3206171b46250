#include "report/history/gates.h"

#include "report/formats/descriptions.h"
#include "report/formats/text.h"

static void add_gate(struct results *results, char *name, bool passed, char *message) {
  VEC_PUSH(&results->gates, (struct gate_result){name, message, passed});
}

static void check_floor(struct results *results, const char *unit, struct tally now,
                        double percent) {
  if (percent <= 0) return;
  add_gate(results, xformat("%s floor", unit), tally_percent(now) >= percent,
           xformat("%s covered, and the floor is %g%%", text_tally(now).text, percent));
}

static void check_drop(struct results *results, const char *unit, struct tally now,
                       struct tally then) {
  char *commit = describe_commit(&results->ancestors.items->revision);
  bool passed = !then.total || tally_percent(now) >= tally_percent(then);
  add_gate(
      results, xformat("no drop in %s", unit), passed,
      xformat("%s covered, and %s at %s", text_tally(now).text, text_tally(then).text, commit));
  free(commit);
}

bool report_gates(struct results *results, const struct gates *gates) {
  if (!results->after.lines.total || results->shards > 1) return true;
  const struct coverage *now = &results->after;
  check_floor(results, "line", now->lines, gates->min_line_percent);
  check_floor(results, "branch", now->branches, gates->min_branch_percent);
  if (gates->no_drop && results->ancestors.count) {
    const struct coverage *then = &results->ancestors.items->after;
    check_drop(results, "lines", now->lines, then->lines);
    check_drop(results, "branches", now->branches, then->branches);
  } else if (gates->no_drop) {
    add_gate(results, xstrdup("no drop"), true, xstrdup("no earlier commit is recorded"));
  }
  bool passed = true;
  VEC_EACH (gate, &results->gates)
    passed &= gate->passed;
  return passed;
}
