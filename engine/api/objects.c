#include "engine/api/objects.h"

#include "engine/api/names.h"
#include "engine/api/parts.h"
#include "support/hash.h"

/* How surely a name says that a function starts or ends an object's life. A weak sign counts only
 * if no function has a surer one: with emitter_delete there, emitter_close ends nothing. */
enum sign { SIGN_NONE, SIGN_WEAK, SIGN_SURE, SIGN_COUNTED };

static const char *const start_words[] = {
    [SIGN_WEAK] = "setup create new open construct make begin start",
    [SIGN_SURE] = "init initialize initialise",
};
static const char *const end_words[] = {
    [SIGN_WEAK] = "close end finish done term terminate shutdown",
    [SIGN_SURE] = "destroy free delete del release fini deinit uninit dispose cleanup finalize "
                  "finalise dealloc destruct teardown",
    [SIGN_COUNTED] = "decref unref",
};
static const char options_words[] = "options option opts config cfg settings params parameters";
static const char handle_words[] = "iter iterator cursor handle";

enum { MAX_POINTERS = 256 }; /* that are listed for one type */

static struct record *record_named(struct reader *reader, const char *key, const char *name,
                                   CXType type) {
  uint64_t *index = table_at(&reader->record_by_name, hash_text(key, 0));
  if (!*index) {
    VEC_PUSH(&reader->records,
             xmemdup(&(struct record){.name = name, .type = type}, sizeof(struct record)));
    *index = reader->records.count;
  }
  return reader->records.items[*index - 1];
}

bool type_is_file(struct reader *reader, CXType type) {
  return type_kind(type) == CXType_Record &&
         !strcmp(cursor_name(reader, type_cursor(type)), "_IO_FILE");
}

struct record *record_of(struct reader *reader, CXType type) {
  if (type_kind(type) != CXType_Record || type_is_file(reader, type)) return NULL;
  const char *std_name = type_std_name(reader, type);
  if (*std_name && strcmp(std_name, "shared_ptr") != 0) return NULL;
  CXType canonical = clang_getUnqualifiedType(clang_getCanonicalType(type));
  return record_named(reader, type_plain_text(reader, canonical), type_plain_text(reader, type),
                      canonical);
}

/* A `void *` may be a handle by its typedef, or else by a word of `name`. */
static struct record *handle_of(struct reader *reader, CXType type, const char *name) {
  CXType target = type_target(type);
  const char *alias = type_alias(reader, type);
  if (!*alias) alias = type_alias(reader, target);
  if (*alias && !name_has(alias, "void voidp voidpf voidpc ptr pointer gpointer data userdata any"))
    return record_named(reader, alias, alias, target);
  strings_t words = name_words(name);
  struct record *record = NULL;
  VEC_EACH (word, &words)
    if (word_in(*word, handle_words)) {
      const char *key = reader_format(reader, "void *%s", *word);
      record = record_named(reader, key, key, target);
      record->is_guessed_handle = true;
    }
  strings_free(&words);
  return record;
}

static struct record *record_behind(struct reader *reader, CXType type, const char *name) {
  return type_is_void_pointer(type) ? handle_of(reader, type, name)
                                    : record_of(reader, type_target(type));
}

struct record *object_behind(struct reader *reader, CXType type, const char *name) {
  struct record *record = record_behind(reader, type, name);
  return record && record_is_state(record) ? record : NULL;
}

/* Something such as key_to_iter(const char *) does sums on a pointer, and makes no handle. */
static const char *name_for_result(const struct declaration *declared) {
  if (declared->kind == CALLEE_METHOD || name_has(declared->short_name, "handle"))
    return declared->short_name;
  VEC_EACH (parameter, &declared->parameters)
    if (type_kind(type_target(parameter->type)) == CXType_Record) return declared->short_name;
  return "";
}

struct record *object_returned(struct reader *reader, const struct declaration *declared) {
  return object_behind(reader, declared->result, name_for_result(declared));
}

bool type_has_behaviour(CXType type) {
  cursors_t members = type_members(type);
  bool has = false;
  VEC_EACH (member, &members)
    if (member->kind == CXCursor_CXXMethod)
      has |= clang_CXXMethod_isVirtual(*member) ||
             !(clang_CXXMethod_isConst(*member) || clang_CXXMethod_isStatic(*member));
    else if (member->kind == CXCursor_FieldDecl)
      has |= cursor_is_hidden(*member);
    else
      has |= member->kind == CXCursor_Constructor || member->kind == CXCursor_Destructor ||
             member->kind == CXCursor_CXXBaseSpecifier;
  VEC_FREE(&members);
  return has;
}

bool type_is_plain_struct(CXType type) {
  return !type_has_behaviour(type) && clang_isPODType(clang_getCanonicalType(type));
}

