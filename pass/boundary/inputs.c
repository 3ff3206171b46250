#include "pass/boundary/inputs.h"

#include "roles/names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <ctype.h>

static unsigned traits_of(const struct content *content, const struct flow *flow, bool padded) {
  bool ends_at_zero = content->terminated && !content_has_zeros(content);
  unsigned traits = content->terminated ? INPUT_TERMINATED : 0;
  if (ends_at_zero && (flow->unmeasured || !flow->measured)) traits |= INPUT_NO_ZEROS;
  if (flow->never_grows || !(ends_at_zero || flow->measured)) return traits;
  /* Padding is no help to a copy, and would only hide reads past the end of binary data. */
  bool shrinks = !flow->keeps_size && !(padded && (flow->copied || !content->terminated));
  return traits | INPUT_GROWS | (shrinks ? INPUT_SHRINKS : 0);
}

void input_fit(struct source_input *input, const struct flow *flow) {
  const struct content *content = &input->content;
  bool text = content_is_text(content);
  size_t whole = content_terminated_size(content);
  size_t min_storage = flow->unmeasured && !text ? whole : flow->min_storage;
  input->min_storage = min_storage < whole ? min_storage : whole;
  input->refusal = flow->refusal;
  if (flow->refusal && !flow->passed) input->flags |= LITERAL_NO_INPUT; /* the test keeps it */
  input->callee = flow->callee;
  input->shape = (struct input_shape){
      /* Numbers that the test takes out one by one may be sizes or indices. */
      .kind = flow->passed || text || content->element_size == 1 ? INPUT_LITERAL : INPUT_CONSTANT,
      .traits = traits_of(content, flow, min_storage > 0),
      .element_size = content->element_size,
      .max_size = flow->max_size - flow->max_size % content->element_size};

  if (!text && !flow->sized) input->flags |= LITERAL_UNBOUNDED;
  if (flow->only_format && flow->callee > CALLEE_IS_OTHER) input->flags |= LITERAL_FOR_CALLEE;
  if (input->flags & LITERAL_KEEPS_ADDRESS) {
    size_t room = content->bytes.size - (whole - content->size);
    if (!input->shape.max_size || room < input->shape.max_size) input->shape.max_size = room;
  } else if (content->terminated && flow->measured && !flow->unmeasured && !min_storage &&
             input_resizes(input) &&
             content->size / content->element_size >= PASS_MIN_SURE_LENGTH) {
    input->flags |= LITERAL_BARE;
  }
}

void input_dismiss(struct source_input *input, const char *reason) {
  input->refusal = reason;
  input->flags |= LITERAL_NO_INPUT;
}

LLVMValueRef input_length_keys(const struct unit *unit, const uint64_t *keys, size_t count) {
  values_t list = {0};
  for (size_t i = 0; i < count; i++)
    if (keys[i]) VEC_PUSH(&list, ir_i64(&unit->ir, keys[i]));
  if (!list.count) return NULL;
  VEC_PUSH(&list, ir_i64(&unit->ir, 0));
  LLVMValueRef array = LLVMConstArray(unit->ir.i64, list.items, list.count);
  VEC_FREE(&list);
  return ir_define(&unit->ir, "__symsan_keys", array, true);
}

/* Leaves out the digits of generated names such as DOCTEST_ANON_FUNC_12, since an edit elsewhere in
 * the file changes them, and the key must survive that. */
static uint64_t hash_function(const char *name, uint64_t seed) {
  if (!name_in(name, "*DOCTEST_ANON_* *CATCH2_INTERNAL_* *C_A_T_C_H* *$_* __cxx_global_var_init*"))
    return hash_text(name, seed);
  for (; *name; name++)
    if (isalpha((unsigned char)*name)) seed = hash_bytes(name, 1, seed);
  return seed;
}

static uint64_t key_of(struct unit *unit, const struct source_input *input) {
  uint64_t key = hash_text(path_name(input->place.file), input->use_hash);
  key = hash_function(input->place.function, key);
  key = hash_bytes(input->content.bytes.data, input->content.size, key);
  uint64_t earlier = (*table_at(&unit->keys, key))++;
  return earlier ? hash_number(earlier, key) : key;
}

LLVMValueRef input_describe(struct unit *unit, const struct source_input *input) {
  const struct ir *ir = &unit->ir;
  const struct content *content = &input->content;
  LLVMValueRef original = input->original;
  if (!original) original = unit_bytes(unit, content->bytes.data, content_terminated_size(content));
  struct input_shape shape = input->shape;
  return RECORD(unit, ir_i64(ir, key_of(unit, input)), ir_i64(ir, input->callee), original,
                unit_text(unit, input->place.file), unit_text(unit, input->place.function),
                unit_text(unit, input->refusal),
                input->length_keys ? input->length_keys : LLVMConstNull(ir->pointer),
                ir_define(ir, "__symsan_announced", unit_byte(unit, false), false),
                ir_i32(ir, content->size), ir_i32(ir, input->place.line),
                ir_i32(ir, input->min_storage), ir_i32(ir, input->flags),
                RECORD(unit, unit_byte(unit, shape.kind), unit_byte(unit, shape.traits),
                       unit_byte(unit, shape.element_size), ir_i32(ir, shape.max_size)));
}
