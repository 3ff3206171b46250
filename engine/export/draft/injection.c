#include "engine/export/draft/injection.h"

#include "protocol/failures.h"
#include "roles/names.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* The header's macros, for each way. */
static const char *const macros[][FAILURE_SHORT + 1] = {
    [OPERATION_ALLOCATE] = {"fail_allocation", "fail_allocations_from", "fail_allocation"},
    [OPERATION_NEW] = {"fail_allocation", "fail_allocations_from", "fail_allocation"},
    [OPERATION_OPEN] = {"fail_open", "fail_opens_from", "fail_open"},
    [OPERATION_READ] = {"fail_read", "fail_reads_from", "shorten_read"},
    [OPERATION_WRITE] = {"fail_write", "fail_writes_from", "shorten_write"},
    [OPERATION_SEEK] = {"fail_seek", "fail_seeks_from", "fail_seek"},
    [OPERATION_CLOSE] = {"fail_close", "fail_closes_from", "fail_close"},
};

/* Optimised code calls no function for the first, and the header leaves aligned `new` alone. */
static const char out_of_reach[] = "getc_unlocked *align_val_t";

struct injection injection_of_run(const struct run *run, struct failure failure) {
  const struct failure_summary *summary = run->failures ? &run->failures->summary : NULL;
  if (!summary || !summary->has_happened || summary->function >= FALLIBLE_COUNT)
    return (struct injection){0};
  /* If there is no later call to fail, a failure that persists is one that happens once. */
  bool is_alone = failure.way == FAILURE_PERSISTS && !summary->later_failures;
  return (struct injection){fallibles[summary->function].name, summary->call, summary->ordinal,
                            is_alone ? FAILURE_ONCE : failure.way};
}

static const struct fallible *fallible_named(const char *name) {
  for (size_t i = 0; name && i < FALLIBLE_COUNT; i++)
    if (strcmp(fallibles[i].name, name) == 0) return &fallibles[i];
  return NULL;
}

/* The new line belongs to the group of the one at `beside`. */
static void insert(struct draft *draft, size_t index, size_t beside, const char *code) {
  struct draft_line *line = draft_add(draft, LINE_CODE, "%s", code);
  line->use = draft->lines.items[beside].use;
  line->group = draft->lines.items[beside].group;
  draft_move_last(draft, index);
}

struct refusal injection_add(struct draft *draft, size_t line, struct injection injection) {
  const struct fallible *fallible = fallible_named(injection.function);
  if (!fallible) return (struct refusal){.reason = REFUSAL_FAILURE_NOT_REACHED};
  if (name_in(fallible->name, out_of_reach) || (!draft->is_cxx && name_in(fallible->name, "_Z*")))
    return (struct refusal){REFUSAL_CANNOT_INJECT,
                            xstrdup(name_in(fallible->name, "_Z*") ? "new" : fallible->name)};
  char *start =
      xformat("%s(%" PRIu32 ");", macros[fallible->operation][injection.way], injection.ordinal);
  insert(draft, line + 1, line, "stop_failing();");
  insert(draft, line, line, start);
  free(start);
  draft->failing_function = fallible->name;
  return (struct refusal){0};
}

struct draft_line *injection_start(const struct draft *draft) {
  VEC_EACH (line, &draft->lines)
    if (line->kind == LINE_CODE &&
        (text_after(line->code, "fail_") || text_after(line->code, "shorten_")))
      return line;
  return NULL;
}

/* The call lies between the two lines. */
static void rewrite(const struct draft *draft, const char *ordinal, const char *stop) {
  struct draft_line *start = injection_start(draft);
  char *code = xformat("%.*s(%s);", (int)strcspn(start->code, "("), start->code, ordinal);
  free(start->code), free(start[2].code);
  start->code = code;
  start[2].code = xstrdup(stop);
}

void injection_loop(struct draft *draft, uint32_t ordinal) {
  rewrite(draft, INJECTION_COUNTER, INJECTION_FLAG " = stop_failing();");
  draft->looped_ordinal = ordinal;
}

char *injection_persisting(const struct draft *draft) {
  const char *code = injection_start(draft)->code;
  for (size_t i = 0; i < COUNT_OF(macros); i++) {
    const char *rest = text_after(code, macros[i][FAILURE_ONCE]);
    if (rest && *rest == '(') return xformat("%s%s", macros[i][FAILURE_PERSISTS], rest);
  }
  return xstrdup(code);
}

void injection_unloop(struct draft *draft) {
  char *ordinal = xformat("%" PRIu32, draft->looped_ordinal);
  rewrite(draft, ordinal, "stop_failing();");
  free(ordinal);
  draft->looped_ordinal = 0;
  VEC_EACH (line, &draft->lines)
    line->round = ROUND_ANY;
}

void injection_add_leak_check(struct draft *draft) {
  if (!draft->allocator.count) {
    draft_begin_group(draft, GROUP_LEAK_CHECK);
    draft_add(draft, LINE_CODE, "watch_for_leaks();");
    draft_move_last(draft, 0);
  }
  draft_begin_group(draft, GROUP_LEAK_CHECK);
  draft_add(draft, LINE_RESULT, "leaked_blocks()");
  draft_begin_group(draft, GROUP_NONE);
  draft->counts_blocks = true;
}
