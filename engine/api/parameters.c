#include "engine/api/parameters.h"

#include "engine/api/names.h"
#include "engine/api/pairs.h"
#include "engine/api/stubs.h"

#include <string.h>

enum {
  MAX_DEPTH = 3,        /* of structs and containers within each other */
  MAX_FIELD_SLOTS = 52, /* later fields stay zero, to leave slots for the other parameters */
  MAX_FIELD_ARRAY = 4,  /* so many elements of an array in a struct are set */
  MADE_ELEMENTS = 2,    /* in an array of structs or objects */
};

static const char output_words[] = "out output dst dest destination result results ret to";
static const char buffer_words[] = "buf buffer array data bytes block vec vector matrix list table";

static const char *text_of(struct builder *builder, CXType type) {
  return type_plain_text(builder->reader, type);
}

static const char *pointer_to(struct builder *builder, CXType target) {
  const char *text = type_text(builder->reader, target);
  if (strpbrk(text, "([")) return reader_format(builder->reader, "__typeof__(%s) *", text);
  return reader_format(builder->reader, text[strlen(text) - 1] == '*' ? "%s*" : "%s *", text);
}

bool names_a_file(const struct builder *builder, const char *name) {
  const char *function = builder->declared->short_name;
  if (name_ends_in(name, "filename fname file filepath pathname infile outfile")) return true;
  if (name_has(name, "file") && name_ends_in(name, "name path")) return true;
  /* The path in lookup(config, path) is no file's. */
  if (name_ends_in(name, "path")) return name_has(function, "file open load save read write dump");
  return name_has_only(name, "name") && name_ends_in(function, "file");
}

/* A last enumerator such as COLOUR_COUNT is a bound, and no colour. */
static int value_for_enum(struct builder *builder, const char *name, CXType type) {
  CXCursor declaration = type_cursor(type);
  uint16_t flags = type_is_signed(clang_getEnumDeclIntegerType(declaration)) ? SLOT_SIGNED : 0;
  if (type_size(type) <= 0) return NO_VALUE;
  int value = add_slot(builder, name, text_of(builder, type),
                       (struct slot){SLOT_CHOICE, .flags = flags, .size = type_size(type)});
  cursors_t children = cursor_children(declaration);
  VEC_EACH (child, &children) {
    if (child->kind != CXCursor_EnumConstantDecl) continue;
    const char *own = cursor_name(builder->reader, *child);
    bool is_last = child == &children.items[children.count - 1] && children.count > 1;
    if (is_last && (name_has(own, "count max last num total sentinel n nb force") ||
                    name_ends_in(own, "size limit")))
      continue;
    add_choice(builder, value,
               flags ? clang_getEnumConstantDeclValue(*child)
                     : (int64_t)clang_getEnumConstantDeclUnsignedValue(*child),
               cursor_full_name(builder->reader, *child));
  }
  VEC_FREE(&children);
  struct slot *slot = &builder_slot(builder, value)->slot;
  if (slot->value_count) return value;
  slot->kind = SLOT_NUMBER; /* as for std::byte */
  return add_form(builder, "%s($%d)", text_of(builder, type), value);
}

static int value_for_scalar(struct builder *builder, const char *name, CXType type) {
  /* Another system has another type behind these names, and an overload must be found there too. */
  const char *alias = type_alias(builder->reader, type);
  const char *text = word_in(alias, "int64_t uint64_t size_t") ? alias : text_of(builder, type);
  struct slot slot = {SLOT_NUMBER, .size = type_size(type)};
  if (type_is_signed(type)) slot.flags = SLOT_SIGNED;
  if (type_is_floating(type)) slot.flags = SLOT_FLOATING;
  if (slot.size > sizeof(uint64_t)) {
    slot.size = sizeof(uint64_t);
    builder->location = (struct location){0};
    int narrow = add_slot(builder, name, type_is_floating(type) ? "double" : "long", slot);
    return add_form(builder, "(%s)$%d", text, narrow);
  }
  if (type_kind(type) == CXType_Int && name_says_descriptor(name, builder->declared->short_name))
    return add_slot(builder, name, text, (struct slot){SLOT_DESCRIPTOR, .size = slot.size});
  bool is_bool = type_kind(type) == CXType_Bool;
  if (!is_bool && !name_has(type_alias(builder->reader, type), "bool boolean"))
    return add_slot(builder, name, text, slot);
  slot.kind = SLOT_CHOICE;
  int value = add_slot(builder, name, text, slot);
  bool has_words = is_bool && builder->reader->api->is_cxx;
  add_choice(builder, value, 0, has_words ? "false" : "0");
  add_choice(builder, value, 1, has_words ? "true" : "1");
  return value;
}

