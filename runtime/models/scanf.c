/* Models of the scanf family. After the real call the format is parsed again, and the real function
 * is asked how much text each directive took. */
#include "runtime/models/directive.h"
#include "runtime/models/numbers.h"
#include "runtime/models/streams.h"
#include "runtime/trace/tracer.h"

#include <errno.h>
#include <stdarg.h>

enum { MAX_DIRECTIVE = 300, MAX_SCANNED = 1024 };

/* How many characters the directive takes from the text; -1 if it fails. */
static int measure(const struct directive *directive, const char *text) {
  char format[MAX_DIRECTIVE + sizeof "%*%n"] = "%*";
  const char *from = directive->start + 1 + directive->stars;
  if (directive->end - from > MAX_DIRECTIVE) return -1;
  char *to = format + 2;
  while (from < directive->end)
    *to++ = *from++;
  *to++ = '%';
  *to = 'n';
  int taken = -1;
  REAL_AS(sscanf, "__isoc99_sscanf")(text, format, &taken);
  return taken;
}

static void label_number(const struct directive *directive, struct numeral numeral, void *target) {
  bool is_real = directive_is_real(directive);
  unsigned size = is_real && !directive->is_long ? sizeof(float) : directive->size;
  int base = directive->conversion == 'i' ? 0 : (int)directive_base(directive);
  struct term end = word(0);
  struct term value = is_real ? real_value(numeral) : integer_value(numeral, base, &end);
  if (directive->end[0]) record_value(end); /* the next directive starts there */
  if (target) shadow_store(target, converted(value, read_bits(target, size), 8 * size, is_real));
}

/* A word that has no width, or a generous one, may overflow its buffer if it is longer. */
static void label_word(const struct directive *directive, const char *start, size_t size,
                       char *target) {
  if (!target || directive->is_long) return;
  shadow_copy(target, start, size);
  if (directive->conversion != 'c') shadow_clear(target + size, 1);
  if (directive->conversion == 's' && directive->width < 0 && !start[size])
    note_access(word((uintptr_t)target),
                term_with(OP_ADD, text_length(start, 1, size, SIZE_MAX), 1));
}

/* Returns the rest of the text, or null if the scan ended here. */
static const char *follow(const struct directive *directive, const char *text, void *target) {
  char conversion = directive->conversion;
  if (conversion == 'n') {
    if (target) shadow_clear(target, directive->size);
    return text;
  }
  int taken = measure(directive, text);
  const char *start = conversion == 'c' || conversion == '[' ? text : skip_space(text);
  const char *end = text + (taken < 0 ? 0 : taken);
  if (directive_base(directive) || directive_is_real(directive)) {
    bool may_grow = directive->width < 0;
    label_number(directive, (struct numeral){text, end, may_grow}, taken < 0 ? NULL : target);
  } else if (taken >= 0 && conversion != 'p') {
    label_word(directive, start, end - start, target);
  }
  return taken < 0 ? NULL : end;
}

static const char *match_character(const char *text, char wanted) {
  if (is_space(wanted)) return skip_space(text);
  record_condition(term_with(OP_EQ, term_at(text, 1), (uint8_t)wanted));
  return *text == wanted ? text + 1 : NULL;
}

static void label_scan(const char *text, const char *format, va_list targets) {
  while (text && *format) {
    if (*format != '%') {
      text = match_character(text, *format++);
      continue;
    }
    struct directive directive = directive_parse(format, true);
    format = directive.end;
    if (!directive.conversion) {
      record_loss(LOSS_CONVERSION);
      return;
    }
    text = directive.conversion == '%'
               ? match_character(match_character(text, ' '), '%')
               : follow(&directive, text, directive.stars ? NULL : va_arg(targets, void *));
  }
}

typedef int string_scanner(const char *text, const char *format, va_list targets);
typedef int stream_scanner(FILE *stream, const char *format, va_list targets);

static int scan_string(string_scanner *real, const char *text, const char *format,
                       va_list targets) {
  note_access(pointer_argument(take_call(), 0, text), word(1));
  tracer_freeze(format, FREEZE_FORMAT);
  va_list again;
  va_copy(again, targets);
  int result = real(text, format, targets), saved_errno = errno;
  if (any_label(text, real_strnlen(text, MAX_SCANNED) + 1)) label_scan(text, format, again);
  va_end(again);
  errno = saved_errno;
  return result;
}

static int scan_stream(stream_scanner *real, FILE *stream, const char *format, va_list targets) {
  take_call();
  tracer_freeze(format, FREEZE_FORMAT);
  struct read_source source = reading_begin(stream);
  va_list again;
  va_copy(again, targets);
  int result = real(stream, format, targets), saved_errno = errno;
  char text[MAX_SCANNED];
  if (reading_text(&source, text, sizeof text)) {
    label_scan(text, format, again);
    shadow_clear(text, sizeof text);
  }
  reading_end(stream, &source);
  va_end(again);
  errno = saved_errno;
  return result;
}

#define MODEL_VARIADIC_SCAN(name, call, ...)                                                       \
  MODEL(int, name, __VA_ARGS__, ...) {                                                             \
    va_list targets;                                                                               \
    va_start(targets, format);                                                                     \
    int result = call;                                                                             \
    va_end(targets);                                                                               \
    return result;                                                                                 \
  }

#define MODEL_SCANS(prefix)                                                                        \
  MODEL(int, prefix##vsscanf, const char *text, const char *format, va_list targets) {             \
    return scan_string(REAL(prefix##vsscanf), text, format, targets);                              \
  }                                                                                                \
  MODEL(int, prefix##vfscanf, FILE *stream, const char *format, va_list targets) {                 \
    return scan_stream(REAL(prefix##vfscanf), stream, format, targets);                            \
  }                                                                                                \
  MODEL(int, prefix##vscanf, const char *format, va_list targets) {                                \
    return model_##prefix##vfscanf(stdin, format, targets);                                        \
  }                                                                                                \
  MODEL_VARIADIC_SCAN(prefix##sscanf, model_##prefix##vsscanf(text, format, targets),              \
                      const char *text, const char *format)                                        \
  MODEL_VARIADIC_SCAN(prefix##fscanf, model_##prefix##vfscanf(stream, format, targets),            \
                      FILE *stream, const char *format)                                            \
  MODEL_VARIADIC_SCAN(prefix##scanf, model_##prefix##vfscanf(stdin, format, targets),              \
                      const char *format)

MODEL_SCANS()
MODEL_SCANS(__isoc99_)
MODEL_SCANS(__isoc23_)
