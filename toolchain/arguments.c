/* Classifies arguments by the tables below. An option that no table names is passed on as it is. */
#include "toolchain/arguments.h"

#include "support/files.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { MAX_RESPONSE_DEPTH = 16 };

/* The first row that matches decides. */
static const struct option_rule {
  enum argument_kind kind;
  bool takes_next;
  const char *patterns;
} option_rules[] = {
    {ARG_OUTPUT, true, "-o --output"},
    {ARG_LANGUAGE, true, "-x --language"},
    {ARG_LIBRARY, true, "-l"},
    {ARG_LIBRARY_PATH, true, "-L --library-directory"},
    {ARG_COMPILE_ONLY, false, "-c --compile"},
    {ARG_PRECOMPILE, false, "--precompile"},
    {ARG_STATIC, false, "-static --static -static-pie"},
    {ARG_OPTION, false, "--target=x86_64*linux*gnu --target=x86_64*linux"},
    {ARG_NOT_OURS, false,
     "-E -S -M -MM -r -### -fsyntax-only -emit-llvm -emit-ast --analyze --preprocess "
     "--assemble --version --help -dumpversion -dumpmachine -print-* --print-* -cc1* -m16 -m32 "
     "-mx32 --target=*"},
    {ARG_SIDE_EFFECT, true, "-MF -MT -MQ -MJ -serialize-diagnostics --serialize-diagnostics"},
    {ARG_SIDE_EFFECT, false,
     "-M[DPGV] -MMD -M[FTQJ]* -Wp,-M* -v -H -save-temps* --save-temps* -ftime-trace* "
     "-fstack-usage -gsplit-dwarf* -fsave-optimization-record* -fprofile-use* "
     "-fprofile-instr-use* -fprofile-sample-use* -fmodule-output* -f*modules-reduced-bmi"},
    {ARG_UNWANTED, true, "-fdebug-compilation-dir"},
    {ARG_UNWANTED, false,
     "-s -flto -flto=* -flto-* -fthinlto* -ffat-lto-objects -fwhole-program-vtables "
     "-fvirtual-function-elimination -fsanitize-cfi* -fdebug-prefix-map=* "
     "-fdebug-compilation-dir=* -ffile-compilation-dir=*"},
    {ARG_INSTRUMENT, false,
     "--coverage -coverage -fprofile-arcs -ftest-coverage -fprofile-generate* "
     "-fprofile-instr-generate* -fcoverage-m* -fsanitize-coverage* -pg"},
    {ARG_SIDE_EFFECT, false,
     "-fsanitize-* -fno-sanitize* -shared-lib?san -shared-libsan -static-lib*san -fprofile-*"},
    {ARG_OPTION, true,
     "-[ABDFITUeuz] -include -include-pch -imacros -idirafter -iprefix -iquote -isysroot -isystem "
     "-isystem-after -cxx-isystem -iwithprefix -iwithprefixbefore -iwithsysroot -imultilib "
     "-ivfsoverlay -Xclang -Xassembler -Xpreprocessor -Xanalyzer -mllvm -arch -rpath "
     "-resource-dir -working-directory --param --sysroot --config --include --std "
     "--include-directory --define-macro --undefine-macro"},
};

/* Options whose value we need, in the spellings that join the two. */
static const struct joined_rule {
  enum argument_kind kind;
  const char *prefix, *option;
} joined_rules[] = {
    {ARG_OUTPUT, "-o", "-o"},       {ARG_OUTPUT, "--output=", "-o"},
    {ARG_LANGUAGE, "-x", "-x"},     {ARG_LANGUAGE, "--language=", "-x"},
    {ARG_LIBRARY, "-l", "-l"},      {ARG_LIBRARY_PATH, "--library-directory=", "-L"},
    {ARG_LIBRARY_PATH, "-L", "-L"},
};

