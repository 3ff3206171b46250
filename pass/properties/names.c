#include "pass/properties/names.h"

#include "pass/boundary/callees.h"
#include "roles/names.h"

#include <ctype.h>
#include <string.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* The first row that has one of a name's words counts. */
static const struct {
  enum action action;
  const char *words;
} actions[] = {
    {ACTION_DIFFERS, "operator!="},
    {ACTION_EQUALS, "operator== equal equals eq same"},
    {ACTION_ORDERS, "cmp"},
    {ACTION_COMPARES, "compare"},
    {ACTION_RELEASES, "free destroy delete release dispose decref incref unref"},
    {ACTION_MEASURES, "size len length bound capacity"},
    {ACTION_ASKS, "is has line word token"},
    {ACTION_COPIES, "copy deepcopy clone dup duplicate strdup"},
    {ACTION_DECODES, "*decode decoder dec load load[sbf] parse parser read reader scan unescape "
                     "unquote unpack deserial* unserial* unmarshal* decompress uncompress inflate "
                     "decrypt restore expand import operator>>"},
    {ACTION_ENCODES, "*encode encoder enc save store dump dump[sbf] print printer write writer "
                     "format emit escape quote pack serial* marshal* compress deflate encrypt "
                     "stringify export operator<<"},
    {ACTION_DECODES, "from"},
    {ACTION_ENCODES, "to"},
    {ACTION_MAKES, "new create init make alloc open"},
    {ACTION_MEASURES, "data cstr"},
    {ACTION_ASKS, "get count find at type empty contains valid ok error iter begin end first last "
                  "check"},
};

static const char *const manners[] = {
    "normal*",  "canonical*", "trim*",     "strip*",  "*lower*",  "*upper*",   "fold*",
    "sort*",    "uniq*",      "minif*",    "clean*",  "sanit*",   "simplif*",  "merge",
    "apply",    "patch*",     "replace",   "filter*", "truncat*", "round*",    "clamp*",
    "strict",   "lenient",    "lax",       "pretty",  "compact",  "formatted", "unformatted",
    "*case",    "*sensitive", "utf8",      "ascii",   "shallow",  "approx*",   "lossy",
    "override", "prefix",     "collapse*", "remove",  "reduce*",  "resolve*"};

static bool has_word(const char *words, const char *patterns) {
  for (const char *word = words; *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    if (part_in(word, length, patterns)) return true;
    word += length;
  }
  return false;
}

/* Where the bracket opens that closes at `end`. */
static const char *opening(const char *start, const char *end, char open) {
  char close = *end;
  for (int depth = 0; end > start; end--)
    if ((depth += (*end == close) - (*end == open)) == 0) break;
  return end;
}

static void split_parameters(const char *start, const char *end, strings_t *parameters) {
  int depth = 0;
  for (const char *at = start; start < end; at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    if (at < end && (depth || *at != ',')) continue;
    strings_addf(parameters, "%.*s", (int)(at - start), start);
    start = at + strlen(", ");
  }
}

/* Of "int a::b<c>::name[abi:x]<d>(e, f) const", returns "name" and lists "e" and "f". */
static char *take_apart(const char *text, strings_t *parameters) {
  const char *close = strrchr(text, ')');
  if (!close) return xstrdup(text);
  const char *end = opening(text, close, '(');
  split_parameters(end + 1, close, parameters);
  for (const char *at = text; (at = strstr(at, "operator")) && at < end; at++) {
    const char *sign = at + strlen("operator");
    size_t length = strspn(sign, "=!<>+-*[]&|");
    if (length) return xformat("operator%.*s", (int)(length < 2 ? length : 2), sign);
  }
  while (end > text && (end[-1] == '>' || end[-1] == ']'))
    end = opening(text, end - 1, end[-1] == '>' ? '<' : '[');
  const char *start = end;
  while (start > text && (isalnum((unsigned char)start[-1]) || strchr("_~", start[-1])))
    start--;
  return xmemdup(start, end - start);
}

static char *split_words(const char *identifier) {
  char *words = xcalloc(2 * strlen(identifier) + 1, 1), *end = words;
  for (const unsigned char *at = (const unsigned char *)identifier; *at; at++) {
    bool starts_word = end > words && isupper(*at) && (islower(at[-1]) || islower(at[1]));
    if ((starts_word || *at == '_') && end > words && end[-1] != ' ') *end++ = ' ';
    if (*at != '_') *end++ = (char)tolower(*at);
  }
  return words;
}

static enum action action_of(const struct name *name, const char *symbol) {
  if (name_in(symbol, "_ZN*C[12]E[RO]KS_ _ZN*C[12]ERKS[0-9]_ _ZN*aSERKS_ _ZN*aSERKS[0-9]_"))
    return ACTION_COPIES;
  if (name->is_constructor) return ACTION_MAKES;
  if (*name->words == '~') return ACTION_RELEASES;
  for (size_t i = 0; i < COUNT_OF(actions); i++)
    if (has_word(name->words, actions[i].words)) return actions[i].action;
  return ACTION_OTHER;
}

static struct name *read_name(const char *symbol) {
  struct name *name = xcalloc(1, sizeof *name);
  char *demangled = name_in(symbol, "_Z*") ? __cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
  char *identifier = demangled ? take_apart(demangled, &name->parameters) : xstrdup(symbol);
  char *own = xformat("%zu%s", strlen(identifier), identifier);
  const char *last = NULL;
  for (const char *at = symbol; (at = strstr(at, own)); at++)
    last = at + strlen(own);
  /* A constructor has its class's name, which is then no part of the symbol's own. */
  name->is_constructor = demangled && name_in(symbol, "_ZN*C[12][EIB]*") && (!last || *last != 'E');
  name->words = split_words(identifier);
  name->action = action_of(name, symbol);
  for (size_t i = 0; i < COUNT_OF(manners); i++)
    name->manners |= (uint64_t)has_word(name->words, manners[i]) << i;
  free(own);
  free(identifier);
  free(demangled);
  return name;
}

const struct name *name_of_callee(struct names *names, LLVMValueRef call) {
  const char *symbol = callee_name(call);
  uint64_t *known = table_at(&names->known, *symbol ? ir_key(LLVMGetCalledValue(call)) : 1);
  if (!*known) {
    VEC_PUSH(&names->all, read_name(symbol));
    *known = ir_key(names->all.items[names->all.count - 1]);
  }
  return (const struct name *)*known;
}

bool name_is_undone_by(const struct name *name, const struct name *other) {
  for (size_t at = 0; *name->words && strncmp(name->words, other->words, at) == 0; at++) {
    const char *rest = other->words + at;
    if (!*rest) break;
    if ((!at || rest[-1] == ' ') && name_in(rest, "un* de*") &&
        strcmp(rest + strlen("un"), name->words + at) == 0)
      return true;
  }
  return false;
}

void names_free(struct names *names) {
  VEC_EACH (name, &names->all) {
    free((*name)->words);
    strings_free(&(*name)->parameters);
    free(*name);
  }
  VEC_FREE(&names->all);
  table_free(&names->known);
}
