#include "engine/api/names.h"

#include <ctype.h>
#include <string.h>

static bool starts_word(const unsigned char *at) {
  return isupper(*at) && (islower(at[-1]) || islower(at[1]));
}

strings_t name_words(const char *name) {
  strings_t words = {0};
  for (const unsigned char *at = (const unsigned char *)name; *at;) {
    const unsigned char *start = at++;
    if (!isalpha(*start)) continue;
    while (isalpha(*at) && !starts_word(at))
      at++;
    strings_addf(&words, "%.*s", (int)(at - start), start);
    for (char *letter = words.items[words.count - 1]; *letter; letter++)
      *letter = tolower(*letter);
  }
  return words;
}

bool word_in(const char *word, const char *list) {
  size_t size = strlen(word);
  for (const char *at = list; size && (at = strstr(at, word)); at++)
    if ((at == list || at[-1] == ' ') && (!at[size] || at[size] == ' ')) return true;
  return false;
}

struct matches {
  bool any, last, all;
};

static struct matches match(const char *name, const char *list) {
  strings_t words = name_words(name);
  struct matches matches = {.all = true};
  VEC_EACH (word, &words) {
    matches.last = word_in(*word, list);
    matches.any |= matches.last;
    matches.all &= matches.last;
  }
  strings_free(&words);
  return matches;
}

bool name_has(const char *name, const char *list) { return match(name, list).any; }
bool name_ends_in(const char *name, const char *list) { return match(name, list).last; }
bool name_has_only(const char *name, const char *list) { return match(name, list).all; }

bool names_are_related(const char *a, const char *b) {
  strings_t first = name_words(a), second = name_words(b);
  bool related = false;
  VEC_EACH (one, &first)
    VEC_EACH (other, &second)
      related |= strstr(*one, *other) == *one || strstr(*other, *one) == *other;
  strings_free(&first);
  strings_free(&second);
  return related;
}

static bool ends_with(const char *word, const char *end) {
  return strlen(word) >= strlen(end) && !strcmp(word + strlen(word) - strlen(end), end);
}

bool name_says_length(const char *name) {
  static const char *const endings[] = {"len", "length", "size", "sz", "siz", "count", "cnt"};
  if (name_has(name, "flag flags offset index line mode type is has")) return false;
  if (name_has(name, "n num nb cb cch argc bytes nbytes nbyte nmemb nitems nelem nelems cap "
                     "capacity avail"))
    return true;
  strings_t words = name_words(name);
  bool says = false;
  VEC_EACH (word, &words)
    for (size_t i = 0; i < COUNT_OF(endings); i++)
      says |= ends_with(*word, endings[i]);
  strings_free(&words);
  return says;
}

bool name_says_index(const char *name) {
  return name_ends_in(name, "index idx which position pos");
}

bool name_is_plural(const char *name) {
  return ends_with(name, "s") && !name_ends_in(name, "s status pos flags res address class");
}

bool name_says_flags(const char *name) { return name_ends_in(name, "flags options opts mask"); }

bool name_says_descriptor(const char *name, const char *function) {
  size_t size = strlen(function);
  return name_ends_in(name, "fd fildes filedes infd outfd") ||
         (size > 2 && !strcasecmp(function + size - 2, "fd") &&
          name_has(name, "input output in out"));
}
