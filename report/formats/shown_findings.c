#include "report/formats/shown_findings.h"

#include "report/formats/text.h"

#include <fnmatch.h>
#include <string.h>

enum { SHOWN_DOUBTFUL_CALLS = 5 };

static bool is_doubtful_call(const struct finding *finding) {
  return finding->status == FINDING_UNCONFIRMED && finding->cause == CAUSE_CALLS;
}

/* Lower is graver: a memory error, then a crash, then a leak, then other undefined behaviour. */
static size_t gravity_of(const struct finding *finding) {
  static const char *const kinds[] = {"*-free", "*use-after-*", "*-buffer-*", "SEGV", "*leak"};
  size_t rank = 0;
  while (rank < COUNT_OF(kinds) && fnmatch(kinds[rank], text_or(finding->kind, ""), FNM_CASEFOLD))
    rank++;
  return rank;
}

/* The shorter program is the likelier to be one that somebody writes. */
static int most_telling_first(const void *a, const void *b) {
  const struct finding *x = *(const struct finding *const *)a,
                       *y = *(const struct finding *const *)b;
  if (gravity_of(x) != gravity_of(y)) return gravity_of(x) < gravity_of(y) ? -1 : 1;
  size_t first = strlen(text_or(x->calls, "")), second = strlen(text_or(y->calls, ""));
  return first != second ? (first > second) - (first < second) : (x > y) - (x < y);
}

shown_findings_t shown_findings(const struct results *results) {
  shown_findings_t doubtful = {0}, shown = {0};
  VEC_EACH (finding, &results->findings)
    if (is_doubtful_call(finding)) VEC_PUSH(&doubtful, finding);
  VEC_SORT(&doubtful, most_telling_first);
  size_t taken = 0;
  VEC_EACH (finding, &results->findings)
    if (!is_doubtful_call(finding))
      VEC_PUSH(&shown, finding);
    else if (taken < doubtful.count && taken < SHOWN_DOUBTFUL_CALLS)
      VEC_PUSH(&shown, doubtful.items[taken++]);
  VEC_FREE(&doubtful);
  /* Under --diff, the confirmed ones that the change has brought in come first. */
  for (size_t i = 0, front = 0; i < shown.count; i++) {
    const struct finding *finding = shown.items[i];
    if (finding->age != AGE_NEW || finding->status != FINDING_CONFIRMED) continue;
    for (size_t at = i; at > front; at--)
      shown.items[at] = shown.items[at - 1];
    shown.items[front++] = finding;
  }
  return shown;
}

char *describe_findings_left_out(const struct results *results) {
  shown_findings_t shown = shown_findings(results);
  size_t count = results->findings.count - shown.count;
  VEC_FREE(&shown);
  if (!count) return NULL;
  return xformat("%s more unconfirmed finding%s of new calls %s in summary.json",
                 text_count(count).text, text_plural(count), count == 1 ? "is" : "are");
}
