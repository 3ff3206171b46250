#include "engine/execute/sanitizer_output.h"

#include <ctype.h>
#include <string.h>

enum { MAX_REPORTS = 64, MAX_FRAMES = 128 };

struct parser {
  sanitizer_reports_t reports;
  bool open;              /* the last report is still being read */
  code_addresses_t *sink; /* where frames go now; null for nowhere */
  uint64_t frame_start;
  uint64_t global_distance; /* of the access from the global that the report has so far */
};

/* What follows the first occurrence of `marker`, or null. */
static const char *after(const char *line, const char *marker) {
  const char *found = line ? strstr(line, marker) : NULL;
  return found ? found + strlen(marker) : NULL;
}

static uint64_t number_after(const char *line, const char *marker) {
  const char *digits = after(line, marker);
  return digits ? strtoull(digits, NULL, 0) : 0;
}

static char *first_word(const char *text) { return xmemdup(text, strcspn(text, " :")); }

static void replace(char **field, char *text) {
  free(*field);
  *field = text;
}

static struct sanitizer_report *last(const struct parser *parser) {
  return &parser->reports.items[parser->reports.count - 1];
}

static void open_report(struct parser *parser, enum sanitizer sanitizer, char *kind,
                        char *message) {
  VEC_PUSH(&parser->reports,
           (struct sanitizer_report){.sanitizer = sanitizer, .kind = kind, .message = message});
  parser->open = true;
  parser->sink = &last(parser)->stack;
}

/* Addresses differ from run to run, and tell a reader nothing. */
static char *without_addresses(const char *text) {
  char *copy = xstrdup(text), *end = copy;
  while (*text) {
    size_t digits = strncmp(text, "0x", 2) == 0 ? strspn(text + 2, "0123456789abcdef") : 0;
    if (digits >= 10) {
      end = mempcpy(end, "ADDRESS", 7);
      text += 2 + digits;
    } else {
      *end++ = *text++;
    }
  }
  *end = 0;
  return copy;
}

static bool read_heading(struct parser *parser, const char *line) {
  const char *rest = NULL;
  if ((rest = after(line, "ERROR: AddressSanitizer: "))) {
    const char *on = strstr(rest, " on ");
    char *what = xmemdup(rest, on ? (size_t)(on - rest) : strlen(rest));
    open_report(parser, SANITIZER_ADDRESS, first_word(rest), without_addresses(what));
    last(parser)->address = number_after(rest, "address ");
    free(what);
  } else if ((rest = after(line, ": runtime error: "))) {
    open_report(parser, SANITIZER_UNDEFINED, xstrdup("undefined-behavior"),
                without_addresses(rest));
  } else if ((rest = after(line, "Direct leak of "))) {
    open_report(parser, SANITIZER_LEAK, xstrdup("leak"),
                xformat("%llu bytes allocated here were never freed", strtoull(rest, NULL, 10)));
  } else if (after(line, "Indirect leak of ")) {
    parser->open = false;
  } else {
    return false;
  }
  return true;
}

static void read_frame(struct parser *parser, const char *line) {
  char *rest = NULL;
  (void)strtoul(line + 1, &rest, 10);
  uint64_t offset = strtoull(rest, &rest, 16);
  if (parser->sink && *rest == ' ' && parser->sink->count < MAX_FRAMES)
    VEC_PUSH(parser->sink, (struct code_address){xstrdup(rest + 1), offset});
}