static void fill_member(struct builder *builder, int variable, const char *member, const char *name,
                        CXType type);

/* Structs and arrays in a struct are filled in place. */
static bool is_filled_in_place(struct builder *builder, CXType type) {
  struct record *record = record_of(builder->reader, type);
  return type_kind(type) == CXType_ConstantArray || (record && !record_is_state(record));
}

static struct location location_of_field(struct location record, CXCursor field) {
  long long bits = clang_Cursor_getOffsetOfField(field);
  struct location location = location_plus(record, bits < 0 ? bits : bits / 8);
  int width = clang_getFieldDeclBitWidth(field);
  if (width > 0 && width < 64) location.shift = bits % 8, location.bits = width;
  return location;
}

static void fill_fields(struct builder *builder, int variable, const char *member, CXType type) {
  struct reader *reader = builder->reader;
  uint16_t outer_flags = builder->extra_flags;
  if (record_of(reader, type)->is_written) builder->extra_flags |= SLOT_UNUSUAL;
  builder->depth++;
  items_t plain = {0}, nested = {0};
  VEC(struct location) plain_at = {0}, nested_at = {0};
  cursors_t fields = type_fields(type);
  if (type_cursor(type).kind == CXCursor_UnionDecl && fields.count) fields.count = 1;
  VEC_EACH (field, &fields) {
    struct item item = {cursor_name(reader, *field), .type = clang_getCursorType(*field)};
    if (strchr(item.name, '(')) item.name = ""; /* how libclang names an anonymous member */
    if (type_is_const(item.type) || type_kind(item.type) == CXType_IncompleteArray ||
        type_is_reference(item.type) || name_has(item.name, "reserved private internal padding"))
      continue;
    bool is_nested = is_filled_in_place(builder, item.type);
    if (!is_nested && !*item.name) continue;
    VEC_PUSH(is_nested ? &nested : &plain, item);
    VEC_PUSH(is_nested ? &nested_at : &plain_at, location_of_field(builder->location, *field));
  }
  int *values = values_for_items(builder, &plain, plain_at.items);
  for (size_t i = 0; i < plain.count; i++)
    if (values[i] != NO_VALUE)
      add_assignment(builder, variable, reader_format(reader, "%s.%s", member, plain.items[i].name),
                     values[i]);
  VEC_EACH (item, &nested) {
    builder->location = nested_at.items[item - nested.items];
    fill_member(builder, variable,
                reader_format(reader, "%s%s%s", member, *item->name ? "." : "", item->name),
                item->name, item->type);
  }
  free(values);
  VEC_FREE(&plain_at);
  VEC_FREE(&nested_at);
  VEC_FREE(&fields);
  VEC_FREE(&plain);
  VEC_FREE(&nested);
  builder->depth--;
  builder->extra_flags = outer_flags;
}