static const struct file_rule {
  enum argument_kind kind;
  const char *languages, *names;
} file_rules[] = {
    {ARG_SOURCE, "c c++ cpp-output c++-cpp-output pcm " MODULE_LANGUAGES,
     "*.[cCi] *.ii *.cc *.CC *.cp *.cpp *.CPP *.cxx *.CXX *.[cC]++ *.pcm " MODULE_NAMES},
    {ARG_HEADER, "*-header", "*.[hH] *.hh *.hpp *.hxx"},
    {ARG_ASSEMBLY, "assembler*", "*.[sS] *.sx *.asm"},
    {ARG_OTHER_LANGUAGE, "*",
     "*.[mM] *.mm *.mi *.mii *.ll *.bc *.ast *.cu *.hip *.cl *.clcpp *.[fF] *.[fF]9[05]"},
};

bool matches_any(const char *text, const char *patterns) {
  bool found = false;
  for (const char *at = patterns; *at && !found; at += strspn(at, " ")) {
    size_t size = strcspn(at, " ");
    char *pattern = xmemdup(at, size);
    found = fnmatch(pattern, text, 0) == 0;
    free(pattern);
    at += size;
  }
  return found;
}

/* Reads the next word of a response file, by GNU's rules of quoting. Null at the end. */
static const char *read_word(const char *at, struct bytes *word) {
  at += strspn(at, " \t\r\n");
  if (!*at) return NULL;
  for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == '\\' && at[1])
      bytes_append(word, ++at, 1);
    else if (quote ? *at == quote : *at == '"' || *at == '\'')
      quote = quote ? 0 : *at;
    else
      bytes_append(word, at, 1);
  }
  return at;
}

static void expand(const char *word, int depth, strings_t *words) {
  struct bytes file = {0}, inner = {0};
  if (word[0] == '@' && depth < MAX_RESPONSE_DEPTH && file_read(word + 1, &file)) {
    for (const char *at = bytes_text(&file); (at = read_word(at, &inner)); bytes_free(&inner))
      expand(bytes_text(&inner), depth + 1, words);
  } else {
    strings_add(words, word);
  }
  bytes_free(&file);
}

static char *copy(const char *text) { return text ? xstrdup(text) : NULL; }

static void add(arguments_t *arguments, enum argument_kind kind, const char *option,
                const char *value) {
  VEC_PUSH(arguments, (struct argument){kind, copy(option), copy(value), NULL});
}

static void add_file(arguments_t *arguments, const char *path) {
  const struct argument *chosen = arguments_find(arguments, ARG_LANGUAGE);
  const char *language = chosen && strcmp(chosen->value, "none") != 0 ? chosen->value : NULL;
  enum argument_kind kind = ARG_FILE;
  for (const struct file_rule *rule = file_rules;
       kind == ARG_FILE && rule < file_rules + COUNT_OF(file_rules); rule++)
    if (language ? matches_any(language, rule->languages) : matches_any(path, rule->names))
      kind = rule->kind;
  VEC_PUSH(arguments, (struct argument){kind, NULL, xstrdup(path), copy(language)});
}

/* Splits `list` at any of `separators`. The runtime reads the symbols, so nothing is stripped. */
static void add_linker_words(arguments_t *arguments, char *list, const char *separators) {
  strings_t words = {0};
  for (char *word; (word = strsep(&list, separators));)
    if (*word) expand(word, 0, &words);
  VEC_EACH (word, &words)
    if (!matches_any(*word, "-s -S --strip-all --strip-debug -x --discard-all"))
      add(arguments, ARG_LINKER, NULL, *word);
  strings_free(&words);
}

/* Our own main takes libFuzzer's place, so "fuzzer" leaves the list. */
static void add_sanitizers(arguments_t *arguments, char *list) {
  for (char *name; (name = strsep(&list, ","));) {
    char *option = xformat("-fsanitize=%s", name);
    add(arguments, matches_any(name, "fuzzer* cfi*") ? ARG_UNWANTED : ARG_INSTRUMENT, option, NULL);
    free(option);
  }
}

/* Debug information must name the real files, but __FILE__ stays as the project wants it. */
static void add_prefix_map(arguments_t *arguments, const char *map) {
  char *option = xformat("-fmacro-prefix-map=%s", map);
  add(arguments, ARG_OPTION, option, NULL);
  free(option);
}

