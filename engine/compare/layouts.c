#include "engine/compare/layouts.h"

#include "engine/api/names.h"
#include "engine/debuginfo/abi_x86_64.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/tuning.h"

#include <sys/param.h>

/* The debug information has only the names of most of the standard library's classes. */
static const struct element {
  const char *name;
  struct observable observable;
} elements[] = {
    {"std::__cxx11::basic_string<char,", {OBSERVE_STRING, .size = 32}},
    {"bool", {OBSERVE_INTEGER, .size = 1}},
    {"char", {OBSERVE_INTEGER, .size = 1, .is_signed = true}},
    {"short", {OBSERVE_INTEGER, .size = 2, .is_signed = true}},
    {"int", {OBSERVE_INTEGER, .size = 4, .is_signed = true}},
    {"long", {OBSERVE_INTEGER, .size = 8, .is_signed = true}},
    {"long long", {OBSERVE_INTEGER, .size = 8, .is_signed = true}},
    {"unsigned char", {OBSERVE_INTEGER, .size = 1}},
    {"unsigned short", {OBSERVE_INTEGER, .size = 2}},
    {"unsigned int", {OBSERVE_INTEGER, .size = 4}},
    {"unsigned long", {OBSERVE_INTEGER, .size = 8}},
    {"unsigned long long", {OBSERVE_INTEGER, .size = 8}},
    {"float", {OBSERVE_FLOATING, .size = 4}},
    {"double", {OBSERVE_FLOATING, .size = 8}},
};

/* A value on the way from a result or a parameter to its observables. */
struct part {
  struct function_layout *layout;
  const struct visible *visible;
  struct observable at; /* its role and its place */
  uint64_t key;
  size_t parameter;
  const char *name, *selector; /* the second goes between the name and a field's */
  bool has_all_fields;         /* and not only those that tests name */
  unsigned depth;
};

static void add(const struct part *part, struct observable what, const struct type *type) {
  struct observable at = part->at;
  at.kind = what.kind, at.size = what.size, at.is_signed = what.is_signed;
  at.count = what.count, at.flag_offset = what.flag_offset;
  uint64_t shape = what.kind == OBSERVE_ARRAY || what.kind == OBSERVE_VECTOR ? what.size : 0;
  if (part->layout->observables.count < OBSERVABLES_PER_FUNCTION)
    VEC_PUSH(&part->layout->observables,
             (struct named_observable){at, hash_number(shape << 8 | what.kind, part->key + at.role),
                                       part->parameter, xstrdup(part->name), type});
}

static const struct observable *element_named(const char *text) {
  for (const struct element *each = elements; text && each < elements + COUNT_OF(elements);
       each++) {
    const char *rest = text_after(text, each->name);
    if (rest && (each == elements || *rest == ',' || *rest == '>')) return &each->observable;
  }
  return NULL;
}

static void add_standard_class(const struct part *part, const char *name) {
  const struct observable *held = element_named(text_after(name, "std::optional<"));
  const struct observable *listed = element_named(text_after(name, "std::vector<"));
  if (held) {
    struct observable optional = *held;
    optional.flag_offset = held->size;
    add(part, optional, NULL);
  } else if (listed && !text_after(name, "std::vector<bool")) {
    struct observable vector = *listed;
    vector.kind = listed->kind == OBSERVE_STRING ? OBSERVE_STRINGS : OBSERVE_VECTOR;
    static const struct type real = {.kind = TYPE_FLOATING};
    add(part, vector, listed->kind == OBSERVE_FLOATING ? &real : NULL);
  } else if (text_after(name, "std::unique_ptr<") || text_after(name, "std::shared_ptr<")) {
    add(part, (struct observable){.kind = OBSERVE_PRESENCE}, NULL);
  }
}

static bool is_text(const struct type *element) {
  return type_is_byte(element) && !name_has(text_or(element->name, ""), "uint int u byte");
}