static bool is_without_data(CXType type, bool *has_virtual) {
  cursors_t members = type_members(type);
  bool is_without = true;
  VEC_EACH (member, &members) {
    *has_virtual |= member->kind == CXCursor_CXXMethod && clang_CXXMethod_isVirtual(*member);
    if (member->kind == CXCursor_FieldDecl || member->kind == CXCursor_CXXFinalAttr ||
        member->kind == CXCursor_TemplateTypeParameter)
      is_without = false;
    if (member->kind == CXCursor_CXXBaseSpecifier)
      is_without &= is_without_data(clang_getCursorType(*member), has_virtual);
  }
  VEC_FREE(&members);
  return is_without;
}

bool type_is_interface(CXType type) {
  bool has_virtual = false;
  return is_without_data(type, &has_virtual) && has_virtual;
}

bool record_is_state(const struct record *record) {
  if (type_kind(record->type) == CXType_Void) return record->is_handed_out;
  if (type_size(record->type) < 0 || type_has_behaviour(record->type)) return true;
  if (record->end >= SIGN_SURE || record->is_handed_out) return true;
  if (name_has(record->name, options_words)) return false;
  /* What only init_hooks(hooks) takes is that function's input. */
  return record->is_made_by_value || (record->start && record->taker_count > 1);
}

static enum sign start_sign(const struct declaration *declared, size_t parameter) {
  if (parameter || declared->kind != CALLEE_FUNCTION ||
      name_has(declared->short_name, "set get is has add append"))
    return SIGN_NONE;
  if (name_has(declared->short_name, start_words[SIGN_SURE])) return SIGN_SURE;
  bool makes_another = type_kind(type_target(declared->result)) == CXType_Record;
  return !makes_another && name_ends_in(declared->short_name, start_words[SIGN_WEAK]) ? SIGN_WEAK
                                                                                      : SIGN_NONE;
}

/* list_free and free_list end a list, but list_free_items and list_delete(list, key) do not. */
static enum sign end_sign(const struct declaration *declared, size_t parameter,
                          const struct record *record) {
  if (parameter || declared->kind != CALLEE_FUNCTION) return SIGN_NONE;
  const items_t *parameters = &declared->parameters;
  for (size_t i = 1; i < parameters->count; i++) {
    CXType type = parameters->items[i].type;
    bool says_how = type_is_function(type_target(type)) || type_kind(type) == CXType_Bool ||
                    name_has(parameters->items[i].name, "flags deep recursive");
    if (!says_how) return SIGN_NONE;
  }
  strings_t words = name_words(declared->short_name);
  enum sign sign = SIGN_NONE;
  VEC_EACH (word, &words) {
    if (!names_are_related(*word, record->name)) sign = SIGN_NONE;
    for (enum sign each = SIGN_WEAK; each <= SIGN_COUNTED; each++)
      if (word_in(*word, end_words[each])) sign = each;
  }
  strings_free(&words);
  return name_has(declared->short_name, "is at has get set") ? SIGN_NONE : sign;
}

static void survey_callback(struct reader *reader, CXType function) {
  for (int i = 0; i < clang_getNumArgTypes(function); i++) {
    CXType type = clang_getArgType(function, i);
    struct record *record = type_is_pointer(type) ? record_of(reader, type_target(type)) : NULL;
    if (record && !type_is_const(type_target(type))) record->is_handed_out = true;
  }
}

static void survey_parameter(struct reader *reader, const struct declaration *declared,
                             size_t index) {
  const struct item *parameter = &declared->parameters.items[index];
  CXType target = type_target(parameter->type);
  if (type_is_function(target)) survey_callback(reader, target);
  bool is_writable = target.kind != CXType_Invalid && !type_is_const(target);
  struct record *record = record_behind(reader, target, parameter->name);
  if (record && is_writable && !type_is_const(type_target(target))) record->is_handed_out = true;
  CXType holder = type_is_reference(parameter->type) ? target : parameter->type;
  if (name_ends_in(type_std_name(reader, holder), "ptr") &&
      (record = record_of(reader, type_argument(holder, 0))))
    record->taker_count++;
  record = record_behind(reader, parameter->type, parameter->name);
  if (!record) record = record_of(reader, parameter->type);
  if (!record) return;
  record->taker_count++;
  if (!is_writable) return;
  record->is_written = true;
  enum sign start = start_sign(declared, index), end = end_sign(declared, index, record);
  if (start > record->start) record->start = start;
  if (end > record->end) record->end = end;
}

static void survey_result(struct reader *reader, const struct declaration *declared) {
  struct record *by_value = record_of(reader, declared->result);
  struct record *record =
      by_value ? by_value : record_behind(reader, declared->result, name_for_result(declared));
  if (!record) return;
  /* What add(a, b) or copy(to, from) returns may well have come from the caller. */
  bool takes_one = record == record_of(reader, declared->owner) && declared->kind == CALLEE_METHOD;
  VEC_EACH (parameter, &declared->parameters)
    takes_one |= record == record_of(reader, parameter->type) ||
                 record == record_behind(reader, parameter->type, parameter->name);
  bool is_defaults =
      type_is_const(type_target(declared->result)) && name_has(record->name, options_words);
  if (by_value)
    record->is_made_by_value |= !takes_one;
  else if (type_is_reference(declared->result) || is_defaults)
    return;
  else
    record->is_handed_out |= !takes_one || type_kind(record->type) == CXType_Record;
}

