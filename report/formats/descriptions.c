/* A run that failed early leaves most fields empty, so any string may be null. */
#include "report/formats/descriptions.h"

#include "report/formats/short_names.h"
#include "report/formats/text.h"
#include "support/hash.h"
#include "support/table.h"

#include <inttypes.h>

enum { SHOWN_BYTES = 48, SHOWN_FRAMES = 12, SHOWN_DIGITS = 8, SHOWN_SOURCE_BYTES = 1 << 13 };

/* "src/tlv.c:41" */
static char *describe_place(const struct frame *frame) {
  if (!frame->file || !*frame->file) return xstrdup("an unknown place");
  return frame->line ? text_printable("%s:%" PRIu32, frame->file, frame->line)
                     : text_printable("%s", frame->file);
}

char *describe_frame(const struct frame *frame) {
  char *place = describe_place(frame);
  if (!frame->function || !*frame->function) return place;
  char *name = short_names(frame->function);
  char *text = frame->file ? text_printable("%s at %s", name, place) : text_printable("%s", name);
  free(name);
  free(place);
  return text;
}

char *describe_title(const struct finding *finding) {
  char *frame = describe_frame(&finding->place);
  char *title = text_printable("%s in %s", text_or(finding->kind, "fault"), frame);
  free(frame);
  return title;
}

struct input_result describe_input_of(const struct results *results,
                                      const struct finding *finding) {
  if (finding->cause == CAUSE_CALLS || finding->calls)
    return (struct input_result){.origin = "new calls", .kind = "calls"};
  if (finding->unchanged_test || finding->input >= results->inputs.count)
    return (struct input_result){.test = finding->unchanged_test};
  return results->inputs.items[finding->input];
}

char *describe_misuses(const struct results *results) {
  size_t count = results->misuses.count;
  if (!count) return NULL;
  return xformat("%s fault%s that the tests caused themselves, given a changed input",
                 text_count(count).text, text_plural(count));
}

struct excerpt describe_excerpt(const struct finding *finding, const struct bytes *input,
                                size_t limit) {
  const struct bytes *before = &finding->before, *after = &finding->after;
  size_t same = 0;
  while (same < before->size && same < after->size && before->data[same] == after->data[same])
    same++;
  size_t start = same < limit * 3 / 4 || bytes_equal(before, after) ? 0 : same - limit / 4;
  if (before->size <= limit && after->size <= limit) start = 0;
  return (struct excerpt){start, input->size - start < limit ? input->size : start + limit};
}

void describe_byte(struct bytes *sink, uint8_t byte) {
  static const char special[] = "\n\r\t\"\\", letters[] = "nrt\"\\";
  const char *found = byte ? strchr(special, byte) : NULL;
  if (found)
    bytes_printf(sink, "\\%c", letters[found - special]);
  else
    bytes_printf(sink, byte < ' ' || byte > '~' ? "\\x%02x" : "%c", byte);
}

char *describe_bytes(const struct finding *finding, const struct bytes *input, size_t limit) {
  struct excerpt excerpt = describe_excerpt(finding, input, limit);
  struct bytes text = {0};
  bytes_printf(&text, "%s\"", excerpt.start ? "..." : "");
  for (size_t i = excerpt.start; i < excerpt.end; i++)
    describe_byte(&text, input->data[i]);
  bytes_printf(&text, "\"%s (%s byte%s", excerpt.end < input->size ? "..." : "",
               text_count(input->size).text, text_plural(input->size));
  if (excerpt.start) bytes_printf(&text, ", from offset %s", text_count(excerpt.start).text);
  bytes_printf(&text, ")");
  return (char *)text.data;
}

void describe_row(struct bytes *sink, const char *indent, const char *label, const char *value) {
  if (value && *value) text_line(sink, "%s%-8s%s", indent, label, value);
}

