#include "engine/judge/sanitizer.h"

#include <ctype.h>
#include <string.h>

enum { MAX_ALARMS = 64, MAX_FRAMES = 128 };

struct parser {
  alarms_t alarms;
  bool open;         /* the last alarm is still being read */
  addresses_t *sink; /* where frames go now; null for nowhere */
  uint64_t address;  /* that was accessed */
  uint64_t frame_start;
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

static struct alarm *last(const struct parser *parser) {
  return &parser->alarms.items[parser->alarms.count - 1];
}

static void open_alarm(struct parser *parser, enum alarm_source source, char *kind, char *message) {
  VEC_PUSH(&parser->alarms, (struct alarm){.source = source, .kind = kind, .message = message});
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
    open_alarm(parser, ALARM_ADDRESS, first_word(rest), without_addresses(what));
    parser->address = number_after(rest, "address ");
    free(what);
  } else if ((rest = after(line, ": runtime error: "))) {
    open_alarm(parser, ALARM_UNDEFINED, xstrdup("undefined-behavior"), without_addresses(rest));
  } else if ((rest = after(line, "Direct leak of "))) {
    open_alarm(parser, ALARM_LEAK, xstrdup("leak"),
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
    VEC_PUSH(parser->sink, (struct address){xstrdup(rest + 1), offset});
}

/* "global variable 'name' defined in 'file:line' (0x...) of size N" */
static void read_global(struct alarm *alarm, const char *line) {
  const char *file = after(line, "' defined in '"), *end = file ? strstr(file, "' (0x") : NULL;
  if (!end) return;
  alarm->object_start = number_after(end, "' (");
  alarm->object_end = alarm->object_start + number_after(end, ") of size ");
  for (const char *at = end; at > file && (isdigit((unsigned char)at[-1]) || at[-1] == ':');)
    if (*--at == ':') end = at;
  replace(&alarm->maker_file, xmemdup(file, end - file));
}

/* Of two objects that an access lies between, ASan names first the one that it ran past. */
static void read_object(struct parser *parser, const char *line) {
  struct alarm *alarm = last(parser);
  if (after(line, " in stack of thread ") && after(line, " in frame")) {
    parser->frame_start = parser->address - number_after(line, " at offset ");
    parser->sink = &alarm->maker;
  } else if (after(line, "allocated by thread ")) {
    parser->sink = &alarm->maker;
  } else if (after(line, " by thread ") || after(line, " created by ")) {
    parser->sink = NULL;
  } else if (alarm->object_end) {
    return;
  } else if (after(line, "-byte region [")) {
    alarm->object_start = number_after(line, "-byte region [");
    alarm->object_end = number_after(after(line, "-byte region ["), ",");
  } else if (after(line, "<== Memory access at offset")) {
    alarm->object_start = parser->frame_start + number_after(line, "[");
    alarm->object_end = parser->frame_start + number_after(line, ", ");
  } else if (after(line, " global variable '")) {
    read_global(alarm, line);
  }
}

static void read_line(struct parser *parser, const char *line) {
  if (parser->alarms.count >= MAX_ALARMS && !after(line, "ERROR: AddressSanitizer: ") &&
      !parser->open)
    return;
  if (read_heading(parser, line) || !parser->open) return;
  struct alarm *alarm = last(parser);
  const char *summary = after(after(line, "SUMMARY: "), "Sanitizer: ");
  if (summary) {
    if (alarm->source != ALARM_LEAK) replace(&alarm->kind, first_word(summary));
    parser->open = false;
  } else if (line[0] == '#') {
    read_frame(parser, line);
  } else if (strncmp(line, "READ of size ", 13) == 0 || strncmp(line, "WRITE of size ", 14) == 0) {
    replace(&alarm->message,
            xformat("%s: %s of size %llu", alarm->kind, *line == 'R' ? "read" : "write",
                    (unsigned long long)number_after(line, "of size ")));
  } else if (alarm->source == ALARM_ADDRESS) {
    read_object(parser, line);
  }
}

alarms_t sanitizer_parse(const char *text) {
  struct parser parser = {0};
  char *copy = xstrdup(text), *rest = copy;
  for (const char *line = NULL; (line = strsep(&rest, "\n"));)
    read_line(&parser, line + strspn(line, " "));
  free(copy);
  return parser.alarms;
}

static void addresses_free(addresses_t *addresses) {
  VEC_EACH (address, addresses)
    free(address->module);
  VEC_FREE(addresses);
}

void alarms_free(alarms_t *alarms) {
  VEC_EACH (alarm, alarms) {
    free(alarm->kind);
    free(alarm->message);
    free(alarm->maker_file);
    addresses_free(&alarm->stack);
    addresses_free(&alarm->maker);
  }
  VEC_FREE(alarms);
}
