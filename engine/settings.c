#include "engine/settings.h"

#include "common/files.h"
#include "common/root.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <ini.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { MAX_JOBS = 1024, MAX_NAME = 64, MAX_SECONDS = 30 * 24 * 3600 };

/* Each parser returns null, or what the value should have been. */

static bool read_number(const char **text, uint64_t *number) {
  char *end = NULL;
  errno = 0;
  if (!isdigit((unsigned char)**text)) return false;
  *number = strtoull(*text, &end, 10);
  *text = end + strspn(end, " \t");
  return errno == 0;
}

static const char *parse_NUMBER(const char *text, void *field) {
  return read_number(&text, field) && !*text ? NULL : "a whole number, 0 or more";
}

static const char *parse_COUNT(const char *text, void *field) {
  return !parse_NUMBER(text, field) && *(uint64_t *)field ? NULL : "a whole number, 1 or more";
}

static const char *parse_DURATION(const char *text, void *field) {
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

static const char *parse_PERCENT(const char *text, void *field) {
  char *rest = NULL;
  double number = *(double *)field = strtod(text, &rest);
  bool read =
      rest > text && rest == text + strspn(text, "0123456789.") && !rest[strspn(rest, " %")];
  return read && number <= 100 ? NULL : "a percentage from 0 to 100, such as 80 or 72.5%";
}

static const char *parse_SHARD(const char *text, void *field) {
  struct shard *shard = field;
  bool read = read_number(&text, &shard->index) && *text == '/' &&
              !parse_COUNT(text + 1 + strspn(text + 1, " \t"), &shard->count);
  return read && shard->index >= 1 && shard->index <= shard->count ? NULL
                                                                   : "I/N, with I from 1 to N";
}

static const char *parse_TEXT(const char *text, void *field) {
  free(*(char **)field);
  *(char **)field = xstrdup(text);
  return *text ? NULL : "a name that is not empty";
}

static const char *parse_SWITCH(const char *text, void *field) {
  static const char *const words[] = {"0", "1", "no", "yes", "false", "true", "off", "on"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (strcasecmp(text, words[i]) == 0) {
      *(bool *)field = i % 2;
      return NULL;
    }
  return "yes or no";
}

static const char *parse_LIST(const char *text, void *field) {
  static const char separators[] = ", \t\"'";
  while (text += strspn(text, separators), *text) {
    int size = (int)strcspn(text, separators);
    strings_addf(field, "%.*s", size, text);
    text += size;
  }
  return NULL;
}

static const char *parse_BUILD_LIST(const char *text, void *field) {
  return parse_LIST(text, field);
}

static const char *parse_PATHS(const char *text, void *field) {
  strings_add(field, text);
  return *text ? NULL : "a name that is not empty";
}

static const struct setting {
  const char *name;
  const char *(*parse)(const char *text, void *field);
  size_t offset;
  const char *fallback, *value, *help;
} table[] = {
#define SETTING(field, name, type, fallback, value, help)                                          \
  {name, parse_##type, offsetof(struct settings, field), fallback, value, help},
#include "engine/settings.def"
#undef SETTING
};

enum source { FROM_DEFAULT, FROM_FILE, FROM_VARIABLE, FROM_FLAG };

struct reader {
  struct settings settings;
  enum source sources[COUNT_OF(table)];
  char *path; /* of symtest.ini */
  const char *unread;
  int line;
};

static size_t edit_distance(const char *a, const char *b) {
  size_t row[MAX_NAME + 1], size = strnlen(b, MAX_NAME);
  for (size_t j = 0; j <= size; j++)
    row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= size; j++) {
      size_t best = diagonal + (tolower((unsigned char)*a) != b[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[size];
}

char *suggest_name(const char *wrong, const char *prefix, const char *const *names, size_t count) {
  const char *nearest = NULL;
  size_t least = strlen(wrong) / 2 + 2;
  for (size_t i = 0; i < count; i++) {
    size_t distance = edit_distance(wrong, names[i]);
    if (distance < least) least = distance, nearest = names[i];
  }
  return nearest ? xformat(" Did you mean %s%s?", prefix, nearest) : xstrdup("");
}

/* Letter case does not matter, and _ and a space stand for -. */
static const struct setting *find(const char *name) {
  char plain[MAX_NAME] = "";
  for (size_t i = 0; name[i] && i + 1 < sizeof plain; i++)
    plain[i] = (char)(name[i] == '_' || name[i] == ' ' ? '-' : tolower((unsigned char)name[i]));
  for (size_t i = 0; i < COUNT_OF(table); i++)
    if (strcmp(plain, table[i].name) == 0) return &table[i];
  return NULL;
}

static _Noreturn void die_unknown(const char *where, const char *prefix, const char *name) {
  const char *names[COUNT_OF(table)];
  for (size_t i = 0; i < COUNT_OF(table); i++)
    names[i] = table[i].name;
  die("%s %s%s.%s `symtest --help` lists them all.", where, prefix, name,
      suggest_name(name, prefix, names, COUNT_OF(table)));
}

/* Sources come in falling order of precedence. A value that loses is still checked. */
static void set(struct reader *reader, const struct setting *setting, const char *text,
                enum source source, const char *where) {
  if (setting->parse == parse_BUILD_LIST && source > FROM_FILE)
    die("%s: the compiler reads this setting, so it works only in symtest.ini", where);
  enum source *winner = &reader->sources[setting - table];
  static struct settings losers;
  struct settings *settings = source >= *winner ? &reader->settings : &losers;
  const char *wanted = setting->parse(text, (char *)settings + setting->offset);
  if (wanted) die("%s: \"%s\" will not do; give %s", where, text, wanted);
  if (source > *winner) *winner = source;
}

/* Returns how many arguments after the flag it took. */
static int read_flag(struct reader *reader, const char *flag, const char *next) {
  const char *equals = strchr(flag, '=');
  char *name = xmemdup(flag, equals ? (size_t)(equals - flag) : strlen(flag));
  const struct setting *setting = name[1] == '-' ? find(name + 2) : NULL;
  if (!setting) die_unknown("unknown flag", name[1] == '-' ? "--" : "-", name + strspn(name, "-"));
  bool takes_next = !equals && setting->value;
  if (takes_next && !next) die("%s needs a value: %s %s", name, name, setting->value);
  set(reader, setting, equals ? equals + 1 : takes_next ? next : "yes", FROM_FLAG, name);
  free(name);
  return takes_next;
}

static void read_arguments(struct reader *reader, int argc, char **argv) {
  for (int i = 0; i < argc; i++) {
    if (strcmp(argv[i], "--") == 0) {
      if (i + 1 == argc) die("-- must be followed by the command that runs the tests");
      while (++i < argc)
        strings_add(&reader->settings.command, argv[i]);
    } else if (strncmp(argv[i], "-C", 2) == 0) {
      const char *directory = argv[i][2] ? argv[i] + 2 : argv[++i];
      if (!directory) die("-C needs a value: -C DIR");
      if (chdir(directory) != 0) die("cannot change to %s: %s", directory, strerror(errno));
    } else if (argv[i][0] == '-') {
      i += read_flag(reader, argv[i], argv[i + 1]);
    } else {
      strings_add(&reader->settings.operands, argv[i]);
    }
  }
}

/* Other SYMTEST_ variables may be the user's own, so they are no error. */
static void read_variables(struct reader *reader) {
  static const char prefix[] = "SYMTEST_";
  for (char **variable = environ; *variable; variable++) {
    const char *equals = strchr(*variable, '=');
    if (!equals || !equals[1] || strncmp(*variable, prefix, sizeof prefix - 1) != 0) continue;
    char *name = xmemdup(*variable, equals - *variable);
    const struct setting *setting = find(name + sizeof prefix - 1);
    if (setting) set(reader, setting, equals + 1, FROM_VARIABLE, name);
    free(name);
  }
}

/* Hands inih a line at a time, whatever its ending. Indenting continues no earlier line. */
static char *next_line(char *line, int capacity, void *context) {
  struct reader *reader = context;
  if (!*reader->unread) return NULL;
  const char *start = reader->unread + strspn(reader->unread, " \t");
  size_t size = strcspn(start, "\r\n");
  reader->line++;
  if (size + 2 > (size_t)capacity) die("%s:%d: the line is too long", reader->path, reader->line);
  memcpy(line, start, size);
  memcpy(line + size, "\n", 2);
  start += size;
  reader->unread = start + (start[0] == '\r' && start[1] == '\n' ? 2 : *start != 0);
  return line;
}

static int read_key(void *context, const char *section, const char *key, const char *value) {
  (void)section;
  struct reader *reader = context;
  const struct setting *setting = find(key);
  if (!setting) die_unknown(xformat("%s:%d: unknown key", reader->path, reader->line), "", key);
  char *where = xformat("%s:%d: %s", reader->path, reader->line, key), *text = xstrdup(value);
  size_t size = strlen(text);
  bool quoted = size >= 2 && strchr("\"'", text[0]) && text[size - 1] == text[0];
  if (quoted) text[size - 1] = 0;
  set(reader, setting, text + quoted, FROM_FILE, where);
  free(text);
  free(where);
  return 1;
}

static void read_file(struct reader *reader) {
  struct bytes text = {0};
  reader->path = path_absolute(reader->settings.root, "symtest.ini");
  if (!file_read(reader->path, &text) && errno != ENOENT)
    die("cannot read %s: %s", reader->path, strerror(errno));
  reader->unread = bytes_text(&text);
  if (strlen(reader->unread) != text.size)
    die("%s holds zero bytes, as UTF-16 does; save it as UTF-8", reader->path);
  ini_max_line = 1 << 16;
  ini_inline_comment_prefixes = ";#";
  int bad_line = ini_parse_stream(next_line, reader, read_key, reader);
  if (bad_line) die("%s:%d: expected KEY = VALUE, or a comment after #", reader->path, bad_line);
  bytes_free(&text);
  free(reader->path);
}

static void check_words(const struct settings *settings) {
  static const char *const parts[] = {"solver", "jigsaw", "z3", "mutation", "recount", "snapshots"};
  VEC_EACH (part, &settings->without) {
    size_t i = 0;
    while (i < COUNT_OF(parts) && strcasecmp(*part, parts[i]) != 0)
      i++;
    if (i == COUNT_OF(parts))
      die("without: no part is named %s.%s", *part, suggest_name(*part, "", parts, i));
  }
  VEC_EACH (id, &settings->suppress)
    if (strlen(*id) != 8 || strspn(*id, "0123456789abcdefABCDEF") != 8)
      die("suppress: \"%s\" is no finding's id, which is 8 hexadecimal digits", *id);
  if (settings_list_has(&settings->without, "solver") &&
      settings_list_has(&settings->without, "mutation"))
    die("without: the search needs the solver or mutation");
  if (settings_list_has(&settings->without, "jigsaw") &&
      settings_list_has(&settings->without, "z3"))
    die("without: the solver needs jigsaw or z3; to do without both, name solver");
  if (settings->jobs > MAX_JOBS) die("jobs: give at most %d", MAX_JOBS);
}

struct settings settings_read(int argc, char **argv) {
  struct reader reader = {0};
  read_arguments(&reader, argc, argv);
  read_variables(&reader);
  struct settings *settings = &reader.settings;
  settings->root = root_configured(NULL);
  if (!settings->root) settings->root = root_guess(".");
  read_file(&reader);
  for (size_t i = 0; i < COUNT_OF(table); i++)
    if (table[i].fallback && reader.sources[i] == FROM_DEFAULT)
      set(&reader, &table[i], table[i].fallback, FROM_DEFAULT, table[i].name);
  /* Time and runs are two spellings of one budget. */
  if (reader.sources[find("time") - table] > reader.sources[find("runs") - table])
    settings->runs = 0;
  cpu_set_t cores;
  if (!settings->jobs)
    settings->jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  check_words(settings);
  return *settings;
}

void settings_free(struct settings *settings) {
  for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
    void *field = (char *)settings + setting->offset;
    if (setting->parse == parse_TEXT) free(*(char **)field);
    if (setting->parse == parse_LIST || setting->parse == parse_BUILD_LIST ||
        setting->parse == parse_PATHS)
      strings_free(field);
  }
  free(settings->root);
  strings_free(&settings->operands);
  strings_free(&settings->command);
}

bool settings_list_has(const strings_t *list, const char *word) {
  VEC_EACH (pattern, list)
    if (fnmatch(*pattern, word, FNM_CASEFOLD) == 0) return true;
  return false;
}

void settings_print_help(FILE *stream) {
  for (const struct setting *setting = table; setting < table + COUNT_OF(table); setting++) {
    if (setting->parse == parse_BUILD_LIST)
      fprintf(stream, "  %s = %s (in symtest.ini only)", setting->name, setting->value);
    else
      fprintf(stream, "  --%s%s%s", setting->name, setting->value ? " " : "",
              setting->value ? setting->value : "");
    if (setting->fallback) fprintf(stream, " (default %s)", setting->fallback);
    fprintf(stream, "\n      %s\n", setting->help);
  }
}