static void fill_member(struct builder *builder, int variable, const char *member, const char *name,
                        CXType type) {
  if (builder->function->slots.count >= MAX_FIELD_SLOTS) return;
  long long count = clang_getArraySize(clang_getCanonicalType(type));
  struct location start = builder->location;
  builder->length_location = (struct location){0};
  if (!is_filled_in_place(builder, type)) {
    int value = value_for(builder, name, type);
    if (value != NO_VALUE) add_assignment(builder, variable, member, value);
  } else if (type_kind(type) == CXType_Record) {
    fill_fields(builder, variable, member, type);
  } else if (count > 1 && type_is_char(type_target(type))) {
    builder->location = location_address(start);
    add_assignment(builder, variable, member,
                   add_block(builder, name, "const char *", type_target(type),
                             (struct slot){SLOT_TEXT, .flags = SLOT_CONST}));
    struct call_value *filled = builder_value(builder, variable);
    filled->assignments.items[filled->assignments.count - 1].text_room = count - 1;
  } else {
    for (long long i = 0; i < count && i < MAX_FIELD_ARRAY; i++) {
      builder->location = location_plus(start, i * type_size(type_target(type)));
      fill_member(builder, variable, reader_format(builder->reader, "%s[%lld]", member, i), name,
                  type_target(type));
    }
  }
}

static int value_for_options(struct builder *builder, const char *name, CXType type) {
  if (builder->depth >= MAX_DEPTH) return NO_VALUE;
  int variable = add_variable(builder, name, text_of(builder, type), NULL);
  fill_fields(builder, variable, "", type);
  struct call_value *options = builder_value(builder, variable);
  cursors_t fields = type_fields(type);
  options->is_listable = fields.count == options->assignments.count;
  VEC_EACH (field, &fields) {
    CXType own = clang_getCursorType(*field);
    options->is_listable &=
        type_is_number(own) || type_kind(own) == CXType_Bool || type_kind(own) == CXType_Enum;
  }
  VEC_FREE(&fields);
  return variable;
}

int value_for_object(struct builder *builder, const char *name, struct record *record,
                     CXType target, uint16_t flags) {
  struct slot slot = {SLOT_OBJECT, .flags = flags, .type = record_number(builder->reader, record)};
  if (type_is_const(target))
    slot.flags = (flags & ~SLOT_MAY_BE_FRESH & ~SLOT_INITIALISES) | SLOT_CONST;
  if (record->is_guessed_handle) slot.flags = (slot.flags & ~SLOT_NULLABLE) | SLOT_UNUSUAL;
  if (slot.flags & SLOT_MAY_BE_FRESH) slot.size = type_size(target);
  int value = add_slot(builder, name, pointer_to(builder, target), slot);
  builder_value(builder, value)->type = builder_keep(builder, text_of(builder, target));
  return value;
}

int value_for_count(struct builder *builder, const char *name, const char *type, unsigned most) {
  int count = add_slot(builder, name, "unsigned char", (struct slot){SLOT_CHOICE, .size = 1});
  for (unsigned i = 0; i <= most; i++)
    add_choice(builder, count, i, reader_format(builder->reader, "%u", i));
  return builder->reader->api->is_cxx ? add_form(builder, "(%s)$%d", type, count) : count;
}

static bool is_text_pointer(CXType type) {
  return type_kind(type) == CXType_Pointer && type_is_char(type_target(type));
}

struct elements values_for_elements(struct builder *builder, const char *name, CXType element,
                                    const char *count_type) {
  struct reader *reader = builder->reader;
  int first;
  if (type_is_number(element) || type_kind(element) == CXType_Void) {
    first = add_block(builder, name, pointer_to(builder, element), element,
                      (struct slot){.kind = SLOT_ARRAY});
  } else if (is_text_pointer(element)) {
    first = add_block(builder, name, pointer_to(builder, element), element,
                      (struct slot){.kind = SLOT_TEXTS});
  } else {
    if (builder->depth >= MAX_DEPTH || type_size(element) <= 0)
      return (struct elements){NO_VALUE, NO_VALUE};
    first = add_variable(builder, name, text_of(builder, element), NULL);
    builder_value(builder, first)->count = MADE_ELEMENTS;
    builder->depth++;
    struct location start = location_behind(builder->location), length = builder->length_location;
    for (unsigned i = 0; i < MADE_ELEMENTS; i++) {
      builder->location = location_plus(start, i * type_size(element));
      fill_member(builder, first, reader_format(reader, "[%u]", i), name, element);
    }
    builder->location = length;
    builder->depth--;
    const char *count_name = reader_format(reader, "%s_count", name);
    bool is_filled = builder_value(builder, first)->assignments.count;
    return (struct elements){
        first, value_for_count(builder, count_name, count_type, is_filled ? MADE_ELEMENTS : 0)};
  }
  return (struct elements){
      first, add_length(builder, reader_format(reader, "%s_size", name), count_type, first)};
}

