/* Reads constants as bytes, and tells text from binary data. */
#include "pass/boundary/content.h"

#include "pass/boundary/values.h"

#include <string.h>

bool content_append(const struct unit *unit, LLVMValueRef constant, struct bytes *bytes) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  size_t size = unit_size_of(unit, type), end = bytes->size + size;
  if (LLVMIsAConstantFP(constant) && (size == 4 || size == 8))
    constant = LLVMConstBitCast(constant, size == 4 ? unit->ir.i32 : unit->ir.i64);
  if (LLVMIsAConstantInt(constant) && size <= sizeof(uint64_t)) {
    uint64_t number = LLVMConstIntGetZExtValue(constant);
    bytes_append(bytes, &number, size);
  } else if (!type_element_size(type)) {
    return false;
  } else if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
    const char *text = LLVMGetAsString(constant, &size);
    bytes_append(bytes, text, size);
  } else if (LLVMIsNull(constant)) {
    bytes_resize(bytes, end);
  } else {
    for (unsigned i = 0; bytes->size < end; i++)
      if (!content_append(unit, LLVMGetAggregateElement(constant, i), bytes)) return false;
  }
  return true;
}

static uint64_t element_at(const struct content *content, size_t offset) {
  uint64_t element = 0;
  memcpy(&element, content->bytes.data + offset, content->element_size);
  return element;
}

struct content content_of(struct bytes bytes, unsigned element_size) {
  struct content content = {.bytes = bytes, .size = bytes.size, .element_size = element_size};
  content.terminated = bytes.size && !element_at(&content, bytes.size - element_size);
  if (content.terminated) content.size -= element_size;
  return content;
}

size_t content_used_size(const struct content *content) {
  size_t size = content->size;
  while (size && !element_at(content, size - content->element_size))
    size -= content->element_size;
  return size;
}

void content_trim(struct content *content) {
  struct content trimmed = *content;
  trimmed.size = content_used_size(content);
  if (content_is_text(&trimmed)) *content = trimmed;
}

void content_unterminate(struct content *content) {
  content->size = content->bytes.size;
  content->terminated = false;
}

bool content_has_zeros(const struct content *content) {
  for (size_t at = 0; at < content->size; at += content->element_size)
    if (!element_at(content, at)) return true;
  return false;
}

bool content_is_text(const struct content *content) {
  for (size_t at = 0; at < content->size; at += content->element_size) {
    uint64_t element = element_at(content, at);
    if (element < ' ' && (element < '\t' || element > '\r') && element != '\033') return false;
  }
  return content->terminated;
}

size_t formula_max_size(struct length_formula formula, unsigned bits) {
  if (bits >= 32) return 0;
  return (size_t)((bits > 8 ? INT16_MAX : INT8_MAX) - formula.extra) * formula.unit;
}

bool content_has_length(const struct content *content, int64_t number,
                        struct length_formula *formula) {
  unsigned element = content->element_size;
  const struct length_formula formulas[] = {{element, 0}, {1, 0}, {element, 1}, {1, element}};
  for (size_t i = 0; i < (content->terminated ? 4 : 2); i++) {
    *formula = formulas[i];
    if ((uint64_t)number == content->size / formula->unit + formula->extra) return true;
  }
  return false;
}
