/* Models of memcmp, strcmp and their kin. The result is
 *
 *   all equal ? 0 : less ? negative : positive
 *
 * so a test of it against zero is a conjunction of equalities. The sign is exact near the first
 * difference; the size is that of this run. */
#include "runtime/models/text.h"
#include "support/tuning.h"

#include <wchar.h>

enum manner { TO_ZERO = 1, IGNORES_CASE = 2, WIDE = 4 };

struct comparison {
  struct text a, b;
  size_t limit;
  unsigned manner;
  size_t stop; /* where the real function found the difference, or the last character */
};

static uint64_t character_at(const struct comparison *job, struct text text, size_t index) {
  uint64_t bits = read_bits((const uint8_t *)text.start + index * text.unit, text.unit);
  return job->manner & IGNORES_CASE && bits - 'A' < 26 ? bits + ('a' - 'A') : bits;
}

static size_t find_stop(const struct comparison *job) {
  size_t index = 0;
  for (; index + 1 < job->limit; index++) {
    uint64_t character = character_at(job, job->a, index);
    if (character != character_at(job, job->b, index) || (job->manner & TO_ZERO && !character))
      break;
  }
  return index;
}

/* A string can be read on to its terminator, whatever the real function did. */
static size_t readable(const struct comparison *job, struct text text) {
  size_t end = smaller(job->limit, job->stop + TRACER_COMPARE_BEYOND), index = job->stop;
  if (!(job->manner & TO_ZERO)) return end;
  while (index + 1 < end && character_at(job, text, index))
    index++;
  if (!character_at(job, text, index))
    shadow_adopt_terminator((const uint8_t *)text.start + index * text.unit, text.unit);
  return index + 1;
}

/* How many bytes from here can be compared as one number. */
static unsigned chunk_size(const struct comparison *job, size_t index) {
  if (job->manner & (IGNORES_CASE | WIDE)) return 1;
  const uint8_t *a = job->a.start, *b = job->b.start;
  size_t end = smaller(smaller(job->a.read, job->b.read), index + 8), at = index;
  while (at < end && (shadow_has_label(a + at) || shadow_has_label(b + at)) &&
         (at == index || !(job->manner & TO_ZERO) || (a[at - 1] && b[at - 1])))
    at++;
  return larger(at - index, 1);
}

static struct term all_equal(const struct comparison *job) {
  struct term all = constant(1, 1), a, b;
  size_t end = smaller(job->limit, job->stop + TRACER_COMPARE_BEYOND), equalities = 0;
  for (size_t index = 0, size; index < end && !is_constant(all, 0); index += size) {
    if (equalities >= TRACER_COMPARE_EQUALITIES && index < job->stop) index = job->stop;
    size = chunk_size(job, index);
    if (size > 1) {
      a = term_at((const uint8_t *)job->a.start + index, size);
      b = term_at((const uint8_t *)job->b.start + index, size);
    } else if (!text_peek(job->a, index, &a) || !text_peek(job->b, index, &b)) {
      break;
    }
    struct term equal = job->manner & IGNORES_CASE ? same_letter(a, b) : term_binary(OP_EQ, a, b);
    equalities += equal.label != 0;
    /* No change of these bytes can help, but a text with the right start is nearer. */
    if (is_constant(equal, 0) && !all.bits) record_option(all);
    all = term_and(all, equal);
    unsigned last = a.width - 8 * job->a.unit;
    if (job->manner & TO_ZERO && !(a.bits >> last) && !(b.bits >> last)) break;
    if (job->manner & TO_ZERO && (is_constant(term_extract(a, last, a.width - last), 0) ||
                                  is_constant(term_extract(b, last, b.width - last), 0)))
      break;
  }
  return all;
}

static struct term is_less(const struct comparison *job) {
  struct term less = constant(0, 1), equal_so_far = constant(1, 1);
  for (size_t index = job->stop - smaller(job->stop, TRACER_COMPARE_ORDERED - 1);
       index <= job->stop; index++) {
    struct term a = text_at(job->a, index), b = text_at(job->b, index);
    if (job->manner & IGNORES_CASE) {
      a = lower_case(a);
      b = lower_case(b);
    }
    struct term here = term_binary(job->manner & WIDE ? OP_SLT : OP_ULT, a, b);
    less = term_or(less, term_and(equal_so_far, here));
    if (index < job->stop) equal_so_far = term_and(equal_so_far, term_binary(OP_EQ, a, b));
  }
  return less;
}

static int compared(struct passed_labels call, const void *a, const void *b, struct term limit,
                    unsigned manner, int result) {
  if (!run_has_begun()) return result;
  unsigned unit = manner & WIDE ? sizeof(wchar_t) : 1;
  struct term size = manner & TO_ZERO ? word(unit) : term_with(OP_MUL, limit, unit);
  note_access(pointer_argument(call, 0, a), size);
  note_access(pointer_argument(call, 1, b), size);
  record_value(limit);
  if (!limit.bits) return result;
  struct comparison job = {{a, unit, 0}, {b, unit, 0}, limit.bits, manner, 0};
  job.stop = find_stop(&job);
  job.a.read = job.b.read = job.stop + 1;
  if (!text_has_label(job.a) && !text_has_label(job.b)) return result;
  job.a.read = readable(&job, job.a);
  job.b.read = readable(&job, job.b);
  struct term order = term_select(is_less(&job), constant(result < 0 ? result : -1, 32),
                                  constant(result > 0 ? result : 1, 32));
  return give_int(result, term_select(all_equal(&job), constant(0, 32), order));
}

#define MODEL_COMPARE(name, manner)                                                                \
  MODEL(int, name, const void *a, const void *b) {                                                 \
    struct passed_labels call = take_call();                                                       \
    return compared(call, a, b, word(SIZE_MAX), TO_ZERO | (manner), REAL(name)(a, b));             \
  }

#define MODEL_LIMITED_COMPARE(name, manner)                                                        \
  MODEL(int, name, const void *a, const void *b, size_t limit) {                                   \
    struct passed_labels call = take_call();                                                       \
    return compared(call, a, b, size_argument(call, 2, limit), manner, REAL(name)(a, b, limit));   \
  }

MODEL_COMPARE(strcmp, 0)
MODEL_COMPARE(strcoll, 0) /* right for the C locale, and dropped where it is not */
MODEL_COMPARE(strcasecmp, IGNORES_CASE)
MODEL_COMPARE(wcscmp, WIDE)
MODEL_LIMITED_COMPARE(memcmp, 0)
MODEL_LIMITED_COMPARE(bcmp, 0)
MODEL_LIMITED_COMPARE(wmemcmp, WIDE)
MODEL_LIMITED_COMPARE(strncmp, TO_ZERO)
MODEL_LIMITED_COMPARE(strncasecmp, TO_ZERO | IGNORES_CASE)
MODEL_LIMITED_COMPARE(wcsncmp, TO_ZERO | WIDE)