/* A writable block with a length is taken for an input if there is doubt, since the call can write
 * to that as well. */
static bool is_output_block(const struct builder *builder, const struct item *item) {
  CXType element = type_target(item->type);
  if (type_is_const(element) || !(type_is_number(element) || type_kind(element) == CXType_Void))
    return false;
  return name_has(item->name, output_words) ||
         (name_has(item->name, "buf buffer") && !builder->depth &&
          !name_has(builder->declared->short_name, "parse load decode scan feed from input write"));
}

/* The kind of a block that has a bound, or SLOT_ARRAY for whatever values_for_elements makes. */
static enum slot_kind kind_for_bounded(const struct builder *builder, const struct item *pointer,
                                       enum bound bound, const struct item *partner) {
  CXType element = type_target(pointer->type);
  bool is_const = type_is_const(element);
  if (bound == BOUND_LENGTH_POINTER && is_const)
    return type_is_char(element) ? SLOT_TEXT : SLOT_ARRAY;
  /* `size_t *length` may only report how much was written, while `size_t *size` gives the room. */
  if (bound == BOUND_LENGTH_POINTER)
    return name_has(partner->name, "size cap capacity avail max") ? SLOT_BUFFER : SLOT_UNSIZED;
  if (is_output_block(builder, pointer)) return SLOT_BUFFER;
  /* Code that works on a text in place often puts a terminator at its end. */
  return bound == BOUND_END && type_is_char(element) && !is_const ? SLOT_TEXT : SLOT_ARRAY;
}

static int value_for_length_pointer(struct builder *builder, const struct item *item, int block) {
  CXType length = type_target(item->type);
  builder->location = location_behind(builder->length_location);
  int value = add_block(builder, item->name, pointer_to(builder, length), length,
                        (struct slot){SLOT_OUT, .of = builder_value(builder, block)->slot,
                                      .flags = SLOT_HOLDS_LENGTH});
  return type_is_reference(item->type) ? add_form(builder, "*$%d", value) : value;
}

static void values_for_pair(struct builder *builder, const struct item *pointer, enum bound bound,
                            const struct item *partner, int *value, int *partner_value) {
  CXType element = type_target(pointer->type);
  bool is_number = bound == BOUND_LENGTH || bound == BOUND_PRODUCT;
  const char *count_type = is_number ? text_of(builder, partner->type) : "size_t";
  enum slot_kind kind = kind_for_bounded(builder, pointer, bound, partner);
  struct elements elements;
  if (kind != SLOT_ARRAY || bound == BOUND_LENGTH_POINTER) {
    elements.first = add_block(builder, pointer->name, pointer_to(builder, element), element,
                               (struct slot){.kind = kind});
    elements.count = bound == BOUND_LENGTH_POINTER
                         ? value_for_length_pointer(builder, partner, elements.first)
                         : add_length(builder, partner->name, count_type, elements.first);
  } else {
    elements = values_for_elements(builder, pointer->name, element, count_type);
  }
  *value = elements.first, *partner_value = elements.count;
  if (elements.first == NO_VALUE) return;
  if (builder_value(builder, elements.first)->kind == VALUE_SLOT) {
    builder_slot(builder, elements.first)->slot.flags |= SLOT_NULLABLE;
    if (is_number) {
      struct slot *length = &builder_slot(builder, elements.count)->slot;
      length->size = type_size(partner->type);
      if (type_is_signed(partner->type)) length->flags |= SLOT_SIGNED;
    }
  }
  if (bound == BOUND_END)
    *partner_value = add_form(builder, "$%d + $%d", elements.first, elements.count);
  if (bound == BOUND_PRODUCT)
    partner_value[1] =
        value_for_count(builder, partner[1].name, text_of(builder, partner[1].type), 1);
}