static void add_value(struct part part, const struct type *type);

static void add_fields(const struct part *whole, const struct type *record) {
  if (whole->depth == COMPARE_FIELD_DEPTH) return;
  VEC_EACH (member, record->members) {
    if (member->name && !whole->has_all_fields && !visible_has_field(whole->visible, member->name))
      continue;
    struct part part = *whole;
    char *name =
        member->name ? xformat("%s%s%s", whole->name, whole->selector, member->name) : NULL;
    if (name) part.name = name, part.selector = ".", part.key = hash_text(member->name, part.key);
    part.depth += name != NULL;
    part.at.offset += member->offset;
    part.at.shift = member->shift, part.at.bits = member->bits;
    if (member->shift + member->bits <= 64) add_value(part, member->type);
    free(name);
  }
}

static void add_elements(const struct part *part, const struct type *element, uint32_t count) {
  if (type_is_number(element))
    add(part,
        (struct observable){is_text(element) ? OBSERVE_CHARS : OBSERVE_ARRAY, .size = element->size,
                            .is_signed = element->is_signed, .count = count},
        element);
}

/* For a value that lies at the part's place. Pointers in it are followed only to texts. */
static void add_value(struct part part, const struct type *type) {
  static const uint8_t kinds[] = {
      [TYPE_BOOL] = OBSERVE_INTEGER,  [TYPE_INTEGER] = OBSERVE_INTEGER,
      [TYPE_ENUM] = OBSERVE_INTEGER,  [TYPE_FLOATING] = OBSERVE_FLOATING,
      [TYPE_STRING] = OBSERVE_STRING, [TYPE_VIEW] = OBSERVE_VIEW,
      [TYPE_VECTOR] = OBSERVE_VECTOR};
  if (type_is_number(type) && type->size)
    add(&part,
        (struct observable){kinds[type->kind], .size = type->size, .is_signed = type->is_signed},
        type);
  else if (type_is_container(type))
    add(&part, (struct observable){kinds[type->kind], .size = 1}, NULL);
  else if (type->kind == TYPE_POINTER)
    add(&part, (struct observable){.kind = is_text(type->target) ? OBSERVE_TEXT : OBSERVE_PRESENCE},
        NULL);
  else if (type->kind == TYPE_ARRAY)
    add_elements(&part, type->target, type->size / type->target->size);
  else if (type->kind == TYPE_RECORD)
    add_fields(&part, type);
  else if (type->kind == TYPE_OTHER && type->name)
    add_standard_class(&part, type->name);
}

static bool has_pointers(const struct type *type) {
  if (type->kind == TYPE_ARRAY) return has_pointers(type->target);
  if (type->kind != TYPE_RECORD) return type->kind == TYPE_POINTER;
  VEC_EACH (member, type->members)
    if (has_pointers(member->type)) return true;
  return false;
}

/* For what a pointer or a reference leads to. A struct with pointers is likely state, and so is a
 * large one that comes first, such as a hash's context. */
static void add_target(struct part part, const struct type *address, bool is_first) {
  const struct type *target = address->target;
  bool is_pointer = address->kind == TYPE_POINTER, is_record = target->kind == TYPE_RECORD;
  if (is_record && !visible_has_record(part.visible, target)) return;
  char *name = xformat("%s%s", is_pointer && !is_record ? "*" : "", part.name);
  part.name = name;
  part.selector = is_pointer ? "->" : ".";
  part.at.is_indirect = true;
  part.key++;
  part.has_all_fields = !has_pointers(target) && (!is_first || target->size <= COMPARE_PLAIN_BYTES);
  add_value(part, target);
  free(name);
}

/* A float is passed to the runtime as a double, and only a whole struct keeps its bits. */
static void add_by_value(struct part part, const struct type *type) {
  struct type wide = *type;
  size_t first = part.layout->observables.count;
  if (type->kind == TYPE_FLOATING) wide.size = sizeof(double);
  part.at.is_indirect = type->in_memory;
  part.has_all_fields = true;
  add_value(part, &wide);
  for (size_t i = first; i < part.layout->observables.count; i++)
    if (part.layout->observables.items[i].type == &wide)
      part.layout->observables.items[i].type = type;
}

