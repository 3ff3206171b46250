#include "engine/api/pairs.h"

#include "engine/api/names.h"
#include "engine/api/objects.h"

#include <string.h>

/* The words of a length that do not say what it is the length of. */
static const char neutral_words[] =
    "len length size sz siz count cnt n num nb cb cch bytes byte nbytes nbyte buf buffer buflen "
    "bufsize bufsz data datalen in input inlen src source srclen str string strlen slen text chars "
    "of the i u dw";

static bool may_have_elements(struct reader *reader, const struct item *item) {
  CXType target = type_target(item->type);
  return type_is_pointer(item->type) && type_kind(item->type) != CXType_ConstantArray &&
         !type_is_function(target) && !type_is_file(reader, target) &&
         !object_behind(reader, item->type, item->name) &&
         !(type_is_void_pointer(item->type) &&
           name_has(item->name, "user userdata ctx context opaque arg cookie closure"));
}

static bool is_length_of(struct reader *reader, const struct item *pointer, const char *name,
                         CXType type) {
  if (!type_is_integer(type) || type_is_char(type)) return false;
  if (!*name) return !strcmp(type_alias(reader, type), "size_t");
  if (!name_says_length(name)) return false;
  CXType target = type_target(pointer->type);
  if (names_are_related(name, pointer->name)) return true;
  /* In resize(options, count), one struct is likelier than an array of them. */
  if (type_kind(target) == CXType_Record)
    return !*pointer->name || name_is_plural(pointer->name)
               ? !name_has(pointer->name, "options opts settings params")
               : name_has(pointer->name, "array list table data");
  if (!type_is_char(target) || !type_is_const(target)) return true;
  /* A text needs no length: in create(name, size) and split(text, max_count) it has none. */
  if (name_has(pointer->name, "name filename path file label title id mode format fmt"))
    return name_has_only(name, "len length");
  return name_has_only(name, neutral_words) || name_has_only(name, "max len maxlen");
}

static bool is_end_of(const struct item *pointer, const struct item *next) {
  return clang_equalTypes(clang_getCanonicalType(pointer->type),
                          clang_getCanonicalType(next->type)) &&
         !type_is_void_pointer(pointer->type) && name_has(next->name, "end last limit stop");
}

static enum bound bound_after(struct reader *reader, const items_t *items, size_t index) {
  const struct item *pointer = &items->items[index], *next = pointer + 1;
  if (is_end_of(pointer, next)) return BOUND_END;
  if (is_length_of(reader, pointer, next->name, next->type)) {
    bool has_factor = index + 2 < items->count && type_is_void_pointer(pointer->type) &&
                      type_is_integer(next[1].type) && name_says_length(next[1].name) &&
                      name_has(next->name, "size") != name_has(next[1].name, "size");
    return has_factor ? BOUND_PRODUCT : BOUND_LENGTH;
  }
  CXType element = type_target(pointer->type), length = type_target(next->type);
  bool is_buffer =
      type_is_byte(element) || type_kind(element) == CXType_Void ||
      (type_is_number(element) && (type_is_const(element) || name_is_plural(pointer->name)));
  return is_buffer && !type_is_const(length) && type_size(length) > 1 &&
                 is_length_of(reader, pointer, next->name, length)
             ? BOUND_LENGTH_POINTER
             : BOUND_NONE;
}

struct pairing *pair_items(struct reader *reader, const char *function, const items_t *items) {
  struct pairing *pairings = xcalloc(items->count + 1, sizeof *pairings);
  for (size_t i = 0; i < items->count; i++) {
    const struct item *item = &items->items[i];
    if (pairings[i].is_partner || !may_have_elements(reader, item)) continue;
    /* In realloc(block, size) the size is not yet the block's. */
    if (type_is_void_pointer(item->type) &&
        name_has(function, "realloc reallocate free deallocate"))
      continue;
    enum bound bound = i + 1 < items->count ? bound_after(reader, items, i) : BOUND_NONE;
    size_t partner = i + 1;
    /* A length comes first less often, and seldom before a text or an out parameter. */
    CXType target = type_target(item->type);
    if (!bound && i && !pairings[i - 1].is_partner && *item[-1].name &&
        is_length_of(reader, item, item[-1].name, item[-1].type) &&
        (names_are_related(item[-1].name, item->name) || name_has(item[-1].name, "argc") ||
         (type_is_byte(target)
              ? !type_is_const(target) || !type_is_char(target)
              : type_is_const(target) || name_has_only(item[-1].name, "n count")))) {
      bound = BOUND_LENGTH;
      partner = i - 1;
    }
    if (!bound) continue;
    pairings[i] = (struct pairing){bound, partner, false};
    pairings[partner].is_partner = true;
    if (bound == BOUND_PRODUCT) pairings[partner + 1].is_partner = true;
  }
  return pairings;
}