/* No kind of slot has both data and a fixed size, so the data is copied to a block of that size. */
static int value_for_fixed_array(struct builder *builder, const char *name, CXType type) {
  CXType element = type_target(type);
  const char *pointer = reader_format(builder->reader, "%s *", text_of(builder, element));
  int block = add_block(builder, name, pointer, clang_getUnqualifiedType(element),
                        (struct slot){SLOT_OUT, .size = type_size(type)});
  builder_value(builder, block)->count = type_size(type) / type_size(element);
  if (name_has(name, output_words)) return block;
  int data = add_slot(builder, name, "const char *", (struct slot){SLOT_ARRAY, .size = 1});
  builder_value(builder, data)->is_copied = true;
  int size = add_length(builder, "size", "size_t", data);
  /* The last byte stays zero, in case the array is meant to hold a text. */
  long long room = type_size(type) - type_is_char(element);
  return add_form(builder, "(%s%s)memcpy($%d, $%d, $%d < %lld ? $%d : %lld)",
                  type_is_const(type) ? "const " : "", pointer, block, data, size, room, size,
                  room);
}

static enum slot_kind kind_for_bytes(struct builder *builder, const char *name, CXType element) {
  bool is_input = type_is_const(element) || (builder->depth && !name_has(name, output_words) &&
                                             !name_has(name, buffer_words));
  if (type_is_char(element) && names_a_file(builder, name)) return SLOT_PATH;
  if (!is_input) return SLOT_UNSIZED;
  if (type_is_char(element)) return SLOT_TEXT;
  bool is_binary = name_has(type_alias(builder->reader, element), "uint int u byte") ||
                   name_has(name, "key iv nonce digest hash bytes block data buf buffer in input "
                                  "src pixels header p");
  return is_binary ? SLOT_UNSIZED : SLOT_TEXT;
}

/* Whether a pointer to a number, with no length, may lead to more than one. */
static bool may_be_many(const struct builder *builder, const char *name, CXType element) {
  if (type_is_const(element) || name_has(name, buffer_words)) return true;
  if (name_is_plural(name)) return true;
  VEC_EACH (other, &builder->declared->parameters) {
    CXType target = type_target(other->type);
    if (type_is_pointer(other->type) && type_is_const(target) && type_is_number(target) &&
        !type_is_byte(target))
      return true;
  }
  return false;
}

static int value_for_pointer_to_pointer(struct builder *builder, const char *name, CXType target,
                                        struct slot out, uint16_t lifetime) {
  const char *type = pointer_to(builder, target);
  if (is_text_pointer(target) &&
      (type_is_const(target) || name_has(name, "argv args envp atts attrs names strings list")))
    return add_block(builder, name, type, target, (struct slot){SLOT_TEXTS, .flags = out.flags});
  struct record *record = object_behind(builder->reader, target, name);
  bool is_cursor = type_is_byte(type_target(target)) && type_is_const(type_target(target)) &&
                   name_has_only(name, "cursor pos position p pp ptr input in src source");
  if (is_cursor || (lifetime & SLOT_RELEASES) || type_is_const(target)) {
    builder->location = location_behind(builder->location);
    int inner = record ? value_for_object(builder, name, record, type_target(target), lifetime)
                       : value_for(builder, name, target);
    if (inner == NO_VALUE) return NO_VALUE;
    return add_form(builder, "&$%d",
                    add_variable(builder, name, text_of(builder, target),
                                 reader_format(builder->reader, "$%d", inner)));
  }
  if (record) out.type = record_number(builder->reader, record);
  return add_block(builder, name, type, target, out);
}

