/* Models of the printf family. Input bytes in a format are frozen. Where the output goes to memory,
 * the format is parsed again, and strings, characters and the digits of integers get labels. */
#include "runtime/models/directive.h"
#include "runtime/models/text.h"
#include "runtime/models/writes.h"
#include "runtime/trace/calls.h"
#include "runtime/trace/tracer.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

enum { MAX_DIRECTIVE = 32, MAX_SPOOLED = 4096 };

struct printing {
  char *output;
  size_t size;     /* of what was stored, without the terminator */
  size_t position; /* in the whole output, had it fitted */
  struct arch_va_list arguments;
  struct term growth; /* how much longer the output is than in this run */
};

static int measure_list(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int size = REAL_AS(vsnprintf, "vsnprintf")(NULL, 0, format, arguments);
  va_end(arguments);
  return size;
}

/* How many characters the directive prints. */
static int measure(const struct directive *directive, const int stars[2], const uint8_t *argument) {
  char format[MAX_DIRECTIVE + 1] = {0};
  if (directive->end - directive->start > MAX_DIRECTIVE) return -1;
  for (const char *at = directive->start; at < directive->end; at++)
    format[at - directive->start] = *at;
  union {
    uint64_t bits;
    double number;
  } value = {read_bits(argument, 8)};
  if (directive->stars == 2)
    return measure_list(format, stars[0], stars[1],
                        ARCH_INTEGER_OR_DOUBLE(value.bits, value.number));
  if (directive->stars == 1)
    return measure_list(format, stars[0], ARCH_INTEGER_OR_DOUBLE(value.bits, value.number));
  return measure_list(format, ARCH_INTEGER_OR_DOUBLE(value.bits, value.number));
}

static void label_string(struct printing *job, const struct directive *directive, size_t size,
                         const char *string, size_t limit) {
  size_t length = real_strnlen(string, smaller(limit, size));
  size_t at = job->position + (directive->left_justified ? 0 : size - length);
  if (at < job->size) shadow_copy(job->output + at, string, smaller(length, job->size - at));
  if (limit != SIZE_MAX || length != size) return;
  struct term extra = term_with(OP_SUB, text_length(string, 1, length, SIZE_MAX), length);
  job->growth = term_binary(OP_ADD, job->growth, extra);
}