static void add_stack(struct bytes *sink, const char *indent, const char *label,
                      const frame_list_t *stack) {
  for (size_t i = 0; i < stack->count && i < SHOWN_FRAMES; i++) {
    char *frame = describe_frame(&stack->items[i]);
    text_line(sink, "%s%-8s#%zu %s", indent, i ? "" : label, i, frame);
    free(frame);
  }
  if (stack->count > SHOWN_FRAMES)
    text_line(sink, "%s%-8sand %zu more", indent, "", stack->count - SHOWN_FRAMES);
}

void describe_calls(struct bytes *sink, const char *indent, const char *calls) {
  struct bytes source = {0};
  text_append_lines(&source, text_or(calls, "unknown"), SHOWN_SOURCE_BYTES);
  const char *label = "calls";
  for (char *rest = (char *)source.data, *line; (line = text_take_line(&rest)); label = "")
    describe_row(sink, indent, label, line);
  bytes_free(&source);
}

const char *describe_age(const struct finding *finding) {
  static const char *const texts[] = {[AGE_UNKNOWN] = NULL,
                                      [AGE_OLD] = "old: the base revision has it too",
                                      [AGE_NEW] = "brought in by this change"};
  return !finding->age && finding->is_stored ? "known from an earlier run" : texts[finding->age];
}

char *describe_message(const struct finding *finding) {
  if (!finding->message || strcmp(finding->message, text_or(finding->kind, "")) == 0) return NULL;
  char *message = short_names(finding->message), *printable = text_printable("%s", message);
  free(message);
  return printable;
}

void describe_finding(struct bytes *sink, const struct results *results,
                      const struct finding *finding, const char *indent) {
  struct input_result input = describe_input_of(results, finding);
  char *before = describe_bytes(finding, &finding->before, SHOWN_BYTES);
  char *after = describe_bytes(finding, &finding->after, SHOWN_BYTES);
  char *message = describe_message(finding);
  describe_row(sink, indent, "fault", message);
  describe_row(sink, indent, "doubt", finding->doubt);
  describe_row(sink, indent, "age", describe_age(finding));
  describe_row(sink, indent, "test", input.test);
  if (finding->cause == CAUSE_CALLS || finding->calls) {
    describe_calls(sink, indent, finding->calls);
  } else if (finding->unchanged_test) {
    describe_row(sink, indent, "input",
                 finding->failure ? "unchanged" : "none: the test has this fault unchanged");
  } else if (finding->failure && bytes_equal(&finding->before, &finding->after)) {
    text_line(sink, "%s%-8s%s, unchanged", indent, "input", text_or(input.origin, "unknown"));
  } else {
    describe_row(sink, indent, "input", input.origin);
    describe_row(sink, indent, "before", text_or(finding->before_source, before));
    describe_row(sink, indent, "after", text_or(finding->after_source, after));
  }
  describe_row(sink, indent, "when", finding->failure);
  add_stack(sink, indent, "", &finding->failure_stack);
  add_stack(sink, indent, "stack", &finding->stack);
  describe_row(sink, indent, "replay", finding->replay);
  free(message);
  free(before);
  free(after);
}

char *describe_new_calls(const struct results *results) {
  const struct new_calls *calls = &results->new_calls;
  if (!calls->functions.count && !calls->runs) return NULL;
  struct result_counts counts = results_count(results);
  struct bytes text = {0};
  bytes_printf(&text, "%s public function%s", text_count(calls->functions.count).text,
               text_plural(calls->functions.count));
  const char *separator = ":";
  for (size_t use = 0; use < COUNT_OF(counts.functions); use++) {
    if (!counts.functions[use]) continue;
    bytes_printf(&text, "%s %s %s", separator, text_count(counts.functions[use]).text,
                 function_use_names[use]);
    separator = ",";
  }
  bytes_printf(&text, "; %s run%s, %s case%s", text_count(calls->runs).text,
               text_plural(calls->runs), text_count(calls->cases).text, text_plural(calls->cases));
  return (char *)text.data;
}

char *describe_tests(const struct results *results) {
  struct result_counts counts = results_count(results);
  struct bytes text = {0};
  for (size_t status = 0; status < COUNT_OF(counts.tests); status++)
    if (counts.tests[status])
      bytes_printf(&text, "%s%s %s", text.size ? ", " : "", text_count(counts.tests[status]).text,
                   test_status_names[status]);
  return text.size ? (char *)text.data : xstrdup("none ran");
}

