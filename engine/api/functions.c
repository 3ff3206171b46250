#include "engine/api/functions.h"

#include "engine/api/containers.h"
#include "engine/api/free_api.h"
#include "engine/api/names.h"
#include "engine/api/parameters.h"
#include "engine/api/parts.h"
#include "engine/api/stubs.h"
#include "support/hash.h"
#include "support/text.h"

static uint64_t signature_hash(struct reader *reader, const struct declaration *declared) {
  uint64_t hash = hash_number(declared->is_const, 0);
  VEC_EACH (parameter, &declared->parameters)
    hash = hash_text(type_plain_text(reader, clang_getCanonicalType(parameter->type)), hash);
  return hash;
}

static bool refuse(struct api_function *function, enum uncallable reason, const char *detail) {
  function->uncallable = reason;
  function->detail = detail ? xstrdup(detail) : NULL;
  return false;
}

/* A large record is passed by its address, and so is one that has code to end it. */
static bool is_passed_by_address(struct reader *reader, CXType type) {
  bool has_destructor = name_ends_in(type_std_name(reader, type), "ptr");
  cursors_t members = type_members(type);
  VEC_EACH (member, &members)
    has_destructor |= member->kind == CXCursor_Destructor && !clang_CXXMethod_isDefaulted(*member);
  VEC_FREE(&members);
  return has_destructor || type_size(type) > 2 * (long long)sizeof(uint64_t);
}

/* The location of the next parameter, whose words are added to the function's. */
static struct location locate_parameter(struct builder *builder, CXType type) {
  struct location location = location_of_word(builder->function->word_count++);
  if (type_kind(type) != CXType_Record) return location;
  if (is_passed_by_address(builder->reader, type)) return location_behind(location);
  builder->function->word_count += type_size(type) > (long long)sizeof(uint64_t);
  return location;
}

/* The arguments as a form, up to the first that we cannot make; or null if that has no default. */
static const char *arguments_form(struct builder *builder) {
  struct reader *reader = builder->reader;
  const items_t *parameters = &builder->declared->parameters;
  VEC(struct location) locations = {0};
  VEC_EACH (parameter, parameters)
    VEC_PUSH(&locations, locate_parameter(builder, parameter->type));
  int *values = values_for_items(builder, parameters, locations.items);
  VEC_FREE(&locations);
  size_t count = 0;
  while (count < parameters->count && values[count] != NO_VALUE)
    count++;
  const char *form = "";
  for (size_t i = 0; i < count; i++)
    form = reader_format(reader, "%s%s$%d", form, i ? ", " : "", values[i]);
  free(values);
  if (count == parameters->count || parameters->items[count].has_default) return form;
  refuse(builder->function, UNCALLABLE_PARAMETER,
         reader_string(reader, clang_getTypeSpelling(parameters->items[count].type)));
  return NULL;
}

/* A pointer to the object whose member is called. */
static int value_for_self(struct builder *builder, uint16_t flags) {
  const struct declaration *declared = builder->declared;
  struct record *record = record_of(builder->reader, declared->owner);
  if (!record) return NO_VALUE;
  builder->location = location_of_word(builder->function->word_count++);
  if (!record_is_state(record)) {
    builder->location = location_behind(builder->location);
    int options = value_for(builder, "self", declared->owner);
    return options == NO_VALUE ? NO_VALUE : add_form(builder, "&$%d", options);
  }
  int self = value_for_object(builder, "self", record, record->type, flags);
  struct api_slot *slot = builder_slot(builder, self);
  if (declared->is_const) {
    char *type = xformat("const %s", slot->type);
    free(slot->type);
    slot->type = type;
    slot->slot.flags |= SLOT_CONST;
  }
  return self;
}

static void set_object(struct builder *builder, struct record *record, CXType target,
                       uint16_t flags) {
  struct reader *reader = builder->reader;
  builder->function->result_type = record_number(reader, record);
  builder->function->result_flags = flags | (type_is_const(target) ? RESULT_IS_CONST : 0);
  bool is_struct = flags & RESULT_IS_STORAGE;
  builder->function->text->use = is_struct ? USE_STRUCT : USE_POINTER;
  builder->function->text->result_type = builder_keep(
      builder, reader_format(reader, is_struct ? "%s" : "%s *", type_text(reader, target)));
}