/* Returns whether the option took `next`, which is null at the end, as its value. */
static bool add_by_rule(arguments_t *arguments, const char *word, const char *next) {
  for (const struct option_rule *rule = option_rules; rule < option_rules + COUNT_OF(option_rules);
       rule++) {
    if (!matches_any(word, rule->patterns)) continue;
    bool takes_next = rule->takes_next && next;
    /* A missing value is for clang to complain of. */
    add(arguments, takes_next == rule->takes_next ? rule->kind : ARG_NOT_OURS, word,
        takes_next ? next : NULL);
    return takes_next;
  }
  for (const struct joined_rule *rule = joined_rules; rule < joined_rules + COUNT_OF(joined_rules);
       rule++) {
    if (strncmp(word, rule->prefix, strlen(rule->prefix)) != 0) continue;
    add(arguments, rule->kind, rule->option, word + strlen(rule->prefix));
    return false;
  }
  add(arguments, ARG_OPTION, word, NULL);
  return false;
}

/* Returns how many words it used. */
static size_t add_argument(arguments_t *arguments, char *word, char *next) {
  if (word[0] != '-' || !word[1]) {
    if (*word) add_file(arguments, word);
  } else if (next && strcmp(word, "-Xlinker") == 0) {
    add_linker_words(arguments, next, "");
    return 2;
  } else if (next && strcmp(word, "-target") == 0) {
    char *joined = xformat("--target=%s", next);
    add_by_rule(arguments, joined, NULL);
    free(joined);
    return 2;
  } else if (matches_any(word, "-Wl,*")) {
    add_linker_words(arguments, word + strlen("-Wl,"), ",");
  } else if (matches_any(word, "-fsanitize=*")) {
    add_sanitizers(arguments, strchr(word, '=') + 1);
  } else if (matches_any(word, "-ffile-prefix-map=*")) {
    add_prefix_map(arguments, strchr(word, '=') + 1);
  } else if (add_by_rule(arguments, word, next)) {
    return 2;
  }
  return 1;
}

arguments_t arguments_parse(char *const *words) {
  strings_t expanded = {0};
  for (; *words; words++)
    expand(*words, 0, &expanded);
  arguments_t arguments = {0};
  for (size_t i = 0; i < expanded.count;)
    i += add_argument(&arguments, expanded.items[i], expanded.items[i + 1]);
  strings_free(&expanded);
  return arguments;
}

void arguments_free(arguments_t *arguments) {
  VEC_EACH (argument, arguments) {
    free(argument->option);
    free(argument->value);
    free(argument->language);
  }
  VEC_FREE(arguments);
}

const struct argument *arguments_find(const arguments_t *arguments, enum argument_kind kind) {
  for (size_t i = arguments->count; i-- > 0;)
    if (arguments->items[i].kind == kind) return &arguments->items[i];
  return NULL;
}

bool arguments_have(const arguments_t *arguments, const char *option) {
  VEC_EACH (argument, arguments)
    if (argument->option && strcmp(argument->option, option) == 0) return true;
  return false;
}

void argument_spell(const struct argument *argument, strings_t *words) {
  if (argument->kind == ARG_LANGUAGE) return;
  if (argument->kind == ARG_LINKER)
    strings_add(words, "-Xlinker");
  else if (!argument->option)
    strings_addf(words, "-x%s", argument->language ? argument->language : "none");
  if (argument->option) strings_add(words, argument->option);
  if (argument->value) strings_add(words, argument->value);
}

bool argument_is_stdin(const struct argument *argument) {
  return !argument->option && argument->kind != ARG_LINKER &&
         matches_any(argument->value, "- /dev/stdin /dev/fd/0");
}

void file_spell(const char *path, strings_t *words) {
  argument_spell(&(struct argument){.kind = ARG_FILE, .value = (char *)path}, words);
}

char *default_output(const char *source, const char *extension) {
  const char *name = path_name(source), *dot = strrchr(name, '.');
  return xformat("%.*s.%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name, extension);
}
