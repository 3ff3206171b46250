#include "report/formats/differences.h"

#include "report/formats/changed_lines.h"
#include "report/formats/descriptions.h"
#include "report/formats/short_names.h"
#include "report/formats/text.h"

#include <sys/param.h>

enum { SHOWN_BYTES = 96 };

/* Lines that some case reaches, but that were never run at both revisions. */
static size_t count_uncompared(const struct results *results) {
  size_t count = 0;
  VEC_EACH (hunk, &results->comparison.unpassed) {
    const struct file_coverage *file = results_find_file(results, text_or(hunk->path, ""));
    VEC_EACH (number, &hunk->lines) {
      const struct line_coverage *line = file ? results_find_line(file, *number) : NULL;
      count += line && line->hits.after;
    }
  }
  return count;
}

char *describe_comparison(const struct results *results) {
  const struct comparison_result *comparison = &results->comparison;
  const char *base = text_or(results->changes.base, "the base");
  if (comparison->extent == COMPARISON_NOT_TRIED) return NULL;
  if (comparison->extent == COMPARED_NOTHING)
    return text_printable("nothing could be compared with %s", base);
  if (comparison->extent == COMPARED_WHOLLY && !comparison->runs)
    return text_printable("no difference from %s: the tests' programs have no changed code", base);
  struct changed_lines changed = changed_lines_classify(results);
  size_t reached = changed.lines[BY_SUITE] + changed.lines[BY_CASES],
         count = comparison->differences.count;
  size_t total = reached + changed.lines[BY_NOBODY];
  changed_lines_free(&changed);
  size_t uncompared = count_uncompared(results);
  reached -= MIN(reached, uncompared);
  struct bytes text = {0};
  bytes_printf(&text, "%s difference%s from %s in %s run%s", count ? text_count(count).text : "no",
               count > 1 ? "s" : "", base, text_count(comparison->runs).text,
               text_plural(comparison->runs));
  if (comparison->extent == COMPARED_IN_PART)
    bytes_printf(&text, " of the programs that build with it");
  if (total)
    bytes_printf(&text, "; %s of %s changed line%s reached", text_count(reached).text,
                 text_count(total).text, text_plural(total));
  char *printable = text_printable("%s", bytes_text(&text));
  bytes_free(&text);
  return printable;
}

char *describe_difference_call(const struct difference *difference) {
  char *call = short_names(text_or(difference->call, "a call"));
  char *printable = text_printable("%s", call);
  free(call);
  return printable;
}

char *describe_difference_title(const struct difference *difference) {
  char *call = describe_difference_call(difference);
  char *title = text_printable("%s: %s before, and now %s", call, text_or(difference->before, "?"),
                               text_or(difference->after, "?"));
  free(call);
  return title;
}

char *describe_difference_input(const struct difference *difference, bool as_source) {
  if (difference->calls) return NULL;
  const char *test = text_or(difference->test, "?");
  if (!difference->origin) return text_printable("the test %s, unchanged", test);
  char *bytes = describe_bytes(&(struct finding){0}, &difference->input, SHOWN_BYTES);
  char *text = text_printable("%s in the test %s, as %s", difference->origin, test,
                              as_source ? text_or(difference->input_source, bytes) : bytes);
  free(bytes);
  return text;
}

void describe_difference(struct bytes *sink, const struct difference *difference,
                         const char *indent) {
  char *place = difference->place.file ? describe_frame(&difference->place) : NULL;
  char *input = describe_difference_input(difference, true);
  describe_row(sink, indent, "before", difference->before);
  describe_row(sink, indent, "after", difference->after);
  describe_row(sink, indent, "change", place);
  describe_row(sink, indent, "input", input);
  if (difference->calls) describe_calls(sink, indent, difference->calls);
  describe_row(sink, indent, "case", difference->case_path);
  free(input);
  free(place);
}

char *describe_fixed(const struct fixed_finding *fixed) {
  if (!fixed->place.function) return text_printable("%s", text_or(fixed->kind, "fault"));
  return describe_title(&(struct finding){.kind = fixed->kind, .place = fixed->place});
}
