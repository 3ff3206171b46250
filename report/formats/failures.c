#include "report/formats/failures.h"

#include "report/formats/text.h"

struct failure_coverage failure_coverage_of(const struct file_coverage *file) {
  struct failure_coverage coverage = {0};
  VEC_EACH (line, &file->lines) {
    uint64_t before = coverage.branches;
    VEC_EACH (branch, &line->branches)
      coverage.branches += branch->needs_failure;
    if (line->hits.needs_failure || coverage.branches > before)
      VEC_PUSH(&coverage.lines, line->number);
  }
  return coverage;
}

static void add_policy(struct bytes *text, const struct policy *policy, enum resource resource) {
  static const char *const subjects[RESOURCE_COUNT] = {"an allocation", "I/O"};
  static const char *const reactions[REACTION_COUNT] = {[REACTION_RETURNS] = "returns an error",
                                                        [REACTION_THROWS] = "throws",
                                                        [REACTION_JUMPS] = "longjmps",
                                                        [REACTION_ABORTS] = "aborts or exits",
                                                        [REACTION_PASSES_BAD_ALLOC] =
                                                            "lets std::bad_alloc pass",
                                                        [REACTION_IGNORES] = "does not check"};
  const uint64_t *calls = policy->calls[resource];
  uint64_t total = 0;
  size_t usual = 0;
  for (size_t reaction = 0; reaction < REACTION_COUNT; reaction++) {
    total += calls[reaction];
    if (calls[reaction] > calls[usual]) usual = reaction;
  }
  if (total)
    bytes_printf(
        text, "when %s fails, the library %s (%s of %s call%s)%s; ", subjects[resource],
        reactions[usual], text_count(calls[usual]).text, text_count(total).text, text_plural(total),
        policy_handles_most(policy, resource) ? ""
                                              : ", so leaks and nulls after that are no findings");
}

char *describe_failures(const struct results *results) {
  const struct failure_stats *failures = &results->failures;
  struct bytes text = {0};
  for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
    add_policy(&text, &failures->policy, resource);
  if (!text.size && !failures->cases) return NULL;
  uint64_t branches = 0;
  VEC_EACH (file, &results->files) {
    struct failure_coverage coverage = failure_coverage_of(file);
    branches += coverage.branches;
    VEC_FREE(&coverage.lines);
  }
  bytes_printf(&text, "%s run%s, %s case%s, %s branch%s only by failures",
               text_count(failures->runs).text, text_plural(failures->runs),
               text_count(failures->cases).text, text_plural(failures->cases),
               text_count(branches).text, branches == 1 ? "" : "es");
  return (char *)text.data;
}
