/* Follows a table's address, keeping track of its offset within a row. */
#include "pass/boundary/table_reads.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"

struct search {
  struct unit *unit;
  uint64_t row_size;
  struct table_reads reads;
  struct table seen;
};

struct position {
  uint64_t column;
  bool in_one_row; /* it has been indexed, so it no longer stands for the whole table */
};

static void follow(struct search *search, LLVMValueRef value, struct position at);

static void add_read(struct search *search, LLVMValueRef user, LLVMValueRef address,
                     struct position at) {
  VEC_PUSH(&search->reads.list,
           (struct table_read){user, at.in_one_row ? address : NULL, at.column});
}

static void escape(struct search *search, LLVMValueRef user, LLVMValueRef value,
                   struct position at) {
  search->reads.escapes = true;
  add_read(search, user, value, at);
}

static struct position moved(const struct search *search, struct position at,
                             struct gep_offset gep) {
  int64_t row = (int64_t)search->row_size;
  if (gep.stride % row) at.column = ANY_COLUMN;
  if (at.column != ANY_COLUMN) at.column = (at.column + gep.offset % row + row) % row;
  at.in_one_row |= gep.stride != 0;
  return at;
}

static void follow_copy(struct search *search, LLVMValueRef copy, struct position at) {
  int64_t size, offset = 0;
  at.in_one_row = value_is_number(search->unit, LLVMGetOperand(copy, 2), &size) &&
                  (uint64_t)size <= search->row_size;
  add_read(search, copy, LLVMGetOperand(copy, 1), at);
  LLVMValueRef target = value_base(search->unit, LLVMGetOperand(copy, 0), &offset);
  if (LLVMIsAAllocaInst(target))
    follow(search, target, moved(search, at, (struct gep_offset){.offset = -offset}));
  else
    search->reads.escapes = true;
}

static void follow_call(struct search *search, LLVMValueRef call, int index, struct position at) {
  LLVMValueRef value = LLVMGetOperand(call, index), helper = callee_function(call);
  enum callee_kind kind = callee_kind(search->unit, call);
  if (kind == CALLS_TEST && index < (int)LLVMCountParams(helper)) {
    /* An argument in memory is copied by the call itself. */
    if (callee_has_attribute(call, index + 1, "byval"))
      add_read(search, call, value, (struct position){at.column, true});
    follow(search, LLVMGetParam(helper, index), at);
  } else if (LLVMIsAMemIntrinsic(call)) {
    if (index == 1) follow_copy(search, call, at);
  } else if (kind != CALLS_FRAMEWORK && kind != CALLS_READER) {
    escape(search, call, value, at);
  }
}

static void follow_store(struct search *search, LLVMValueRef store, struct position at) {
  LLVMValueRef address = LLVMGetOperand(store, 1);
  unsigned stores;
  if (!value_is_variable(search->unit, address, &stores))
    escape(search, store, LLVMGetOperand(store, 0), at);
  if (!LLVMIsAAllocaInst(address)) return;
  at.in_one_row |= stores > 1; /* it steps through the rows */
  EACH_USER (user, address)
    if (LLVMIsALoadInst(user)) follow(search, user, at);
}

/* A scan for the table's last row must not count as the use of each. */
static bool is_only_compared(const struct unit *unit, LLVMValueRef load) {
  EACH_USER (user, load)
    if (!LLVMIsAICmpInst(user) && !unit_is_inert(unit, user)) return false;
  return value_is_pointer(load);
}

static void follow_operand(struct search *search, LLVMValueRef user, int index,
                           struct position at) {
  LLVMValueRef value = LLVMGetOperand(user, index);
  struct gep_offset gep;
  if (value_is_gep(search->unit, user, &gep)) {
    if (!type_element_size(LLVMGetGEPSourceElementType(user)) || LLVMGetNumOperands(user) < 3) {
      follow(search, user, moved(search, at, gep));
      return;
    }
    search->reads.arrays_used = true;
    add_read(search, user, value, (struct position){at.column, true});
  } else if (LLVMIsALoadInst(user)) {
    if (!is_only_compared(search->unit, user))
      add_read(search, user, value, (struct position){at.column, true});
  } else if (LLVMIsAStoreInst(user) && index == 1) {
    search->reads.written = true;
  } else if (LLVMIsAStoreInst(user)) {
    follow_store(search, user, at);
  } else if (value_is_call(user)) {
    follow_call(search, user, index, at);
  } else if (LLVMIsAPHINode(user) || LLVMIsASelectInst(user)) {
    follow(search, user, at);
  } else if (!LLVMIsAICmpInst(user) && !LLVMIsAPtrToIntInst(user)) {
    escape(search, user, value, at);
  }
}

static void follow(struct search *search, LLVMValueRef value, struct position at) {
  if (!table_add(&search->seen, ir_key(value))) return;
  operands_t operands = unit_operands_of(search->unit, value);
  VEC_EACH (operand, &operands)
    follow_operand(search, operand->user, operand->index, at);
  VEC_FREE(&operands);
}

struct table_reads reads_find(struct unit *unit, const values_t *handles, uint64_t row_size) {
  struct search search = {.unit = unit, .row_size = row_size};
  VEC_EACH (handle, handles)
    follow(&search, *handle, (struct position){0});
  table_free(&search.seen);
  return search.reads;
}

values_t reads_of_column(const struct table_reads *reads, uint64_t column, bool pointers) {
  values_t loads = {0};
  VEC_EACH (read, &reads->list)
    if (LLVMIsALoadInst(read->user) && value_is_pointer(read->user) == pointers &&
        (read->column == column || (pointers && read->column == ANY_COLUMN)))
      VEC_PUSH(&loads, read->user);
  return loads;
}