void objects_survey(struct reader *reader) {
  VEC_EACH (declared, &reader->declarations) {
    if (declared->kind == CALLEE_TEMPLATE || declared->is_helper) continue;
    survey_result(reader, declared);
    for (size_t i = 0; i < declared->parameters.count; i++)
      survey_parameter(reader, declared, i);
  }
}

void objects_free(struct reader *reader) {
  VEC_EACH (record, &reader->records)
    free(*record);
  VEC_FREE(&reader->records);
  table_free(&reader->record_by_name);
}

uint16_t lifetime_flags(struct reader *reader, const struct declaration *declared,
                        size_t parameter) {
  const struct item *item = &declared->parameters.items[parameter];
  const struct record *direct = object_behind(reader, item->type, item->name), *record = direct;
  if (!record) record = object_behind(reader, type_target(item->type), item->name);
  if (!record) record = record_of(reader, item->type);
  if (!record) return 0;
  enum sign end = end_sign(declared, parameter, record);
  if (end >= SIGN_SURE || (end && end == record->end)) return SLOT_RELEASES;
  if (!direct || type_kind(record->type) != CXType_Record || type_size(record->type) <= 0 ||
      !type_is_plain_struct(record->type))
    return 0;
  bool library_makes_it = record->is_handed_out || record->is_made_by_value;
  enum sign start = start_sign(declared, parameter);
  if (start == SIGN_SURE || (start && start == record->start && !library_makes_it))
    return SLOT_INITIALISES | SLOT_MAY_BE_FRESH;
  return !library_makes_it && (parameter || !record->start) ? SLOT_MAY_BE_FRESH : 0;
}

bool ignores_reference_count(struct reader *reader, const struct declaration *declared) {
  if (!declared->parameters.count) return false;
  const struct item *first = declared->parameters.items;
  const struct record *record = object_behind(reader, first->type, first->name);
  return record && record->end == SIGN_COUNTED && end_sign(declared, 0, record) == SIGN_SURE &&
         !name_has(declared->short_name, "release");
}

static void list_pointers(struct api_type *listed, CXType type, long long offset) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Pointer && !type_is_function(type_target(type)) &&
      listed->pointers.count < MAX_POINTERS)
    VEC_PUSH(&listed->pointers, offset);
  if (type.kind == CXType_ConstantArray)
    for (long long i = 0; i < clang_getArraySize(type) && i < MAX_POINTERS; i++)
      list_pointers(listed, type_target(type), offset + i * type_size(type_target(type)));
  if (type.kind != CXType_Record || type_cursor(type).kind == CXCursor_UnionDecl) return;
  cursors_t fields = type_fields(type);
  VEC_EACH (field, &fields) {
    long long bits = clang_Cursor_getOffsetOfField(*field);
    if (bits >= 0) list_pointers(listed, clang_getCursorType(*field), offset + bits / 8);
  }
  VEC_FREE(&fields);
}

/* `paths` counts the ways to each base; a cast to one that has several is ambiguous. */
static void list_bases(struct reader *reader, struct api_type *listed, CXType type,
                       struct table *paths) {
  cursors_t members = type_members(type);
  VEC_EACH (member, &members) {
    listed->is_polymorphic |= clang_CXXMethod_isVirtual(*member);
    if (member->kind != CXCursor_CXXBaseSpecifier || cursor_is_hidden(*member)) continue;
    struct record *base = record_of(reader, clang_getCursorType(*member));
    if (!base) continue;
    uint16_t number = record_number(reader, base);
    if (table_get(paths, number) && clang_isVirtualBase(*member)) continue;
    if (!(*table_at(paths, number))++) VEC_PUSH(&listed->bases, number);
    list_bases(reader, listed, base->type, paths);
  }
  VEC_FREE(&members);
}

uint16_t record_number(struct reader *reader, struct record *record) {
  if (record->number) return record->number;
  struct api_type listed = {.name = xstrdup(record->name)};
  if (type_kind(record->type) == CXType_Record && type_size(record->type) > 0) {
    struct table paths = {0};
    listed.parts = parts_of(reader, record->type);
    list_pointers(&listed, record->type, 0);
    list_bases(reader, &listed, record->type, &paths);
    size_t kept = 0;
    VEC_EACH (base, &listed.bases)
      if (table_get(&paths, *base) == 1) listed.bases.items[kept++] = *base;
    listed.bases.count = kept;
    table_free(&paths);
  }
  VEC_PUSH(&reader->api->types, listed);
  return record->number = reader->api->types.count - 1;
}
