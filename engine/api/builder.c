#include "engine/api/builder.h"

#include "engine/api/free_api.h"
#include "engine/api/names.h"
#include "engine/api/parts.h"

const char *builder_keep(struct builder *builder, const char *text) {
  strings_t *strings = &builder->function->text->strings;
  strings_add(strings, text);
  return strings->items[strings->count - 1];
}

struct call_value *builder_value(struct builder *builder, int value) {
  return &builder->function->text->values.items[value];
}

struct api_slot *builder_slot(struct builder *builder, int value) {
  return &builder->function->slots.items[builder_value(builder, value)->slot];
}

static int add_value(struct builder *builder, struct call_value value) {
  VEC_PUSH(&builder->function->text->values, value);
  return builder->function->text->values.count - 1;
}

static int push_slot(struct builder *builder, const char *name, const char *type,
                     struct slot slot) {
  slot.flags |= builder->extra_flags;
  VEC_PUSH(&builder->function->slots,
           (struct api_slot){slot,
                             xstrdup(name),
                             xstrdup(type),
                             {0},
                             builder->depth && slot.flags & SLOT_NULLABLE,
                             .location = builder->location});
  return builder->function->slots.count - 1;
}

int add_slot(struct builder *builder, const char *name, const char *type, struct slot slot) {
  return add_value(builder, (struct call_value){VALUE_SLOT, push_slot(builder, name, type, slot),
                                                .name = builder_keep(builder, name)});
}

int add_block(struct builder *builder, const char *name, const char *type, CXType element,
              struct slot slot) {
  bool is_void = type_kind(element) == CXType_Void;
  if (!slot.size) slot.size = is_void ? 1 : type_size(element);
  if (type_is_const(element)) slot.flags |= SLOT_CONST;
  if (type_is_signed(element)) slot.flags |= SLOT_SIGNED;
  if (type_is_floating(element)) slot.flags |= SLOT_FLOATING;
  int value = add_slot(builder, name, type, slot);
  if (slot.kind == SLOT_OUT)
    builder_slot(builder, value)->parts = parts_of(builder->reader, element);
  builder_value(builder, value)->type =
      is_void ? "unsigned char" : builder_keep(builder, type_plain_text(builder->reader, element));
  const char *alias = type_alias(builder->reader, element);
  if (word_in(alias, "size_t int64_t uint64_t int32_t uint32_t"))
    builder_value(builder, value)->alias = builder_keep(builder, alias);
  return value;
}

int add_length(struct builder *builder, const char *name, const char *type, int block) {
  builder->location = builder->length_location;
  return add_slot(builder, name, type,
                  (struct slot){SLOT_LENGTH, .of = builder_value(builder, block)->slot,
                                .size = sizeof(uint64_t)});
}

void add_choice(struct builder *builder, int value, int64_t number, const char *label) {
  struct api_slot *choice = builder_slot(builder, value);
  struct slot *slot = &choice->slot;
  for (size_t i = 0; i < slot->value_count; i++)
    if (slot->values[i] == number) return;
  if (slot->value_count == UINT16_MAX) return;
  int64_t *values = xrealloc((void *)slot->values, slot->value_count + 1, sizeof *values);
  values[slot->value_count++] = number;
  slot->values = values;
  strings_add(&choice->labels, label);
}

int add_form(struct builder *builder, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *form = xvformat(format, arguments);
  va_end(arguments);
  int value = add_value(
      builder, (struct call_value){VALUE_FORM, NO_SLOT, .form = builder_keep(builder, form)});
  free(form);
  return value;
}

int make_optional(struct builder *builder, int form, const char *name, const char *absent) {
  struct call_value *value = builder_value(builder, form);
  value->slot =
      push_slot(builder, name, "int", (struct slot){SLOT_PRESENCE, .flags = SLOT_NULLABLE});
  value->absent = builder_keep(builder, absent);
  return form;
}

int add_variable(struct builder *builder, const char *name, const char *type, const char *form) {
  return add_value(builder, (struct call_value){VALUE_VARIABLE, NO_SLOT,
                                                .form = form ? builder_keep(builder, form) : NULL,
                                                .name = builder_keep(builder, name),
                                                .type = builder_keep(builder, type)});
}

void add_assignment(struct builder *builder, int variable, const char *member, int value) {
  VEC_PUSH(&builder_value(builder, variable)->assignments,
           (struct assignment){builder_keep(builder, member), value, 0});
}

struct checkpoint builder_checkpoint(const struct builder *builder) {
  return (struct checkpoint){builder->function->slots.count, builder->function->text->values.count};
}

void builder_roll_back(struct builder *builder, struct checkpoint checkpoint) {
  struct api_function *function = builder->function;
  while (function->slots.count > checkpoint.slot_count)
    api_slot_free(&function->slots.items[--function->slots.count]);
  while (function->text->values.count > checkpoint.value_count) {
    struct call_value *last = builder_value(builder, --function->text->values.count);
    VEC_FREE(&last->assignments);
  }
  VEC_EACH (value, &function->text->values)
    while (value->assignments.count &&
           value->assignments.items[value->assignments.count - 1].value >=
               (int)checkpoint.value_count)
      value->assignments.count--;
}
