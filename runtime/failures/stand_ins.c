/* Every fallible function takes and returns integers or pointers, so one type does for all. */
#include "runtime/failures/stand_ins.h"

#include <stdio.h>
#include <unistd.h>

/* std::__throw_bad_alloc */
__attribute__((weak)) _Noreturn void _ZSt17__throw_bad_allocv(void);

typedef long any_function(long, long, long, long);

static struct next_call {
  const struct fallible *fallible;
  any_function *real;
  bool delivers;
} next;

static const int errors[] = {
    [OPERATION_ALLOCATE] = ENOMEM, [OPERATION_OPEN] = EMFILE, [OPERATION_READ] = EIO,
    [OPERATION_WRITE] = ENOSPC,    [OPERATION_SEEK] = ESPIPE, [OPERATION_CLOSE] = EIO};

static void set_error(const struct fallible *fallible, const long *arguments) {
  FILE *stream = fallible->stream ? (FILE *)arguments[fallible->stream - 1] : NULL;
  if (stream) stream->_flags |= _IO_ERR_SEEN;
  errno = errors[fallible->operation];
}

static long fail(long a, long b, long c, long d) {
  const struct fallible *fallible = next.fallible;
  if (fallible->operation == OPERATION_NEW) _ZSt17__throw_bad_allocv();
  if (fallible->traits & FALLIBLE_RESIZES && (!b || (fallible->arguments > 2 && !c)))
    return next.real(a, b, c, d);
  if (fallible->operation == OPERATION_CLOSE) next.real(a, b, c, d);
  set_error(fallible, (long[]){a, b, c, d});
  return fallible->result;
}

/* Bytes that were not delivered must not be right by chance. A caller that has `asked` for more
 * than there is cannot be counting on a full read: it may have cleared the buffer, to take it as a
 * text. */
static void spoil(long buffer, long from, long to, long asked) {
  for (long i = from; !next.delivers && to == asked && i < to; i++)
    ((volatile unsigned char *)buffer)[i] ^= 0xff;
}

static long write_half(long fd, long buffer, long size, long offset) {
  return next.real(fd, buffer, (size + 1) / 2, offset);
}

/* The rest is still there to be read. */
static long read_half(long fd, long buffer, long size, long offset) {
  long count = next.real(fd, buffer, size, offset), half = count / 2;
  bool moves = next.fallible->arguments < 4 && !next.delivers;
  if (half < 1 || (moves && lseek((int)fd, half - count, SEEK_CUR) < 0)) return count;
  spoil(buffer, half, count, size);
  return half;
}

/* A stream's read is short only at its end or by an error. */
static long read_half_of_stream(long buffer, long size, long count, long stream) {
  long whole = next.real(buffer, size, count, stream);
  spoil(buffer, whole * size / 2, whole * size, count * size);
  set_error(next.fallible, (long[]){buffer, size, count, stream});
  return whole / 2;
}

bool stand_in_exists(const struct fallible *fallible) {
  return fallible->operation != OPERATION_NEW || _ZSt17__throw_bad_allocv;
}

void *stand_in_for(const struct fallible *fallible, void *real, const struct failure_plan *plan) {
  next = (struct next_call){fallible, (any_function *)real, plan->delivers};
  if (!plan->is_short || !(fallible->traits & FALLIBLE_COUNTS)) return (void *)fail;
  if (fallible->operation == OPERATION_WRITE) return (void *)write_half;
  return fallible->stream ? (void *)read_half_of_stream : (void *)read_half;
}