static void add_result(struct part part, const struct type *type) {
  part.at = (struct observable){.role = OBSERVED_RESULT,
                                .word = type->in_memory ? 0 : OBSERVED_RESULT_WORD};
  part.name = type->kind == TYPE_RECORD ? "result" : "";
  if (!type_is_reference(type)) add_by_value(part, type);
  if (type->kind != TYPE_POINTER && !type_is_reference(type)) return;
  part.name = type->target->kind == TYPE_RECORD ? "result" : "";
  if (type->target->kind == TYPE_RECORD || type_is_reference(type)) add_target(part, type, false);
}

static bool is_length(const struct member *parameter) {
  return parameter && parameter->type->kind == TYPE_INTEGER &&
         name_says_length(text_or(parameter->name, ""));
}

/* `next` is the parameter after it, or null. */
static void add_parameter(struct part part, const struct type *type, const struct member *next) {
  static const struct type byte = {TYPE_INTEGER, "uint8_t", .size = 1};
  bool is_address = type->kind == TYPE_POINTER || type_is_reference(type);
  const struct type *target = is_address ? type->target : NULL;
  part.at.role = target && !target->is_const ? OBSERVED_OUTPUT : OBSERVED_ARGUMENT;
  const struct type *element = target && target->kind == TYPE_VOID ? &byte : target;
  if (type->kind == TYPE_POINTER && type_is_number(element) && is_length(next) &&
      part.at.word + 1 < CALLS_MAX_ARGUMENTS) {
    part.at.is_indirect = true;
    part.at.count_word = part.at.word + 2;
    add_elements(&part, element, 0);
  } else if (type->kind == TYPE_POINTER && is_text(target)) {
    add_value(part, type);
  } else if (target && (part.at.role == OBSERVED_OUTPUT || target->kind != TYPE_RECORD)) {
    add_target(part, type, part.parameter == 0);
  } else if (!is_address && type->kind != TYPE_RECORD) {
    add_by_value(part, type);
  }
  part.at = (struct observable){.role = OBSERVED_ARGUMENT, .word = part.at.word};
  part.key--;
  if (type->kind == TYPE_POINTER) add(&part, (struct observable){.kind = OBSERVE_PRESENCE}, NULL);
}

struct function_layout layout_of_function(const struct function *function,
                                          const struct visible *visible) {
  struct function_layout layout = {.words = function->result->in_memory};
  struct part part = {&layout, visible, .selector = "."};
  add_result(part, function->result);
  const members_t *parameters = &function->parameters;
  for (size_t i = 0; i < parameters->count; i++) {
    const struct member *parameter = &parameters->items[i];
    const struct type *type = parameter->type;
    bool is_word = type_is_number(type) || type->kind == TYPE_POINTER || type_is_reference(type);
    unsigned words = is_word || type->in_memory ? 1 : abi_word_count(type->size);
    char *name = parameter->name ? xstrdup(parameter->name) : xformat("argument%zu", i + 1);
    part.at = (struct observable){.word = layout.words};
    part.key = hash_number(i, 1), part.parameter = i, part.name = name;
    if (layout.words + words <= CALLS_MAX_ARGUMENTS &&
        (i || function->kind != FUNCTION_CONSTRUCTOR))
      add_parameter(part, type, i + 1 < parameters->count ? parameter + 1 : NULL);
    layout.words += words;
    free(name);
  }
  layout.words = MIN(layout.words, CALLS_MAX_ARGUMENTS);
  return layout;
}

void function_layout_free(struct function_layout *layout) {
  VEC_EACH (each, &layout->observables)
    free(each->name);
  VEC_FREE(&layout->observables);
}
