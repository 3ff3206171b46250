#include "engine/api/stubs.h"

#include "engine/api/names.h"
#include "support/hash.h"
#include "support/text.h"

/* A slot has one byte for its stub. Past the first limit, stubs that are alike share a feed. */
enum { MAX_NAMED_STUBS = 160, MAX_STUBS = UINT8_MAX + 1, NONE = -1 };

static const char null_body[] = "return 0;";

struct signature {
  struct reader *reader;
  const char *names; /* the parameter's and its typedef's */
  CXType result;
  const char *result_text;
  /* Numbers of parameters, or NONE. */
  int last_void_pointer, first_size, last_size, buffer, count_pointer;
  int count, void_pointer_count;
  bool buffer_is_const;
};

static bool is_size(CXType type) { return type_is_integer(type) && type_size(type) >= 4; }

static void find_roles(struct signature *signature, CXType function) {
  for (int i = 0; i < signature->count; i++) {
    CXType type = clang_getArgType(function, i), target = type_target(type);
    if (type_is_void_pointer(type)) {
      signature->last_void_pointer = i;
      signature->void_pointer_count++;
    }
    if (is_size(type)) {
      if (signature->first_size == NONE) signature->first_size = i;
      signature->last_size = i;
    }
    if (type_kind(type) != CXType_Pointer) continue;
    if (signature->buffer != NONE && is_size(target) && !type_is_const(target))
      signature->count_pointer = i;
    /* In (void *context, int event) there is no buffer. */
    CXType next = clang_getArgType(function, i + 1);
    bool is_buffer = type_is_byte(target) ||
                     (type_is_void_pointer(type) && (type_size(next) == sizeof(size_t) ||
                                                     name_has(signature->names, "read write")));
    if (is_buffer && is_size(next) && (signature->buffer == NONE || type_is_byte(target))) {
      signature->buffer = i;
      signature->buffer_is_const = type_is_const(target);
    }
  }
}

static const char *allocator_body(const struct signature *s) {
  if (type_kind(s->result) == CXType_Void && s->last_void_pointer != NONE &&
      name_has(s->names, "free zfree dealloc deallocate"))
    return reader_format(s->reader, "free((void *)a%d);", s->last_void_pointer);
  if (!type_is_void_pointer(s->result) || s->last_size == NONE) return NULL;
  bool says_new = name_has(s->names, "malloc calloc zalloc allocate");
  if (s->void_pointer_count > 1 ||
      (s->void_pointer_count && !says_new && !name_has(s->names, "alloc")))
    return reader_format(s->reader, "return realloc((void *)a%d, a%d);", s->last_void_pointer,
                         s->last_size);
  if (s->first_size != s->last_size && !name_has(s->names, "aligned memalign"))
    return reader_format(s->reader, "return calloc(a%d, a%d);", s->first_size, s->last_size);
  return reader_format(s->reader, "return malloc(a%d);", s->last_size);
}

static const char *number_body(const struct signature *s) {
  struct reader *reader = s->reader;
  if (type_kind(s->result) == CXType_Void) return "";
  if (type_is_number(s->result))
    return reader_format(reader, "%s number = 0; $1&number, sizeof number); return number;",
                         s->result_text);
  if (type_kind(s->result) == CXType_Bool)
    return "unsigned char byte = 0; $1&byte, 1); return byte & 1;";
  if (type_kind(s->result) == CXType_Pointer) return null_body;
  if (type_kind(s->result) == CXType_Enum) {
    const char *cases = "";
    unsigned count = 0;
    cursors_t children = cursor_children(type_cursor(s->result));
    VEC_EACH (child, &children)
      if (child->kind == CXCursor_EnumConstantDecl && count <= UINT8_MAX &&
          !name_has(cursor_name(reader, *child), "count max last num"))
        cases = reader_format(reader, "%s if (byte == %u) return %s;", cases, count++,
                              cursor_full_name(reader, *child));
    VEC_FREE(&children);
    if (!count) return NULL;
    return reader_format(reader, "unsigned char byte = 0; $1&byte, 1); byte %%= %u;%s abort();",
                         count, cases);
  }
  if (type_kind(s->result) != CXType_Record) return NULL;
  return reader->api->is_cxx
             ? reader_format(reader, "return %s();", s->result_text)
             : reader_format(reader, "static %s zero; return zero;", s->result_text);
}

static const char *stream_body(const struct signature *s) {
  if (s->buffer == NONE) return NULL;
  struct reader *reader = s->reader;
  int size = s->buffer + 1;
  if (s->buffer_is_const || name_has(s->names, "write writer output dump sink put send emit")) {
    if (!type_is_integer(s->result) || type_size(s->result) != sizeof(size_t)) return NULL;
    return reader_format(reader,
                         "unsigned char less = 0; $1&less, 1); return less < a%d ? a%d - less : 0;",
                         size, size);
  }
  const char *fill = reader_format(reader, "$1a%d, a%d > 0 ? a%d : 0)", s->buffer, size, size);
  if (s->count_pointer == NONE && type_is_integer(s->result))
    return reader_format(reader, "return %s;", fill);
  if (s->count_pointer == NONE) return NULL;
  fill = reader_format(reader, "*a%d = %s;", s->count_pointer, fill);
  if (type_kind(s->result) == CXType_Void) return fill;
  if (!type_is_integer(s->result) && type_kind(s->result) != CXType_Bool) return NULL;
  /* Either 0 or 1 may mean success, and the end of the input is to be a success too. */
  return reader_format(reader, "static unsigned char status; $1&status, 1); %s return status & 1;",
                       fill);
}

