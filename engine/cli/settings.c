#include "engine/cli/settings.h"

#include "engine/cli/suggest.h"
#include "model/finding.h"
#include "support/config.h"
#include "support/machine.h"
#include "support/root.h"
#include "support/tuning.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_JOBS = 1024 };

static const struct setting {
  const char *name;
  value_parser *parse;
  size_t offset;
  const char *fallback, *value, *help;
} table[] = {
#define SETTING(field, name, type, fallback, value, help)                                          \
  {name, parse_##type, offsetof(struct settings, field), fallback, value, help},
#include "engine/cli/settings.def"
#undef SETTING
};

enum source { FROM_DEFAULT, FROM_FILE, FROM_VARIABLE, FROM_FLAG };

struct reader {
  struct settings settings, losers;
  enum source sources[COUNT_OF(table)];
};

static const struct setting *find(const char *name) {
  char *plain = config_plain_key(name);
  size_t i = 0;
  while (i < COUNT_OF(table) && strcmp(plain, table[i].name) != 0)
    i++;
  free(plain);
  return i < COUNT_OF(table) ? &table[i] : NULL;
}

static _Noreturn void die_unknown(const char *where, const char *prefix, const char *name) {
  const char *names[COUNT_OF(table)];
  for (size_t i = 0; i < COUNT_OF(table); i++)
    names[i] = table[i].name;
  die("%s %s%s.%s `symtest --help` lists them all.", where, prefix, name,
      suggest_name(name, prefix, names, COUNT_OF(table)));
}

/* A word that is near a kind is a mistake. One that is like none only draws a warning, since
 * another version of the sanitizers may have such a kind. */
static void check_kinds(const char *text, const char *where) {
  strings_t words = {0};
  VEC(const char *) kinds = {0};
  parse_LIST(text, &words);
  for (const char *kind; (kind = finding_kind_at(kinds.count));)
    VEC_PUSH(&kinds, kind);
  VEC_PUSH(&kinds, "undefined");
  const char *unknown = NULL;
  VEC_EACH (word, &words) {
    if (finding_kind_matches_any(*word)) continue;
    char *suggestion = suggest_name(*word, "", kinds.items, kinds.count);
    if (*suggestion) die("%s: unknown kind of finding \"%s\".%s", where, *word, suggestion);
    free(suggestion);
    if (!unknown) unknown = *word;
  }
  if (unknown)
    fprintf(
        stderr,
        "symtest: warning: %s: unknown kind of finding \"%s\"; give kinds as findings show them\n",
        where, unknown);
  VEC_FREE(&kinds);
  strings_free(&words);
}

/* Sources come in falling order of precedence. A value that loses is still checked. */
static void set(struct reader *reader, const struct setting *setting, const char *text,
                enum source source, const char *where) {
  if (setting->parse == parse_BUILD_LIST && source > FROM_FILE)
    die("%s: the compiler reads this setting, so it works only in symtest.ini", where);
  enum source *winner = &reader->sources[setting - table];
  struct settings *settings = source >= *winner ? &reader->settings : &reader->losers;
  const char *wanted = setting->parse(text, (char *)settings + setting->offset);
  if (wanted) die("%s: \"%s\" will not do; give %s", where, text, wanted);
  if (setting->parse == parse_KINDS) check_kinds(text, where);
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

static void read_key(const char *line, const char *key, const char *value, void *reader) {
  const struct setting *setting = find(key);
  if (!setting) die_unknown(xformat("%s: unknown key", line), "", key);
  char *where = xformat("%s: %s", line, key), *text = xstrdup(value);
  size_t size = strlen(text);
  bool quoted = size >= 2 && strchr("\"'", text[0]) && text[size - 1] == text[0];
  if (quoted) text[size - 1] = 0;
  set(reader, setting, text + quoted, FROM_FILE, where);
  free(text);
  free(where);
}

static void check_together(const struct settings *settings) {
  if (strings_match(&settings->without, "solver") && strings_match(&settings->without, "mutation"))
    die("without: the search needs the solver or mutation");
  if (strings_match(&settings->without, "jigsaw") && strings_match(&settings->without, "z3"))
    die("without: the solver needs jigsaw or z3; to do without both, name solver");
  if (settings->jobs > MAX_JOBS) die("jobs: give at most %d", MAX_JOBS);
}

/* Past a control group's limit on memory, the kernel may end all of its processes. */
static void fit_to_machine(struct reader *reader) {
  struct settings *settings = &reader->settings;
  struct cgroup_limits limits = cgroup_limits_read("");
  uint64_t memory_mb = limits.memory_bytes ? limits.memory_bytes >> 20 : UINT64_MAX;
  if (!settings->jobs)
    settings->jobs = MIN(machine_cores(limits), MAX(memory_mb / MEMORY_PER_JOB_MB, 1));
  if (reader->sources[find("run-memory") - table] == FROM_DEFAULT)
    settings->run_memory_mb = MIN(settings->run_memory_mb, MAX(memory_mb / RUN_MEMORY_SHARE, 1));
}

struct settings settings_read(int argc, char **argv) {
  struct reader reader = {0};
  read_arguments(&reader, argc, argv);
  read_variables(&reader);
  struct settings *settings = &reader.settings;
  settings->root = root_configured(NULL);
  if (!settings->root) settings->root = root_guess(".");
  char *error = config_read(settings->root, read_key, &reader);
  if (error) die("%s", error);
  for (size_t i = 0; i < COUNT_OF(table); i++)
    if (table[i].fallback && reader.sources[i] == FROM_DEFAULT)
      set(&reader, &table[i], table[i].fallback, FROM_DEFAULT, table[i].name);
  /* Time and runs are two spellings of one budget. */
  if (reader.sources[find("time") - table] > reader.sources[find("runs") - table])
    settings->runs = 0;
  bool has_timeout = reader.sources[find("test-timeout") - table] != FROM_DEFAULT;
  settings->open_timeout_s = has_timeout ? settings->test_timeout_s : OPEN_TEST_TIMEOUT_S;
  fit_to_machine(&reader);
  check_together(settings);
  settings_free(&reader.losers);
  return *settings;
}

void settings_free(struct settings *settings) {
#define SETTING(field, ...) VALUE_FREE(&settings->field);
#include "engine/cli/settings.def"
#undef SETTING
  free(settings->root);
  strings_free(&settings->operands);
  strings_free(&settings->command);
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
