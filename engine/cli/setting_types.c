#include "engine/cli/setting_types.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_SECONDS = 30 * 24 * 3600 };

static bool read_number(const char **text, uint64_t *number) {
  char *end = NULL;
  errno = 0;
  if (!isdigit((unsigned char)**text)) return false;
  *number = strtoull(*text, &end, 10);
  *text = end + strspn(end, " \t");
  return errno == 0;
}

const char *parse_NUMBER(const char *text, void *field) {
  return read_number(&text, field) && !*text ? NULL : "a whole number, 0 or more";
}

const char *parse_COUNT(const char *text, void *field) {
  return !parse_NUMBER(text, field) && *(uint64_t *)field ? NULL : "a whole number, 1 or more";
}

const char *parse_DURATION(const char *text, void *field) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1},        {"ms", 1e-3},    {"s", 1},   {"sec", 1},
               {"second", 1},  {"seconds", 1},  {"m", 60},  {"min", 60},
               {"minute", 60}, {"minutes", 60}, {"h", 3600}};
  char *unit = NULL;
  double number = strtod(text, &unit);
  bool decimal = unit == text + strspn(text, "0123456789.");
  unit += strspn(unit, " \t");
  for (size_t i = 0; decimal && number > 0 && i < COUNT_OF(units); i++)
    if (strcasecmp(unit, units[i].name) == 0 && number * units[i].seconds <= MAX_SECONDS) {
      *(double *)field = number * units[i].seconds;
      return NULL;
    }
  return "a time above 0 and within 30 days, such as 90, 90s or 2m";
}

const char *parse_PERCENT(const char *text, void *field) {
  char *rest = NULL;
  double number = *(double *)field = strtod(text, &rest);
  bool read =
      rest > text && rest == text + strspn(text, "0123456789.") && !rest[strspn(rest, " %")];
  return read && number <= 100 ? NULL : "a percentage from 0 to 100, such as 80 or 72.5%";
}

const char *parse_SHARD(const char *text, void *field) {
  struct shard *shard = field;
  bool read = read_number(&text, &shard->index) && *text == '/' &&
              !parse_COUNT(text + 1 + strspn(text + 1, " \t"), &shard->count);
  return read && shard->index >= 1 && shard->index <= shard->count ? NULL
                                                                   : "I/N, with I from 1 to N";
}

const char *parse_TEXT(const char *text, void *field) {
  free(*(char **)field);
  *(char **)field = xstrdup(text);
  return *text ? NULL : "a name that is not empty";
}

const char *parse_SWITCH(const char *text, void *field) {
  static const char *const words[] = {"0", "1", "no", "yes", "false", "true", "off", "on"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strcasecmp(text, words[i]) == 0) {
      *(bool *)field = i % 2;
      return NULL;
    }
  return "yes or no";
}

const char *parse_LIST(const char *text, void *field) {
  static const char separators[] = ", \t\"'";
  while (text += strspn(text, separators), *text) {
    int size = (int)strcspn(text, separators);
    strings_addf(field, "%.*s", size, text);
    text += size;
  }
  return NULL;
}

const char *parse_IDS(const char *text, void *field) {
  parse_LIST(text, field);
  VEC_EACH (id, (strings_t *)field)
    if (strlen(*id) != 8 || strspn(*id, "0123456789abcdefABCDEF") != 8)
      return "ids of findings, which have 8 hexadecimal digits";
  return NULL;
}

const char *parse_PARTS(const char *text, void *field) {
  static const char *const parts[] = {"solver",    "jigsaw",       "z3",         "mutation",
                                      "recount",   "snapshots",    "mutants",    "test-sequences",
                                      "calls",     "failures",     "properties", "differences",
                                      "structure", "growth",       "words",      "streaks",
                                      "frontier",  "combinations", "windows"};
  parse_LIST(text, field);
  VEC_EACH (part, (strings_t *)field) {
    size_t i = 0;
    while (i < COUNT_OF(parts) && strcasecmp(*part, parts[i]) != 0)
      i++;
    if (i == COUNT_OF(parts))
      return "some of solver, jigsaw, z3, mutation, structure, growth, words, streaks, "
             "frontier, combinations, windows, mutants, recount, snapshots, test-sequences, calls, "
             "failures, properties and differences";
  }
  return NULL;
}

const char *parse_KINDS(const char *text, void *field) { return parse_LIST(text, field); }

const char *parse_BUILD_LIST(const char *text, void *field) { return parse_LIST(text, field); }

const char *parse_PATHS(const char *text, void *field) {
  strings_add(field, text);
  return *text ? NULL : "a name that is not empty";
}
