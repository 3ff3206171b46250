#include "model/program.h"

struct value value_of_number(const struct type *type, uint64_t word) {
  if (type->kind != TYPE_FLOATING) {
    unsigned unused = type->size && type->size < sizeof word ? 64 - 8 * type->size : 0;
    word <<= unused;
    word = type->is_signed ? (uint64_t)((int64_t)word >> unused) : word >> unused;
  }
  struct value value = {VALUE_NUMBER, type, .words = {word}};
  if (type->kind != TYPE_ENUM) return value;
  value.kind = VALUE_ENUMERATOR;
  VEC_EACH (enumerator, type->members)
    if (!value.name && enumerator->offset == word) value.name = enumerator->name;
  return value;
}

static enum value_kind kind_of_address(const struct value *value, const struct type *pointee) {
  uint64_t address = value->words[0];
  if (!address) return VALUE_NULL;
  if (address + UINT16_MAX <= 2 * UINT16_MAX) return VALUE_SENTINEL;
  if (value->name) return VALUE_STREAM;
  if (pointee->kind == TYPE_FUNCTION) return VALUE_CALLBACK;
  if (!value->object) return VALUE_UNKNOWN;
  if (value->object->made_by_library && value->object->storage != STORAGE_GLOBAL)
    return VALUE_RESULT;
  return type_is_byte(pointee) || type_is_container(pointee) ? VALUE_BYTES : VALUE_OBJECT;
}

struct value value_of_address(const struct memory *memory, const struct type *type,
                              uint64_t address) {
  struct value value = {.type = type,
                        .words = {address},
                        .name = memory_stream_at(memory, address),
                        .object = memory_object_at(memory, address)};
  bool is_indirect = type->kind == TYPE_POINTER || type_is_reference(type);
  value.kind = kind_of_address(&value, is_indirect ? type->target : type);
  return value;
}

const struct call *program_call(const struct program *program, size_t number) {
  return number - 1 < program->calls.count ? &program->calls.items[number - 1] : NULL;
}

void program_free(struct program *program) {
  VEC_EACH (call, &program->calls) {
    VEC_FREE(&call->arguments);
    VEC_FREE(&call->frames);
    VEC_FREE(&call->words);
  }
  VEC_FREE(&program->calls);
  memory_free(&program->memory);
}
