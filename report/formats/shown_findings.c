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
  if (finding_is_new(x) != finding_is_new(y)) return finding_is_new(x) ? -1 : 1;
  if (gravity_of(x) != gravity_of(y)) return gravity_of(x) < gravity_of(y) ? -1 : 1;
  size_t first = strlen(text_or(x->calls, "")), second = strlen(text_or(y->calls, ""));
  return first != second ? (first > second) - (first < second) : (x > y) - (x < y);
}

const char *const finding_group_names[] = {"new", "known", "suppressed"};

enum finding_group finding_group_of(const struct finding *finding) {
  if (finding->status == FINDING_SUPPRESSED) return GROUP_SUPPRESSED;
  return finding_is_new(finding) ? GROUP_NEW : GROUP_KNOWN;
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
  shown_findings_t grouped = {0};
  for (enum finding_group group = 0; group < GROUP_COUNT; group++)
    VEC_EACH (finding, &shown)
      if (finding_group_of(*finding) == group) VEC_PUSH(&grouped, *finding);
  VEC_FREE(&shown);
  return grouped;
}

char *describe_finding_groups(const struct results *results) {
  if (!results->findings.count && !results->fixed.count) return NULL;
  size_t counts[GROUP_COUNT] = {0};
  VEC_EACH (finding, &results->findings)
    counts[finding_group_of(finding)]++;
  struct bytes text = {0};
  bytes_printf(&text, "%zu new, %zu known, %zu fixed", counts[GROUP_NEW], counts[GROUP_KNOWN],
               results->fixed.count);
  if (counts[GROUP_SUPPRESSED]) bytes_printf(&text, ", %zu suppressed", counts[GROUP_SUPPRESSED]);
  return (char *)text.data;
}

char *describe_findings_left_out(const struct results *results) {
  shown_findings_t shown = shown_findings(results);
  size_t count = results->findings.count - shown.count;
  VEC_FREE(&shown);
  if (!count) return NULL;
  return xformat("%s more unconfirmed finding%s of new calls %s in summary.json",
                 text_count(count).text, text_plural(count), count == 1 ? "is" : "are");
}
