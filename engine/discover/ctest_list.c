#include "engine/discover/ctest_list.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <libxml/xmlstring.h>

enum { SAME_COMMAND = 1 << 16 }; /* the score for a test whose command is the very same */

static json_t *property(json_t *test, const char *name) {
  size_t i = 0;
  json_t *entry = NULL;
  json_array_foreach (json_object_get(test, "properties"), i, entry) {
    const char *found = json_string_value(json_object_get(entry, "name"));
    if (found && strcmp(found, name) == 0) return json_object_get(entry, "value");
  }
  return NULL;
}

/* Commands are hashed from their last word to their first, of which only the name counts. */
static uint64_t hash_word(const char *word, uint64_t later) {
  size_t size = 0; /* see is_listed_as */
  while (word[size] && isascii(word[size]))
    size++;
  return hash_bytes(word, size, later);
}

static void index_last_test(struct ctest_list *ctest_list) {
  struct listed_test *test = &ctest_list->tests.items[ctest_list->tests.count - 1];
  uint64_t hash = 0;
  for (size_t i = json_array_size(test->command); i-- > 0;) {
    const char *word = text_or(json_string_value(json_array_get(test->command, i)), "");
    hash = hash_word(i ? word : path_name(word), hash);
  }
  uint64_t *last = table_at(&ctest_list->by_command, hash);
  test->same_command = *last;
  *last = ctest_list->tests.count;
}

/* GoogleTest prints a parameter as "16-byte object <04-20 ...>" or "0x55d0c8a4 pointing to ...". */
static bool shows_memory(const char *name) {
  enum { ADDRESS_DIGITS = 6 };
  for (const char *at = name; (at = strstr(at, "0x")); at += 2)
    if (strspn(at + 2, "0123456789abcdef") >= ADDRESS_DIGITS) return true;
  return strstr(name, "-byte object <");
}

/* gtest_discover_tests() names "All/Words.Parse/0" after its parameter's value, in place of the 0
 * or after it. This gives back the number, and keeps any prefix that the project chose. */
static char *stable_name(const char *name, const json_t *command) {
  const char *filter = NULL;
  for (size_t i = 0; !filter && i < json_array_size(command); i++)
    filter =
        text_after(text_or(json_string_value(json_array_get(command, i)), ""), "--gtest_filter=");
  const char *dot = filter ? strchr(filter, '.') : NULL, *slash = dot ? strrchr(dot, '/') : NULL;
  if (!slash || !shows_memory(name)) return NULL;
  const char *same = memmem(name, strlen(name), dot, slash + 1 - dot);
  return same ? xformat("%.*s%s", (int)(same - name), name, dot) : xstrdup(filter);
}

bool ctest_list_read(struct ctest_list *ctest_list, const struct bytes *listing) {
  ctest_list->listing = json_loadb(bytes_text(listing), listing->size, 0, NULL);
  size_t i = 0;
  json_t *test = NULL;
  json_array_foreach (json_object_get(ctest_list->listing, "tests"), i, test) {
    const char *name = text_or(json_string_value(json_object_get(test, "name")), "");
    json_t *command = json_object_get(test, "command");
    VEC_PUSH(
        &ctest_list->tests,
        (struct listed_test){.name = name,
                             .directory = json_string_value(property(test, "WORKING_DIRECTORY")),
                             .command = command,
                             .environment = property(test, "ENVIRONMENT"),
                             .timeout_s = json_number_value(property(test, "TIMEOUT")),
                             .timeout_after_match = property(test, "TIMEOUT_AFTER_MATCH"),
                             .stable_name = stable_name(name, command),
                             .result = SIZE_MAX});
    index_last_test(ctest_list);
  }
  return ctest_list->listing;
}

void ctest_list_free(struct ctest_list *ctest_list) {
  VEC_EACH (test, &ctest_list->tests)
    free(test->stable_name);
  json_decref(ctest_list->listing);
  VEC_FREE(&ctest_list->tests);
  table_free(&ctest_list->by_command);
}

