#include "engine/api/parts.h"

#include "engine/api/names.h"

#include <string.h>

enum { MAX_PARTS = 48, MAX_DEPTH = 3 };

struct place {
  const char *form, *guard, *field;
  const char *members; /* the form, followed by "." or "->" */
  unsigned depth;
};

static void add_part(struct reader *reader, api_parts_t *parts, struct place place, CXType type) {
  if (parts->count == MAX_PARTS) return;
  struct api_part part = {xstrdup(place.form), place.guard ? xstrdup(place.guard) : NULL,
                          .field = place.field ? xstrdup(place.field) : NULL};
  part.is_truth =
      type_kind(type) == CXType_Bool || name_has(type_alias(reader, type), "bool boolean");
  cursors_t children =
      type_kind(type) == CXType_Enum ? cursor_children(type_cursor(type)) : (cursors_t){0};
  VEC_EACH (child, &children)
    if (child->kind == CXCursor_EnumConstantDecl)
      VEC_PUSH(&part.labels, (struct api_constant){xstrdup(cursor_full_name(reader, *child)),
                                                   clang_getEnumConstantDeclValue(*child)});
  VEC_FREE(&children);
  VEC_PUSH(parts, part);
}

static void list(struct reader *reader, api_parts_t *parts, struct place place, CXType type);

static void list_fields(struct reader *reader, api_parts_t *parts, struct place outer,
                        CXType type) {
  cursors_t fields = type_fields(type);
  VEC_EACH (field, &fields) {
    const char *name = cursor_name(reader, *field);
    if (cursor_is_hidden(*field) || !*name || *name == '_' || name[strlen(name) - 1] == '_' ||
        strchr(name, '(') || name_has(name, "reserved private priv internal padding unused"))
      continue;
    const char *form = reader_format(reader, "%s%s", outer.members, name);
    struct place place = {form, outer.guard, name, reader_format(reader, "%s.", form),
                          outer.depth + 1};
    list(reader, parts, place, clang_getCursorType(*field));
  }
  VEC_FREE(&fields);
}

/* For an optional or a smart pointer. */
static void list_held(struct reader *reader, api_parts_t *parts, struct place outer, CXType type) {
  bool is_optional = !strcmp(type_std_name(reader, type), "optional");
  struct place present = outer;
  present.form = is_optional ? reader_format(reader, "%shas_value()", outer.members)
                             : reader_format(reader, "%sget()", outer.members);
  add_part(reader, parts, present, type);
  if (outer.guard || *outer.form == '*') return;
  struct place held = {reader_format(reader, "*%s", outer.form), present.form, outer.field,
                       reader_format(reader, "%s->", outer.form), outer.depth + 1};
  list(reader, parts, held, type_argument(type, 0));
}

static bool is_plain_value(struct reader *reader, CXType type) {
  return type_is_number(type) || type_kind(type) == CXType_Bool || type_kind(type) == CXType_Enum ||
         word_in(type_std_name(reader, type), "basic_string basic_string_view");
}

static void list(struct reader *reader, api_parts_t *parts, struct place place, CXType type) {
  if (type_is_reference(type)) type = type_target(type);
  const char *standard = type_std_name(reader, type);
  bool is_text = type_is_pointer(type) && type_is_char(type_target(type));
  if (is_text || is_plain_value(reader, type) ||
      (!strcmp(standard, "vector") && is_plain_value(reader, type_argument(type, 0)))) {
    add_part(reader, parts, place, type);
  } else if (word_in(standard, "vector list deque map set unordered_map unordered_set")) {
    place.form = reader_format(reader, "%ssize()", place.members);
    add_part(reader, parts, place, type);
  } else if (word_in(standard, "optional unique_ptr shared_ptr")) {
    list_held(reader, parts, place, type);
  } else if (type_kind(type) == CXType_Record && type_cursor(type).kind != CXCursor_UnionDecl &&
             (!*standard || !strcmp(standard, "pair")) && place.depth < MAX_DEPTH) {
    list_fields(reader, parts, place, type);
  }
}

api_parts_t parts_of(struct reader *reader, CXType type) {
  api_parts_t parts = {0};
  list(reader, &parts, (struct place){"$0", .members = "$0."}, type);
  return parts;
}