static void describe_class_result(struct builder *builder, CXType type) {
  struct reader *reader = builder->reader;
  struct call_text *text = builder->function->text;
  struct record *record = record_of(reader, type);
  type = clang_getUnqualifiedType(type);
  if (record && record_is_state(record) && type_is_plain_struct(type)) {
    set_object(builder, record, type, RESULT_IS_STORAGE);
  } else if (record && record_is_state(record)) {
    set_object(builder, record, type, RESULT_IS_NEW);
    text->result = add_form(builder, "new %s($%d)", record->name, text->call);
  } else if (!strcmp(type_std_name(reader, type), "unique_ptr") &&
             !strcmp(type_std_name(reader, type_argument(type, 1)), "default_delete") &&
             (record = record_of(reader, type_argument(type, 0))) && record_is_state(record)) {
    set_object(builder, record, type_argument(type, 0), RESULT_IS_NEW);
    text->result = add_form(builder, "$%d.release()", text->call);
    builder->function->gives_unique_ptr = true;
  }
}

static void describe_result(struct builder *builder) {
  const struct declaration *declared = builder->declared;
  struct call_text *text = builder->function->text;
  CXType type = declared->result;
  struct record *record = object_returned(builder->reader, declared);
  text->result_type = builder_keep(builder, type_plain_text(builder->reader, type));
  if (record) {
    set_object(builder, record, type_target(type), 0);
    if (type_is_reference(type))
      text->result = add_form(builder, "&$%d", text->call);
    else
      text->result_type = builder_keep(builder, type_plain_text(builder->reader, type));
  } else if (type_kind(type) == CXType_Record) {
    describe_class_result(builder, type);
  } else if (type_kind(type) == CXType_Pointer) {
    text->use = USE_POINTER;
    if (type_is_char(type_target(type))) builder->function->result_flags = RESULT_IS_TEXT;
  } else if (type_is_floating(type)) {
    text->use = USE_FLOATING;
  } else if (type_is_integer(type) || type_kind(type) == CXType_Bool ||
             type_kind(type) == CXType_Enum) {
    text->use = USE_INTEGER;
  }
}

/* The name by which a function can be called from the global scope, or through its object. */
static const char *callee_name(const struct declaration *declared) {
  if (declared->is_helper) return declared->short_name;

  bool is_friend = declared->cursor.kind == CXCursor_FunctionDecl &&
                   type_kind(clang_getCursorType(clang_getCursorLexicalParent(declared->cursor))) ==
                       CXType_Record;
  return is_friend || declared->kind == CALLEE_METHOD ? declared->short_name : declared->name;
}

static bool describe_call(struct builder *builder) {
  struct reader *reader = builder->reader;
  const struct declaration *declared = builder->declared;
  struct call_text *text = builder->function->text;
  struct record *owner = record_of(reader, declared->owner);
  struct record *held = declared->is_helper ? record_of(reader, declared->result) : NULL;
  int self = NO_VALUE;
  if (declared->kind == CALLEE_METHOD || declared->kind == CALLEE_FIELD)
    self = value_for_self(builder, 0);
  if (declared->kind == CALLEE_DESTRUCTOR) self = value_for_self(builder, SLOT_DELETES);
  if (declared->kind != CALLEE_FUNCTION && !owner)
    return refuse(builder->function, UNCALLABLE_PARAMETER, type_text(reader, declared->owner));
  const char *arguments = arguments_form(builder), *name = callee_name(declared);
  if (!arguments) return false;
  switch (declared->kind) {
  case CALLEE_SHARE:
    if (!held) return refuse(builder->function, UNCALLABLE_PARAMETER, owner->name);
    arguments = reader_format(
        reader, "$%d",
        record_is_state(held) ? value_for_object(builder, "object", held, held->type, SLOT_MOVES)
                              : add_form(builder, "new %s($%d)", held->name,
                                         value_for(builder, "value", held->type)));
    /* fall through */
  case CALLEE_CONSTRUCTOR:
    text->result = text->call = add_form(builder, "new %s(%s)", owner->name, arguments);
    set_object(builder, owner, clang_getUnqualifiedType(owner->type), RESULT_IS_NEW);
    return true;
  case CALLEE_MOCK: {
    int mock = owner->taker_count ? value_for_mock(builder, owner->type) : NO_VALUE;
    if (mock == NO_VALUE) return refuse(builder->function, UNCALLABLE_PARAMETER, owner->name);
    text->result = text->call = add_form(builder, "static_cast<%s *>(new $%d)", owner->name, mock);
    set_object(builder, owner, owner->type, RESULT_IS_NEW);
    return true;
  }
  case CALLEE_DESTRUCTOR:
    text->result = text->call = add_form(builder, "delete $%d", self);
    return true;
  case CALLEE_METHOD:
    if (!declared->is_helper && clang_Type_getCXXRefQualifier(
                                    clang_getCursorType(declared->cursor)) == CXRefQualifier_RValue)
      return refuse(builder->function, UNCALLABLE_PARAMETER,
                    reader_format(reader, "%s &&", owner->name));
    text->call = add_form(builder, "$%d->%s(%s)", self, name, arguments);
    break;
  case CALLEE_FIELD:
    text->call = add_form(builder, "$%d->%s", self, name);
    break;
  default:
    text->call = add_form(builder, "%s(%s)", name, arguments);
  }
  text->result = text->call;
  if (!held)
    describe_result(builder);
  else if (record_is_state(held))
    set_object(builder, held, declared->result, 0);
  if (!builder->function->result_type)
    builder->function->result_parts = parts_of(reader, declared->result);
  return true;
}