/* The listing garbles text that is not UTF-8, so only its ASCII start can be compared. */
static bool is_listed_as(const char *text, const char *listed) {
  size_t ascii = 0;
  while (text[ascii] && isascii(text[ascii]))
    ascii++;
  return xmlCheckUTF8(BAD_CAST text) ? strcmp(text, listed) == 0
                                     : strncmp(text, listed, ascii) == 0 && !isascii(listed[ascii]);
}

const struct listed_test *ctest_list_note_result(struct ctest_list *ctest_list, const char *name,
                                                 size_t result) {
  VEC_EACH (listed, &ctest_list->tests) {
    if (listed->result != SIZE_MAX || !is_listed_as(name, listed->name)) continue;
    listed->result = result;
    return listed;
  }
  return NULL;
}

static bool same_word(const json_t *listed, const char *word, bool by_name) {
  const char *text = json_string_value(listed);
  return text && is_listed_as(by_name ? path_name(word) : word, by_name ? path_name(text) : text);
}

/* A script's interpreter comes before the command, so only the ends must agree. */
static bool ends_with_command(const strings_t *words, const json_t *command) {
  size_t count = json_array_size(command);
  if (count == 0 || count > words->count) return false;
  for (size_t i = 0; i < count; i++)
    if (!same_word(json_array_get(command, i), words->items[words->count - count + i], i == 0))
      return false;
  return true;
}

/* Scores how well a test fits a process. If a shell replaced itself by the program, the command is
 * lost, and a test that mentions the program and its arguments fits best. */
static unsigned fit(const struct listed_test *test, const strings_t *ancestor,
                    const struct invocation *invocation) {
  unsigned score = ends_with_command(ancestor, test->command) ? SAME_COMMAND : 0;
  size_t i = 0;
  json_t *word = NULL;
  if (!score) {
    json_array_foreach (test->command, i, word)
      VEC_EACH (argument, &invocation->arguments)
        if (json_is_string(word) && **argument && strstr(json_string_value(word), *argument))
          score += argument == invocation->arguments.items ? 1 << 10 : 1 << 6;
    if (score < 1 << 10) return 0;
  }
  if (test->directory && strcmp(test->directory, invocation->directory) == 0) score += 1 << 5;
  json_array_foreach (test->environment, i, word) {
    bool has = false;
    VEC_EACH (variable, &invocation->environment)
      has |= same_word(word, *variable, false);
    score = has ? score + 1 : score - 1;
  }
  return score;
}

struct choice {
  const struct listed_test *test;
  unsigned score;
};

/* Of equals, the first wins. */
static void weigh(const struct listed_test *test, const strings_t *ancestor,
                  const struct invocation *invocation, struct choice *best) {
  unsigned score = test->result == SIZE_MAX ? 0 : fit(test, ancestor, invocation);
  if (score > best->score || (score && score == best->score && test < best->test))
    *best = (struct choice){test, score};
}

/* The number of the test that the invocation inherited, or 0. */
static size_t inherited_number(const struct invocation *invocation) {
  VEC_EACH (variable, &invocation->environment) {
    const char *digits = text_after(*variable, CTEST_NUMBER_VARIABLE "=");
    if (digits) return strtoul(digits, NULL, 10);
  }
  return 0;
}

/* A test that shares its name has no number, and a script may clear the environment. Even then some
 * test nearly always has the very command, and no other needs to be looked at. */
size_t ctest_list_find(const struct ctest_list *ctest_list, const strings_t *ancestor,
                       const struct invocation *invocation) {
  size_t own = inherited_number(invocation);
  if (own && own <= ctest_list->tests.count) return ctest_list->tests.items[own - 1].result;
  struct choice best = {0};
  uint64_t later = 0;
  for (size_t i = ancestor->count; i-- > 0; later = hash_word(ancestor->items[i], later))
    for (size_t number =
             table_get(&ctest_list->by_command, hash_word(path_name(ancestor->items[i]), later));
         number; number = ctest_list->tests.items[number - 1].same_command)
      weigh(&ctest_list->tests.items[number - 1], ancestor, invocation, &best);
  for (size_t i = 0, count = best.score < SAME_COMMAND ? ctest_list->tests.count : 0; i < count;
       i++)
    weigh(&ctest_list->tests.items[i], ancestor, invocation, &best);
  return best.test ? best.test->result : SIZE_MAX;
}
