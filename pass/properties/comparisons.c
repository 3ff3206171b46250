#include "pass/properties/comparisons.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "roles/names.h"

/* The sides are the arguments `first` and the next. */
static const struct known_comparer {
  const char *names;
  enum comparer comparer;
  enum side_form form;
  int first, size, count;
} comparers[] = {
    {"strcmp", COMPARER_RESULT, SIDE_TEXT, 0, NO_OPERAND, NO_OPERAND},
    {"strncmp", COMPARER_RESULT, SIDE_TEXT, 0, 2, NO_OPERAND},
    {"memcmp bcmp", COMPARER_RESULT, SIDE_BYTES, 0, 2, NO_OPERAND},
    {"UnityAssertEqualNumber _assert_int_equal _assert_uint_equal", COMPARER_ASSERTION, SIDE_NUMBER,
     0, NO_OPERAND, NO_OPERAND},
    {"UnityAssertEqualString _assert_string_equal", COMPARER_ASSERTION, SIDE_TEXT, 0, NO_OPERAND,
     NO_OPERAND},
    {"UnityAssertEqualStringLen", COMPARER_ASSERTION, SIDE_TEXT, 0, 2, NO_OPERAND},
    {"_assert_memory_equal", COMPARER_ASSERTION, SIDE_BYTES, 0, 2, NO_OPERAND},
    {"UnityAssertEqualMemory", COMPARER_ASSERTION, SIDE_BYTES, 0, 2, 3},
    {"_ZN7testing8internal14CmpHelperSTREQEPKcS2_S2_S2_", COMPARER_ASSERTION, SIDE_TEXT, 3,
     NO_OPERAND, NO_OPERAND},
};

/* A test calls these with both sides as the last arguments, or the first side wrapped. */
static const char template_names[] =
    "_ZN7testing8internal8EqHelper*7CompareI* _ZN5Catch7ExprLhsI*EeqI* _ZN5CatcheqI*7ExprLhs* "
    "_ZN7doctest6detail14Expression_lhsI*EeqI* "
    "_ZN7doctest6detail13ResultBuilder13binary_assertILi0E*";

static const char deciding_names[] =
    "_ZN7testing8internal11CmpHelperEQI* _ZN5Catch12compareEqualI* _ZN5CatcheqI*7ExprLhs* "
    "_ZN7doctest6detail14Expression_lhsI*EeqI* _ZN7doctest6detail2eqI*";

static void set_sides(struct found_comparison *found, enum side_form form, int first, int size) {
  for (int i = 0; i < 2; i++) {
    found->sides[i].form = form;
    found->sides[i].value = first + i;
    found->sides[i].size = size;
  }
}

static bool is_number(LLVMValueRef value) {
  return value_bits(value) && value_bits(value) <= 64 && !LLVMIsAConstant(value) &&
         !LLVMIsAPtrToIntInst(value);
}

/* Whether the call has the arguments that its sides are said to be. */
static bool has_operands(const struct found_comparison *found) {
  LLVMValueRef call = found->instruction;
  int count = (int)LLVMGetNumArgOperands(call);
  for (int i = 0; i < 2; i++) {
    int value = found->sides[i].value, size = found->sides[i].size;
    if (value < 0 || value >= count || size >= count || found->count >= count) return false;
    LLVMValueRef operand = LLVMGetOperand(call, value);
    if (found->sides[i].form == SIDE_NUMBER ? !is_number(operand) : !value_is_pointer(operand))
      return false;
    if (size != NO_OPERAND && !value_bits(LLVMGetOperand(call, size))) return false;
  }
  return true;
}

static enum side_form form_of_type(const char *type) {
  if (name_in(type, "char?const[*]")) return SIDE_TEXT;
  if (name_in(type, "std::__cxx11::basic_string<char,*>?const&")) return SIDE_STRING;
  if (name_in(type, "std::__1::basic_string<char,*>?const&")) return SIDE_LIBCXX_STRING;
  return SIDE_OBJECT;
}