static bool describe(struct builder *builder) {
  const struct declaration *declared = builder->declared;
  struct api_function *function = builder->function;
  if (declared->kind == CALLEE_TEMPLATE) return refuse(function, UNCALLABLE_TEMPLATE, NULL);
  if (!declared->is_helper &&
      type_kind(clang_getCursorType(declared->cursor)) == CXType_FunctionProto &&
      clang_Cursor_isVariadic(declared->cursor))
    return refuse(function, UNCALLABLE_VARIADIC, NULL);
  if (ignores_reference_count(builder->reader, declared))
    return refuse(function, UNCALLABLE_IGNORES_COUNT, NULL);
  function->gives_record =
      declared->kind == CALLEE_CONSTRUCTOR || type_kind(declared->result) == CXType_Record;
  if (!describe_call(builder)) return false;
  if (function->slots.count <= SEQUENCE_MAX_SLOTS) return true;
  return refuse(
      function, UNCALLABLE_PARAMETER,
      type_text(builder->reader, declared->parameters.items[declared->parameters.count - 1].type));
}

static void add_function(struct reader *reader, const struct declaration *declared,
                         bool is_overloaded) {
  CXCursor cursor = declared->cursor;
  struct api_function function = {.name = xstrdup(declared->name),
                                  .is_helper = declared->is_helper};
  const char *header = cursor_header(reader, cursor, &function.line);
  function.header = xstrdup(text_or(header, reader->request->headers.items[0]));
  function.is_inline = declared->is_helper || declared->kind == CALLEE_TEMPLATE ||
                       !clang_Cursor_isNull(clang_getCursorDefinition(cursor)) ||
                       !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) ||
                       clang_CXXMethod_isDefaulted(cursor);
  if (!declared->is_helper && declared->kind != CALLEE_TEMPLATE &&
      !clang_CXXMethod_isPureVirtual(cursor))
    function.symbol = xstrdup(reader_string(reader, clang_Cursor_getMangling(cursor)));
  function.text = xcalloc(1, sizeof *function.text);
  function.text->is_overloaded = is_overloaded;
  struct builder builder = {reader, declared, &function,
                            .value_for_container = value_for_container};
  if (!describe(&builder)) builder_roll_back(&builder, (struct checkpoint){0});

  uint64_t hash = hash_text(declared->name, signature_hash(reader, declared));
  VEC_EACH (slot, &function.slots)
    hash = hash_number(slot->slot.kind, hash);
  function.id = hash;
  VEC_PUSH(&reader->api->functions, function);
}

/* Of two with one id, the library's own comes first. */
static int by_id(const void *a, const void *b) {
  const struct api_function *first = a, *second = b;
  if (first->id != second->id) return first->id < second->id ? -1 : 1;
  return first->is_helper - second->is_helper;
}

void functions_describe(struct reader *reader) {
  /* Names are compared without their scopes, since a derived class may hide a base's method. */
  struct table signatures = {0}, overloaded = {0};
  VEC_EACH (declared, &reader->declarations) {
    uint64_t name = hash_text(declared->short_name, 0),
             signature = signature_hash(reader, declared);
    uint64_t *first = table_at(&signatures, name);
    if (*first && *first != signature) table_add(&overloaded, name);
    *first = signature;
  }
  VEC_EACH (declared, &reader->declarations)
    add_function(reader, declared, table_get(&overloaded, hash_text(declared->short_name, 0)));
  table_free(&signatures);
  table_free(&overloaded);

  struct api *api = reader->api;
  VEC_SORT(&api->functions, by_id);
  size_t kept = 0;
  VEC_EACH (function, &api->functions)
    if (kept && api->functions.items[kept - 1].id == function->id)
      api_function_free(function);
    else
      api->functions.items[kept++] = *function;
  api->functions.count = kept;
}