/* For a pointer, or for the address of what a reference is bound to. */
static int value_for_address(struct builder *builder, const char *name, CXType type,
                             uint16_t lifetime) {
  struct reader *reader = builder->reader;
  CXType target = type_target(type);
  bool is_pointer = type_is_pointer(type);
  struct slot slot = {SLOT_OUT, .flags = is_pointer ? SLOT_NULLABLE : 0};
  struct record *object = object_behind(reader, type, name);
  if (object) return value_for_object(builder, name, object, target, slot.flags | lifetime);
  if (type_is_function(target)) return value_for_callback(builder, name, type, target);
  if (type_is_file(reader, target)) {
    slot.kind = SLOT_STREAM;
    return add_slot(builder, name, "FILE *", slot);
  }
  if (type_kind(target) == CXType_Pointer)
    return value_for_pointer_to_pointer(builder, name, target, slot, lifetime);
  if (record_of(reader, target)) {
    if (!strcmp(cursor_name(reader, type_cursor(target)), "__va_list_tag")) return NO_VALUE;
    bool is_output = name_has(name, output_words) || name_has(name, "error err stats") ||
                     (!builder->depth && name_has(builder->declared->short_name, "get") &&
                      name_has(name, "status info"));
    if (type_is_const(target) || !is_output || (reader->api->is_cxx && !clang_isPODType(target))) {
      struct location pointer = builder->location;
      builder->location = location_behind(pointer);
      int options = value_for_options(builder, name, target);
      builder->location = pointer;
      if (options == NO_VALUE) return NO_VALUE;
      int address = add_form(builder, "&$%d", options);
      return is_pointer
                 ? make_optional(builder, address, name,
                                 reader->api->is_cxx ? reader_format(reader, "(%s)NULL",
                                                                     pointer_to(builder, target))
                                                     : "NULL")
                 : address;
    }
  } else if (type_kind(target) == CXType_Record) {
    builder->location = location_behind(builder->location);
    int kept = builder->value_for_container(builder, name, target, true);
    return kept == NO_VALUE ? NO_VALUE : add_form(builder, "&$%d", kept);
  } else if (type_kind(target) == CXType_Void) {
    bool is_data =
        type_is_const(target) || name_has(name, output_words) || name_has(name, "buf buffer bytes");
    slot.kind = is_data && !name_has(name, "user ctx context") ? SLOT_UNSIZED : SLOT_OPAQUE;
  } else if (type_kind(type) == CXType_ConstantArray && type_is_number(target) &&
             type_size(type) > 0 && type_size(type) <= SEQUENCE_UNSIZED_BYTES) {
    return value_for_fixed_array(builder, name, type);
  } else if (is_pointer && type_is_byte(target)) {
    slot.kind = kind_for_bytes(builder, name, target);
  } else if (is_pointer && type_is_number(target) &&
             (type_kind(type) != CXType_Pointer || may_be_many(builder, name, target))) {
    slot.kind = SLOT_UNSIZED;
  } else if (type_size(target) <= 0 || type_is_pointer(target)) {
    return NO_VALUE;
  }
  return add_block(builder, name, pointer_to(builder, target), target, slot);
}

static int value_for_reference(struct builder *builder, const char *name, CXType type,
                               uint16_t lifetime) {
  CXType target = type_target(type);
  bool is_moved = type_kind(type) == CXType_RValueReference;
  struct record *object = object_behind(builder->reader, type, name);
  if (object && is_moved) /* what is left of it is deleted at once */
    return add_form(builder, "std::move(*std::unique_ptr<%s>($%d))", text_of(builder, target),
                    value_for_object(builder, name, object, target, SLOT_MOVES));
  if (type_kind(target) == CXType_ConstantArray) return NO_VALUE;
  int value;
  if (type_kind(target) != CXType_Record && !type_is_function(target) &&
      (is_moved || type_is_const(target))) {
    /* The library may keep the reference, so it is not bound to a temporary. */
    builder->location = location_behind(builder->location);
    if ((value = value_for(builder, name, target)) == NO_VALUE) return NO_VALUE;
    value = add_variable(builder, name, text_of(builder, target),
                         reader_format(builder->reader, "$%d", value));
  } else {
    if ((value = value_for_address(builder, name, type, lifetime)) == NO_VALUE) return NO_VALUE;
    value = add_form(builder, "*$%d", value);
  }
  if (is_moved) return add_form(builder, "std::move($%d)", value);
  if (object || !type_is_const(target) || !builder->function->text->is_overloaded) return value;
  return add_form(builder, "static_cast<%s>($%d)", type_text(builder->reader, type), value);
}