/* The standard library's operator, for strings, views and containers. Its iterators and smart
 * pointers stand for addresses. */
static bool read_standard_operator(const struct name *name, struct found_comparison *found) {
  LLVMValueRef call = found->instruction;
  if (name->parameters.count != 2 ||
      name_in(name->parameters.items[0], "*iterator* *_ptr<* *float* *double*"))
    return false;
  set_sides(found, SIDE_OBJECT, 0, NO_OPERAND);
  if (LLVMGetNumArgOperands(call) == 4) { /* two views, each a pointer and a size in some order */
    for (int i = 0; i < 2; i++) {
      bool size_first = !value_is_pointer(LLVMGetOperand(call, 2 * i));
      found->sides[i].form = SIDE_BYTES;
      found->sides[i].value = 2 * i + size_first;
      found->sides[i].size = 2 * i + !size_first;
    }
    return name_in(name->parameters.items[0], "*basic_string_view<char,*");
  }
  enum side_form left = form_of_type(name->parameters.items[0]);
  enum side_form right = form_of_type(name->parameters.items[1]);
  if (left != SIDE_OBJECT && right != SIDE_OBJECT)
    found->sides[0].form = left, found->sides[1].form = right;
  return true;
}

static bool read_named_comparer(struct unit *unit, const struct name *name,
                                struct found_comparison *found) {
  LLVMValueRef call = found->instruction;
  if (name->action < ACTION_EQUALS || !value_bits(call) || value_bits(call) > 64) return false;
  found->result = name->action == ACTION_EQUALS     ? EQUAL_IF_NONZERO
                  : name->action == ACTION_COMPARES ? EQUAL_AS_UNCHANGED
                                                    : EQUAL_IF_ZERO;
  if (name_in(callee_name(call), "_ZSteq* _ZStne* _ZNSt3__1eq* _ZNSt3__1ne*"))
    return read_standard_operator(name, found);
  set_sides(found, SIDE_OBJECT, 0, NO_OPERAND);
  return callee_may_be_library(callee_kind(unit, call));
}

bool comparison_at(struct unit *unit, struct names *names, LLVMValueRef instruction,
                   struct found_comparison *found) {
  *found = (struct found_comparison){instruction, .count = NO_OPERAND, .result = EQUAL_IF_ZERO};
  if (LLVMIsAICmpInst(instruction)) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    if (predicate == LLVMIntEQ) found->result = EQUAL_IF_NONZERO;
    set_sides(found, SIDE_NUMBER, 0, NO_OPERAND);
    return (predicate == LLVMIntEQ || predicate == LLVMIntNE) &&
           is_number(LLVMGetOperand(instruction, 0)) && is_number(LLVMGetOperand(instruction, 1));
  }
  if (!value_is_call(instruction) || !*callee_name(instruction)) return false;
  enum callee_kind kind = callee_kind(unit, instruction);
  for (size_t i = 0; !callee_may_be_library(kind) && i < COUNT_OF(comparers); i++) {
    const struct known_comparer *known = &comparers[i];
    if (!name_in(callee_name(instruction), known->names)) continue;
    found->comparer = known->comparer;
    found->count = known->count;
    set_sides(found, known->form, known->first, known->size);
    return has_operands(found);
  }
  if (kind == CALLS_FRAMEWORK && name_in(callee_name(instruction), template_names)) {
    found->comparer = COMPARER_TEMPLATE;
    set_sides(found, SIDE_OBJECT, (int)LLVMGetNumArgOperands(instruction) - 2, NO_OPERAND);
    return found->sides[0].value >= 0;
  }
  return read_named_comparer(unit, name_of_callee(names, instruction), found) &&
         has_operands(found);
}

bool comparison_is_by_value(const struct found_comparison *found) {
  return found->sides[0].form != SIDE_OBJECT;
}

bool comparison_lies_in(LLVMValueRef function) {
  return name_in(ir_name(function), deciding_names);
}