/* "global variable 'name' defined in 'file:line' (0x...) of size N" */
static void read_global(struct sanitizer_report *report, const char *line) {
  const char *file = after(line, "' defined in '"), *end = file ? strstr(file, "' (0x") : NULL;
  if (!end) return;
  const char *name_end = file - strlen("' defined in '"), *name = name_end;
  while (name > line && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
    name--;
  replace(&report->object_name, xmemdup(name, name_end - name));
  report->object_start = number_after(end, "' (");
  report->object_end = report->object_start + number_after(end, ") of size ");
  for (const char *at = end; at > file && (isdigit((unsigned char)at[-1]) || at[-1] == ':');)
    if (*--at == ':') end = at;
  replace(&report->object_file, xmemdup(file, end - file));
}

/* Of two objects that an access lies between, ASan names first the one that it ran past. Globals
 * come in any order, so there the nearest counts. */
static void read_object(struct parser *parser, const char *line) {
  struct sanitizer_report *report = last(parser);
  if (after(line, " in stack of thread ") && after(line, " in frame")) {
    parser->frame_start = report->address - number_after(line, " at offset ");
    parser->sink = &report->allocation;
  } else if (after(line, "allocated by thread ")) {
    parser->sink = &report->allocation;
  } else if (after(line, " by thread ") || after(line, " created by ")) {
    parser->sink = NULL;
  } else if (after(line, " global variable '")) {
    uint64_t distance = number_after(line, " is located ");
    if (report->object_end && distance >= parser->global_distance) return;
    parser->global_distance = distance;
    read_global(report, line);
  } else if (report->object_end) {
    return;
  } else if (after(line, "-byte region [")) {
    report->object_start = number_after(line, "-byte region [");
    report->object_end = number_after(after(line, "-byte region ["), ",");
  } else if (after(line, "<== Memory access at offset")) {
    report->object_start = parser->frame_start + number_after(line, "[");
    report->object_end = parser->frame_start + number_after(line, ", ");
  }
}

static void read_line(struct parser *parser, const char *line) {
  if (parser->reports.count >= MAX_REPORTS && !after(line, "ERROR: AddressSanitizer: ") &&
      !parser->open)
    return;
  if (read_heading(parser, line) || !parser->open) return;
  struct sanitizer_report *report = last(parser);
  const char *summary = after(after(line, "SUMMARY: "), "Sanitizer: ");
  if (summary) {
    if (report->sanitizer != SANITIZER_LEAK) replace(&report->kind, first_word(summary));
    parser->open = false;
  } else if (line[0] == '#') {
    read_frame(parser, line);
  } else if (strncmp(line, "READ of size ", 13) == 0 || strncmp(line, "WRITE of size ", 14) == 0) {
    report->is_write = *line == 'W';
    replace(&report->message,
            xformat("%s: %s of size %llu", report->kind, report->is_write ? "write" : "read",
                    (unsigned long long)number_after(line, "of size ")));
  } else if (report->sanitizer == SANITIZER_ADDRESS) {
    read_object(parser, line);
  } else if (report->sanitizer == SANITIZER_LEAK && !report->object_start &&
             !strncmp(line, "0x", 2)) {
    report->object_start = strtoull(line, NULL, 16);
    report->object_end = report->object_start + number_after(line, " (");
  }
}

sanitizer_reports_t sanitizer_output_parse(const char *text) {
  struct parser parser = {0};
  char *copy = xstrdup(text), *rest = copy;
  for (const char *line = NULL; (line = strsep(&rest, "\n"));)
    read_line(&parser, line + strspn(line, " "));
  free(copy);
  VEC_EACH (report, &parser.reports)
    report->fault_class = fault_class_of_kind(report->kind);
  return parser.reports;
}

code_addresses_t sanitizer_output_parse_stack(const char *text) {
  code_addresses_t stack = {0};
  char *copy = xstrdup(text), *rest = copy;
  for (const char *line = NULL; (line = strsep(&rest, "\n"));)
    if (*line == '#') read_frame(&(struct parser){.sink = &stack}, line);
  free(copy);
  return stack;
}

bool sanitizer_output_mentions_leaks(const char *text) { return strstr(text, "LeakSanitizer"); }

bool sanitizer_output_has_leaks(const char *text) { return strstr(text, "detected memory leaks"); }

bool sanitizer_output_lists_block(const char *text, uint64_t address) {
  for (const char *line = text; (line = after(line, "\n0x"));)
    if (strtoull(line, NULL, 16) == address) return true;
  return false;
}

bool sanitizer_output_has_report(const struct bytes *output) {
  static const char mark[] = "Sanitizer: ";
  return memmem(bytes_text(output), output->size, mark, strlen(mark));
}
