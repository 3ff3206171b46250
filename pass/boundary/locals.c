/* Clang fills a local with one memcpy from a constant, or with a memset and a store for each
 * element that is not zero. This simulates those writes, until the local is first used otherwise.
 */
#include "pass/boundary/locals.h"

#include "pass/boundary/content.h"
#include "pass/boundary/values.h"
#include "protocol/input.h"

#include <string.h>

struct local {
  LLVMValueRef alloca;
  bool closed;        /* it has been used, so later writes are no initialisation */
  LLVMValueRef whole; /* the constant that was copied over all of it, if there is no more to it */
  struct bytes bytes; /* as far as they are known, from the start */
  values_t fills;
};

struct scan {
  struct unit *unit;
  VEC(struct local) locals;
  struct table numbers; /* alloca to 1 + its index in `locals` */
  size_t first_open;    /* those before it were closed by a branch */
};

static struct local *local_at(struct scan *scan, LLVMValueRef pointer, int64_t *offset) {
  LLVMValueRef base = value_base(scan->unit, pointer, offset);
  if (!LLVMIsAAllocaInst(base) || !LLVMIsAConstantInt(LLVMGetOperand(base, 0)) ||
      LLVMConstIntGetZExtValue(LLVMGetOperand(base, 0)) != 1)
    return NULL;
  uint64_t *number = table_at(&scan->numbers, ir_key(base));
  if (!*number) {
    VEC_PUSH(&scan->locals, (struct local){.alloca = base});
    *number = scan->locals.count;
  }
  return &scan->locals.items[*number - 1];
}

static uint64_t size_of_local(const struct scan *scan, const struct local *local) {
  return unit_size_of(scan->unit, LLVMGetAllocatedType(local->alloca));
}

/* The constant that a memcpy copies over the whole local, or null. */
static LLVMValueRef copied_constant(struct scan *scan, struct local *local, LLVMValueRef write) {
  LLVMValueRef source = LLVMIsAMemCpyInst(write) ? LLVMGetOperand(write, 1) : NULL;
  int64_t size;
  if (!source || !object_is_test_data(scan->unit, source) || object_is_string(source) ||
      !LLVMIsGlobalConstant(source) ||
      !value_is_number(scan->unit, LLVMGetOperand(write, 2), &size))
    return NULL;
  bool whole = (uint64_t)size == size_of_local(scan, local) &&
               (uint64_t)size == unit_size_of(scan->unit, LLVMGlobalGetValueType(source));
  return whole ? LLVMGetInitializer(source) : NULL;
}

/* Appends what a write puts in an array; false if that is not constant. */
static bool written_bytes(struct scan *scan, struct local *local, LLVMValueRef write,
                          struct bytes *bytes) {
  if (LLVMIsAStoreInst(write))
    return LLVMIsAConstantInt(LLVMGetOperand(write, 0)) &&
           content_append(scan->unit, LLVMGetOperand(write, 0), bytes);
  if (local->whole) return content_append(scan->unit, local->whole, bytes);
  int64_t size;
  if (!LLVMIsAMemSetInst(write) || !LLVMIsNull(LLVMGetOperand(write, 1)) ||
      !value_is_number(scan->unit, LLVMGetOperand(write, 2), &size) || size < 0 ||
      size > INPUT_MAX_BYTES)
    return false;
  bytes_resize(bytes, size);
  return true;
}

static bool simulate_write(struct scan *scan, struct local *local, LLVMValueRef write,
                           uint64_t offset) {
  local->whole = copied_constant(scan, local, write);
  if (!type_element_size(LLVMGetAllocatedType(local->alloca))) {
    local->closed = true;
    return local->whole;
  }
  struct bytes written = {0};
  bool known = written_bytes(scan, local, write, &written) && written.size &&
               offset <= local->bytes.size && offset + written.size <= size_of_local(scan, local);
  if (known && offset + written.size > local->bytes.size)
    bytes_resize(&local->bytes, offset + written.size);
  if (known) memcpy(local->bytes.data + offset, written.data, written.size);
  bytes_free(&written);
  return known;
}

static void visit(struct scan *scan, LLVMValueRef instruction) {
  struct gep_offset gep;
  if (value_is_gep(scan->unit, instruction, &gep) && !gep.stride) return;
  int target = LLVMIsAStoreInst(instruction) ? 1 : LLVMIsAMemIntrinsic(instruction) ? 0 : -1;
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    int64_t offset = 0;
    struct local *local = local_at(scan, LLVMGetOperand(instruction, i), &offset);
    if (!local || local->closed) continue;
    if (i == target && simulate_write(scan, local, instruction, offset))
      VEC_PUSH(&local->fills, instruction);
    else
      local->closed = true;
  }
  if (LLVMIsATerminatorInst(instruction))
    while (scan->first_open < scan->locals.count)
      scan->locals.items[scan->first_open++].closed = true;
}

static LLVMValueRef initializer_of(const struct scan *scan, const struct local *local) {
  if (!type_element_size(LLVMGetAllocatedType(local->alloca))) return local->whole;
  if (local->bytes.size != size_of_local(scan, local)) return NULL;
  LLVMValueRef bytes = LLVMConstStringInContext(scan->unit->ir.context, (char *)local->bytes.data,
                                                local->bytes.size, true);
  return LLVMIsNull(bytes) ? NULL : bytes;
}

static void mark_fill(const struct local *local, LLVMValueRef write, struct table *fills) {
  table_add(fills, ir_key(write));
  for (LLVMValueRef gep = LLVMGetOperand(write, LLVMIsAStoreInst(write) ? 1 : 0);
       gep != local->alloca; gep = LLVMGetOperand(gep, 0))
    table_add(fills, ir_key(gep));
}

void locals_find(struct unit *unit, const values_t *instructions, objects_t *objects,
                 struct table *fills) {
  struct scan scan = {.unit = unit};
  VEC_EACH (instruction, instructions)
    visit(&scan, *instruction);
  VEC_EACH (local, &scan.locals) {
    LLVMValueRef initializer = local->fills.count ? initializer_of(&scan, local) : NULL;
    if (initializer) {
      VEC_EACH (write, &local->fills)
        mark_fill(local, *write, fills);
      VEC_PUSH(objects,
               (struct test_object){.address = local->alloca,
                                    .initializer = initializer,
                                    .last_fill = local->fills.items[local->fills.count - 1]});
    }
    bytes_free(&local->bytes);
    VEC_FREE(&local->fills);
  }
  VEC_FREE(&scan.locals);
  table_free(&scan.numbers);
}