/* `names` are all that the function goes by. Null if we can make no result of its type. `fed`
 * gets the size and sign of what the stub takes from its feed at a time. */
static const char *body_for(struct reader *reader, const char *names, CXType function,
                            struct slot *fed) {
  CXType result = clang_getResultType(function);
  struct signature signature = {reader, names, result, type_plain_text(reader, result),
                                .count = clang_getNumArgTypes(function)};
  signature.last_void_pointer = signature.first_size = signature.last_size = NONE;
  signature.buffer = signature.count_pointer = NONE;
  find_roles(&signature, function);
  const char *body = allocator_body(&signature);
  if (!body) body = stream_body(&signature);
  fed->size = !body && type_is_number(result) ? type_size(result) : 1;
  if (!body && type_is_signed(result)) fed->flags |= SLOT_SIGNED;
  if (!body && type_is_floating(result)) fed->flags |= SLOT_FLOATING;
  return body ? body : number_body(&signature);
}

static void define(struct reader *reader, struct bytes *text, const char *name, CXType function,
                   const char *qualifier, const char *body) {
  append_declaration(text, type_text(reader, clang_getResultType(function)), name);
  bytes_printf(text, "(");
  int count = clang_getNumArgTypes(function);
  for (int i = 0; i < count; i++) {
    if (i) bytes_printf(text, ", ");
    append_declaration(text, type_text(reader, clang_getArgType(function, i)),
                       reader_format(reader, "a%d", i));
  }
  const char *rest = clang_isFunctionTypeVariadic(function) ? ", ..." : "";
  bool never_throws =
      clang_getExceptionSpecificationType(function) > CXCursor_ExceptionSpecificationKind_None;
  bytes_printf(text, "%s)%s%s { %s%s}", count ? rest : "void", qualifier,
               never_throws ? " throw()" : "", body, *body ? " " : "");
}

/* Takes the definition. */
static int stub_number(struct api *api, const char *name, char *definition) {
  VEC_EACH (stub, &api->stubs)
    if (!strcmp(stub->definition, definition) &&
        (!strcmp(stub->name, name) || api->stubs.count >= MAX_NAMED_STUBS)) {
      free(definition);
      return stub - api->stubs.items;
    }
  if (api->stubs.count == MAX_STUBS) {
    free(definition);
    return NONE;
  }
  VEC_PUSH(&api->stubs, (struct api_stub){xstrdup(name), definition, strstr(definition, "$1")});
  return api->stubs.count - 1;
}

/* Takes the definition. The library need not expect a null from a callback, so a stub that returns
 * one is unusual. */
static int value_for_stub(struct builder *builder, const char *name, const char *type,
                          char *definition, struct slot slot) {
  if (strstr(definition, null_body)) slot.flags = SLOT_UNUSUAL;
  int number = stub_number(builder->reader->api, text_or(name, "callback"), definition);
  if (number == NONE) return NO_VALUE;
  slot.of = number;
  int value = add_slot(builder, name, type, slot);
  builder_value(builder, value)->kind = VALUE_STUB;
  return value;
}

int value_for_callback(struct builder *builder, const char *name, CXType type, CXType function) {
  struct reader *reader = builder->reader;
  const char *alias = text_or(type_alias(reader, type), type_alias(reader, function));
  const char *pointer =
      type_kind(type) == CXType_Pointer
          ? type_plain_text(reader, type)
          : reader_format(reader, "__typeof__(%s) *", type_text(reader, function));
  function = type_unwrapped(function);
  struct slot slot = {SLOT_CALLBACK, .flags = type_is_reference(type) ? 0 : SLOT_NULLABLE};
  const char *body = body_for(reader, reader_format(reader, "%s %s", name, alias), function, &slot);
  if (!body) return NO_VALUE;
  struct bytes text = {0};
  bytes_printf(&text, "static ");
  define(reader, &text, "$0", function, "", body);
  return value_for_stub(builder, name, pointer, (char *)text.data, slot);
}

/* `done` has the methods that a derived class has declared already. */
static void override_methods(struct reader *reader, struct bytes *text, CXType type,
                             struct table *done) {
  cursors_t members = type_members(type);
  VEC_EACH (member, &members) {
    if (member->kind != CXCursor_CXXMethod || !clang_CXXMethod_isVirtual(*member)) continue;
    CXType function = clang_getCursorType(*member);
    const char *name = cursor_name(reader, *member);
    const char *body = body_for(reader, name, function, &(struct slot){0});
    if (!table_add(done, hash_text(type_text(reader, function), hash_text(name, 0)))) continue;
    /* The class's own method is better than one that does nothing. */
    if (!body || (!clang_CXXMethod_isPureVirtual(*member) && !strstr(body, "$1"))) continue;
    define(reader, text, name, function, clang_CXXMethod_isConst(*member) ? " const" : "", body);
    bytes_printf(text, " ");
  }
  VEC_EACH (member, &members)
    if (member->kind == CXCursor_CXXBaseSpecifier)
      override_methods(reader, text, clang_getCursorType(*member), done);
  VEC_FREE(&members);
}

int value_for_mock(struct builder *builder, CXType interface) {
  struct reader *reader = builder->reader;
  const char *type = type_plain_text(reader, interface);
  struct table done = {0};
  struct bytes text = {0};
  bytes_printf(&text, "struct $0 : %s { ", type);
  override_methods(reader, &text, interface, &done);
  bytes_printf(&text, "};");
  table_free(&done);
  return value_for_stub(builder, cursor_name(reader, type_cursor(interface)), type,
                        (char *)text.data, (struct slot){.kind = SLOT_CALLBACK});
}
