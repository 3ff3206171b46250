/* A read is allowed if the same va_arg read the same argument in the unchanged run. Any other must
 * have the argument's type. That says too little of a pointer, and a number beside pointers may be
 * taken for a length, so under a changed text no such read is allowed. */
#include "runtime/boundary/variadics.h"

#include "runtime/arch/variadic.h"
#include "runtime/boundary/expectations.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/boundary/state.h"
#include "runtime/trace/tracer.h"
#include "support/hash.h"

/* What is learnt of a call, under keys from key_of. */
enum { TAKES_INPUT = 1, WAS_READ = 2 };

/* The outermost call that this thread is in. */
static THREAD_LOCAL struct followed_call {
  const struct variadic_call *call; /* null if there is none */
  uintptr_t frame;
  const char *text;          /* null unless it is the input */
  struct arch_va_list start; /* as va_start made it; all zero until then */
  bool has_entered, has_read;
  bool has_pointers, hands_over;
} followed;

static uint32_t key_of(const struct variadic_call *call, uint64_t detail) {
  return (uint32_t)hash_number(detail, call->id) | 1;
}

static bool is_learning(void) { return boundary.log->rules.mode == CALLS_LEARN; }

/* The last pointer before a variadic function's `...` may be a small handle and no address. */
static bool is_address(const char *text) { return (uintptr_t)text > UINT16_MAX; }

static bool equals_input(const char *text) {
  for (size_t i = 0; i < boundary.input.size; i++)
    if ((uint8_t)text[i] != boundary.input.bytes[i]) return false;
  return boundary.input.size > 0 || text == boundary.input_block;
}

/* A changed input may be empty, or cut short in a copy, so the unchanged run decides. */
static bool takes_input(const struct variadic_call *call, const char *text) {
  return is_address(text) && (!is_learning() || equals_input(text)) &&
         expectations_have(boundary.log, key_of(call, 0), TAKES_INPUT);
}

EXPORTED void __symsan_format(const char *text) {
  if (boundary.log && is_address(text)) tracer_freeze(text, FREEZE_FORMAT);
}

static bool can_follow(const struct variadic_call *call, const void *target) {
  return !followed.call && !boundary_call_frame &&
         (library_has(call->callee, target) ||
          library_has_trait(call->callee, TRAIT_TEST_VARIADIC));
}

EXPORTED uint32_t __symsan_variadic_call(const struct variadic_call *call, const void *target,
                                         const char *text) {
  if (!boundary.log) return false;
  bool follows = can_follow(call, target), is_input = follows && takes_input(call, text);
  if (!is_input) __symsan_format(text);
  if (!follows) return false;
  followed =
      (struct followed_call){.call = call, .frame = ARCH_FRAME, .text = is_input ? text : NULL};
  for (uint32_t i = 0; is_input && i < call->count; i++) {
    followed.has_pointers |= call->types[i] >= VARIADIC_TEXT;
    followed.hands_over |= call->types[i] >= VARIADIC_POINTER && !is_learning();
  }
  boundary.log->summary.hands_over |= followed.hands_over;
  boundary.log->summary.is_format |= is_input;
  return true;
}

EXPORTED void __symsan_variadic_return(uint32_t is_followed) {
  if (!is_followed) return;
  if (followed.call && followed.hands_over) boundary_end_run();
  followed.call = NULL;
}

void variadics_note_return(void) {
  if (followed.call && followed.hands_over && followed.has_read) boundary_end_run();
}

void variadics_unwind(uintptr_t frame) {
  if (followed.call && followed.frame <= frame) __symsan_variadic_return(true);
}

EXPORTED uint32_t __symsan_variadic_enter(void) {
  if (!followed.call || followed.has_entered) return false;
  return followed.has_entered = true;
}

EXPORTED void __symsan_va_start(uint32_t is_followed, const void *list) {
  if (is_followed) followed.start = *(const struct arch_va_list *)list;
}

/* Copies of a list share the place where the registers were saved. */
static bool is_followed_list(const struct arch_va_list *list) {
  return followed.call && followed.start.registers && list->registers == followed.start.registers;
}

/* The index of the argument that the list gives next; the count if the test passed none there. */
static uint32_t next_argument(struct arch_va_list list, bool is_float) {
  const struct variadic_call *call = followed.call;
  const uint8_t *place = arch_va_next(&list, is_float);
  list = followed.start;
  for (uint32_t i = 0; i < call->count && call->types[i] != VARIADIC_OTHER; i++)
    if (arch_va_next(&list, call->types[i] == VARIADIC_DOUBLE) == place) return i;
  return call->count;
}

static bool may_read(enum variadic_type passed, enum variadic_type type) {
  if (!followed.text && passed >= VARIADIC_NULL)
    return type >= VARIADIC_TEXT && type != VARIADIC_OTHER;
  return type == passed &&
         (type == VARIADIC_TEXT || type == VARIADIC_DOUBLE || !followed.has_pointers);
}

EXPORTED void __symsan_va_arg(const void *address, uint32_t id, uint32_t type, uint32_t is_float) {
  const struct arch_va_list *list = address;
  if (!is_followed_list(list)) return;
  followed.has_read = true;
  uint32_t index = next_argument(*list, is_float);
  if (index < followed.call->count && may_read(followed.call->types[index], type)) return;
  uint64_t read = hash_number(list->integer_offset << 16 | list->float_offset,
                              hash_number(list->stack - followed.start.stack, id));
  if (!expectations_have(boundary.log, key_of(followed.call, read), WAS_READ)) boundary.drop_run();
}

EXPORTED void __symsan_va_pass(const void *list, uint64_t callee) {
  if (!followed.call || !followed.text || library_has(callee, NULL) || !is_followed_list(list))
    return;
  if (!is_learning()) boundary.drop_run();
  for (size_t i = 0; i < boundary.input.size; i++) /* wide text has zeros */
    if (i == 0 || !followed.text[i - 1]) tracer_freeze(followed.text + i, FREEZE_FORMAT);
}