static bool is_hex_digit(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

/* The number keeps its sign and its count of digits. */
static void label_digits(const struct directive *directive, char *start, size_t size,
                         struct term number) {
  unsigned base = directive_base(directive);
  if (directive->conversion == 'd' || directive->conversion == 'i') {
    struct term is_negative = term_is_negative(number);
    record_condition(is_negative);
    if (is_negative.bits) number = term_negate(number);
  }
  char *end = start + size;
  while (end > start && !is_hex_digit(end[-1]))
    end--;
  struct term rest = number;
  for (char *at = end; at > start && is_hex_digit(at[-1]); at--) {
    struct term digit = term_extract(term_with(OP_UREM, rest, base), 0, 8);
    struct term letter = term_with(OP_ADD, digit, (directive->conversion == 'X' ? 'A' : 'a') - 10);
    struct term decimal = term_with(OP_ADD, digit, '0');
    explain_at(at - 1, term_select(base > 10 ? term_with(OP_ULT, digit, 10) : constant(1, 1),
                                   decimal, letter));
    bool is_first = at - 1 == start || !is_hex_digit(at[-2]);
    if (is_first && at < end && !directive->zero_padded && directive->precision < 0)
      record_condition(term_with(OP_NE, rest, 0));
    rest = term_with(OP_UDIV, rest, base);
  }
  record_condition(term_with(OP_EQ, rest, 0));
}

/* Labels the output of one directive. False if the rest of the format cannot be followed. */
static bool follow(struct printing *job, const struct directive *directive) {
  int stars[2] = {0};
  for (unsigned i = 0; i < directive->stars && i < 2; i++)
    stars[i] = (int)read_bits(variadic_next(&job->arguments, false), sizeof(int));
  const uint8_t *argument = variadic_next(&job->arguments, directive_is_real(directive));
  if (directive->conversion == 'n') return true;
  int size = measure(directive, stars, argument);
  if (size < 0) return false;
  char *start = job->output + job->position;
  bool fits = job->position + size <= job->size;
  if (directive->conversion == 's' && !directive->is_long && read_bits(argument, 8)) {
    long limit = directive->stars && directive->end[-2] == '*' ? stars[directive->stars - 1]
                                                               : directive->precision;
    label_string(job, directive, size, (const char *)read_bits(argument, 8),
                 limit < 0 ? SIZE_MAX : (size_t)limit);
  } else if (directive->conversion == 'c' && fits && size == 1) {
    explain_at(start, term_at(argument, 1));
  } else if (directive_base(directive) && fits && any_label(argument, directive->size)) {
    label_digits(directive, start, size, term_at(argument, directive->size));
  } else if (directive_is_real(directive) && any_label(argument, sizeof(double))) {
    record_loss(LOSS_CONVERSION);
  }
  job->position += size;
  return true;
}

static void label_output(struct printing *job, const char *format) {
  shadow_clear(job->output, job->size + 1);
  while (*format) {
    if (*format != '%' || format[1] == '%') {
      format += 1 + (*format == '%');
      job->position++;
      continue;
    }
    struct directive directive = directive_parse(format, false);
    if (!directive.conversion || !follow(job, &directive)) return;
    format = directive.end;
  }
}

static struct printing printing_begin(const char *format, va_list arguments) {
  take_call();
  tracer_freeze(format, FREEZE_FORMAT);
  return (struct printing){.arguments = *(const struct arch_va_list *)arguments, .growth = word(0)};
}

/* `room` counts the terminator, and is SIZE_MAX if the function was told of no limit. */
static int printing_end(struct printing *job, const char *format, char *output, size_t room,
                        int result) {
  if (!run_has_begun() || result < 0) return result;
  job->output = output;
  job->size = room ? smaller(result, room - 1) : 0;
  if (room) label_output(job, format);
  struct term length = term_with(OP_ADD, job->growth, result);
  if (room == SIZE_MAX) note_access(word((uintptr_t)output), term_with(OP_ADD, length, 1));
  return give_int(result, length);
}

/* What went to a file that may be read back is printed once more, into memory. */
static int printing_end_in(FILE *stream, struct printing job, const char *format, int result) {
  if (!run_has_begun() || result <= 0 || result >= MAX_SPOOLED || !stream ||
      stream->_fileno <= STDERR_FILENO)
    return result;
  char text[MAX_SPOOLED];
  struct arch_va_list arguments = job.arguments;
  int saved_errno = errno;
  if (REAL_AS(vsnprintf, "vsnprintf")(text, sizeof text, format, (void *)&arguments) == result) {
    printing_end(&job, format, text, sizeof text, result);
    stream_wrote(stream, text, result);
    shadow_clear(text, result);
  }
  errno = saved_errno;
  return result;
}

/* In these macros FIXED is the parameters before the format, and PASSED the same as arguments. */
#define LIST(...) __VA_ARGS__

#define MODEL_VARIADIC(name, with_list, slots, FIXED, PASSED)                                      \
  MODEL(int, name, LIST FIXED const char *format, ...) {                                           \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    __symsan_take_variadic(take_call().waiting, slots, arguments);                                 \
    int result = model_##with_list(LIST PASSED format, arguments);                                 \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }

#define MODEL_TO_MEMORY(name, with_list, slots, FIXED, PASSED, output, room)                       \
  MODEL(int, with_list, LIST FIXED const char *format, va_list arguments) {                        \
    struct printing job = printing_begin(format, arguments);                                       \
    int result = REAL(with_list)(LIST PASSED format, arguments);                                   \
    return printing_end(&job, format, output, room, result);                                       \
  }                                                                                                \
  MODEL_VARIADIC(name, with_list, slots, FIXED, PASSED)

#define MODEL_TO_FILE(name, with_list, slots, FIXED, PASSED, stream)                               \
  MODEL(int, with_list, LIST FIXED const char *format, va_list arguments) {                        \
    struct printing job = printing_begin(format, arguments);                                       \
    return printing_end_in(stream, job, format, REAL(with_list)(LIST PASSED format, arguments));   \
  }                                                                                                \
  MODEL_VARIADIC(name, with_list, slots, FIXED, PASSED)

// clang-format off
MODEL_TO_MEMORY(sprintf, vsprintf, 2, (char *to,), (to,), to, SIZE_MAX)
MODEL_TO_MEMORY(snprintf, vsnprintf, 3, (char *to, size_t room,), (to, room,), to, room)
MODEL_TO_MEMORY(asprintf, vasprintf, 2, (char **to,), (to,), *to, (size_t)result + 1)
MODEL_TO_MEMORY(__sprintf_chk, __vsprintf_chk, 4, (char *to, int level, size_t size,),
                (to, level, size,), to, SIZE_MAX)
MODEL_TO_MEMORY(__snprintf_chk, __vsnprintf_chk, 5, (char *to, size_t room, int level, size_t size,),
                (to, room, level, size,), to, room)
MODEL_TO_MEMORY(__asprintf_chk, __vasprintf_chk, 3, (char **to, int level,), (to, level,), *to,
                (size_t)result + 1)
MODEL_TO_FILE(printf, vprintf, 1, (), (), NULL)
MODEL_TO_FILE(fprintf, vfprintf, 2, (FILE *to,), (to,), to)
MODEL_TO_FILE(dprintf, vdprintf, 2, (int to,), (to,), NULL)
MODEL_TO_FILE(__printf_chk, __vprintf_chk, 2, (int level,), (level,), NULL)
MODEL_TO_FILE(__fprintf_chk, __vfprintf_chk, 3, (FILE *to, int level,), (to, level,), to)
MODEL_TO_FILE(__dprintf_chk, __vdprintf_chk, 3, (int to, int level,), (to, level,), NULL)
// clang-format on