static int value_for_any(struct builder *builder, const char *name, CXType type,
                         uint16_t lifetime) {
  if (type_is_pointer(type)) return value_for_address(builder, name, type, lifetime);
  if (type_is_reference(type)) return value_for_reference(builder, name, type, lifetime);
  if (type_is_function(type)) return value_for_callback(builder, name, type, type);
  if (type_kind(type) == CXType_Enum) return value_for_enum(builder, name, type);
  if (type_kind(type) == CXType_Bool || type_is_integer(type) || type_is_floating(type))
    return value_for_scalar(builder, name, type);
  if (type_kind(type) == CXType_NullPtr) return add_form(builder, "nullptr");
  if (type_kind(type) != CXType_Record) return NO_VALUE;
  struct record *record = record_of(builder->reader, type);
  if (!record) return builder->value_for_container(builder, name, type, false);
  if (!record_is_state(record)) return value_for_options(builder, name, type);
  if (type_size(type) < 0) return NO_VALUE;
  builder->location = location_address(builder->location);
  return add_form(builder, "*$%d",
                  value_for_object(builder, name, record, type, lifetime | SLOT_CONST));
}

int value_for(struct builder *builder, const char *name, CXType type) {
  struct checkpoint start = builder_checkpoint(builder);
  int value = value_for_any(builder, name, type, 0);
  if (value == NO_VALUE) builder_roll_back(builder, start);
  return value;
}

static void note_default(struct builder *builder, const struct item *item, int value) {
  if (!item->defaults_to_number || value == NO_VALUE ||
      builder_value(builder, value)->kind != VALUE_SLOT)
    return;
  builder_slot(builder, value)->has_default = true;
  builder_slot(builder, value)->default_number = item->default_number;
}

int *values_for_items(struct builder *builder, const items_t *items,
                      const struct location *locations) {
  struct pairing *pairings = pair_items(builder->reader, builder->declared->short_name, items);
  int *values = xcalloc(items->count + 1, sizeof *values);
  for (size_t i = 0; i < items->count; i++)
    values[i] = NO_VALUE;
  for (size_t i = 0; i < items->count; i++) {
    const struct item *item = &items->items[i];
    if (builder->depth && builder->function->slots.count >= MAX_FIELD_SLOTS) break;
    if (pairings[i].is_partner) continue;
    struct checkpoint start = builder_checkpoint(builder);
    size_t partner = pairings[i].partner;
    bool has_length = pairings[i].bound && pairings[i].bound != BOUND_PRODUCT;
    builder->location = locations[i];
    builder->length_location = has_length ? locations[partner] : (struct location){0};
    if (pairings[i].bound)
      values_for_pair(builder, item, pairings[i].bound, &items->items[partner], &values[i],
                      &values[partner]);
    else
      values[i] =
          value_for_any(builder, item->name, item->type,
                        builder->depth ? 0 : lifetime_flags(builder->reader, builder->declared, i));
    if (values[i] == NO_VALUE) {
      builder_roll_back(builder, start);
    } else if (item->defaults_to_null && builder_value(builder, values[i])->slot != NO_SLOT) {
      builder_slot(builder, values[i])->is_optional = true;
      builder_slot(builder, values[i])->slot.flags |= SLOT_DEFAULTS_TO_NULL;
    } else {
      note_default(builder, item, values[i]);
    }
    if (pairings[i].bound && values[i] != NO_VALUE)
      note_default(builder, &items->items[partner], values[partner]);
  }
  free(pairings);
  return values;
}