char *describe_verdict(const struct results *results) {
  struct result_counts counts = results_count(results);
  size_t confirmed = counts.findings[FINDING_CONFIRMED];
  size_t failed = counts.tests[TEST_FAILED] + counts.tests[TEST_TIMED_OUT];
  if (confirmed)
    return xformat("%zu confirmed finding%s (%zu new)", confirmed, text_plural(confirmed),
                   counts.new_findings[FINDING_CONFIRMED]);
  if (results->error) return xstrdup("The run could not be completed");
  VEC_EACH (gate, &results->gates)
    if (!gate->passed)
      return xformat("No confirmed finding, but %s", strcmp(gate->name, GATE_NO_DIFFERENCES) == 0
                                                         ? "the gate on differences failed"
                                                         : "a coverage gate failed");
  if (failed)
    return xformat("No confirmed finding, but %zu test%s failed before anything was changed",
                   failed, text_plural(failed));
  size_t differences = results->comparison.differences.count;
  if (differences)
    return xformat("No confirmed finding, and %zu difference%s", differences,
                   text_plural(differences));
  return xstrdup("No confirmed finding");
}

char *describe_uncovered(const struct uncovered_piece *piece) {
  char *frame = describe_frame(&piece->place);
  struct bytes text = {0};
  bytes_printf(&text, "%s line%s in %s", text_count(piece->lines).text, text_plural(piece->lines),
               frame);
  if (piece->last_line > piece->place.line) bytes_printf(&text, "-%" PRIu32, piece->last_line);
  if (piece->helpers)
    bytes_printf(&text, " and %s function%s that only it calls", text_count(piece->helpers).text,
                 text_plural(piece->helpers));
  free(frame);
  return (char *)text.data;
}

char *describe_commit(const struct revision *revision) {
  const char *commit = text_or(revision->commit, "");
  const char *digest = text_or(text_after(commit, REVISION_WITHOUT_GIT), commit);
  return text_printable("%.*s", (int)(digest - commit) + SHOWN_DIGITS, commit);
}

char *describe_trend(const struct results *results) {
  if (!results->ancestors.count) return NULL;
  const struct milestone *nearest = results->ancestors.items;
  char *commit = describe_commit(&nearest->revision);
  char *trend = xformat("lines %s, branches %s points since %s",
                        text_change(nearest->after.lines, results->after.lines).text,
                        text_change(nearest->after.branches, results->after.branches).text, commit);
  free(commit);
  return trend;
}

char *describe_lines(const line_numbers_t *lines, size_t limit) {
  struct bytes text = bytes_copy("", 0);
  size_t next = 0;
  for (; next < lines->count && limit; limit--) {
    uint32_t first = lines->items[next++], last = first;
    while (next < lines->count && lines->items[next] == last + 1)
      last = lines->items[next++];
    bytes_printf(&text, "%s%" PRIu32, text.size ? ", " : "", first);
    if (last > first) bytes_printf(&text, "-%" PRIu32, last);
  }
  if (next < lines->count)
    bytes_printf(&text, " and %s more", text_count(lines->count - next).text);
  return (char *)text.data;
}

static int largest_first(const void *a, const void *b) {
  const struct skip_group *x = a, *y = b;
  if (x->count != y->count) return x->count > y->count ? -1 : 1;
  return strcmp(x->first->skip_reason, y->first->skip_reason);
}

skip_groups_t describe_skips(const struct results *results) {
  skip_groups_t groups = {0};
  struct table positions = {0};
  VEC_RESERVE(&groups, 1);

  VEC_EACH (input, &results->inputs) {
    if (!input->skip_reason) continue;
    uint64_t *position = table_at(&positions, hash_text(input->skip_reason, 0));
    if (!*position) {
      VEC_PUSH(&groups, (struct skip_group){.first = input});
      *position = groups.count;
    }
    groups.items[*position - 1].count++;
  }
  table_free(&positions);
  VEC_SORT(&groups, largest_first);
  return groups;
}
