/* The parts of libstdc++'s input streams that no header defines, and so cannot be instrumented:
 * refilling a buffer, and reading a line, a word or a number. Each takes its characters from a
 * stream buffer, which has labels; the structs here follow the library's stable ABI. */
#include "runtime/models/files.h"
#include "runtime/models/numbers.h"

struct stream_buffer {
  const void *virtuals;
  const char *begin, *next, *end;
  const char *put_begin, *put_next;
};

struct string {
  char *characters;
  size_t size;
};

struct iterator {
  struct stream_buffer *buffer;
  int character;
};

/* Offsets in a std::basic_ios, and its flags for a base. */
enum { IOS_FLAGS = 24, IOS_BUFFER = 232, DECIMAL = 1 << 1, HEXADECIMAL = 1 << 3, OCTAL = 1 << 6 };

#define STREAMBUF "_ZNSt15basic_streambufIcSt11char_traitsIcEE"
#define FILEBUF "_ZNSt13basic_filebufIcSt11char_traitsIcEE"
#define STRINGBUF "_ZNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE"

static int give_character(const struct stream_buffer *buffer, bool consumed, int character) {
  take_call();
  if (character < 0 || buffer->next - buffer->begin < consumed || !buffer->next) return character;
  struct term byte = term_at(buffer->next - consumed, 1);
  return byte.bits == (uint64_t)character ? give_int(character, term_resize(byte, 32, false))
                                          : character;
}

#define MODEL_REFILL(name, symbol, consumes)                                                       \
  MODEL_OF_SYMBOL(int, name, symbol, struct stream_buffer *buffer) {                               \
    return give_character(buffer, consumes, REAL_AS(model_##name, symbol)(buffer));                \
  }

MODEL_REFILL(uflow, STREAMBUF "5uflowEv", true)
MODEL_REFILL(file_underflow, FILEBUF "9underflowEv", false)
MODEL_REFILL(string_underflow, STRINGBUF "9underflowEv", false)

MODEL_OF_SYMBOL(long, file_read, FILEBUF "6xsgetnEPcl", void *buffer, char *to, long size) {
  struct term wanted = size_argument(take_call(), 2, size);
  long result = REAL_AS(model_file_read, FILEBUF "6xsgetnEPcl")(buffer, to, size);
  take_call();
  long offset = result > 0 ? input_offset_of(to) : tracer.has_file ? (long)tracer.length : -1;
  if (offset < 0) return result;
  struct term got = bytes_read(offset, wanted);
  note_access(word((uintptr_t)to), got);
  return give(result, got);
}

/* The character that makes the buffer grow is stored without a copy. */
MODEL_OF_SYMBOL(long, put, STREAMBUF "6xsputnEPKcl", struct stream_buffer *buffer, const char *from,
                long size) {
  long result = REAL_AS(model_put, STREAMBUF "6xsputnEPKcl")(buffer, from, size);
  take_call();
  if (result > 0 && buffer->put_next - buffer->put_begin >= result)
    copy_labels(buffer->put_next - result, from, result);
  return result;
}

/* The basic_ios is a virtual base, whose offset is three words before the virtual table. */
static const struct stream_buffer *buffer_of(const char *stream) {
  const char *ios = stream + (*(const long *const *)stream)[-3];
  return *(const struct stream_buffer *const *)(ios + IOS_BUFFER);
}

/* Where the string's characters came from, `skipped` before the buffer's position. Null if the
 * buffer no longer holds them all. */
static const char *source_of(const struct string *string, const struct stream_buffer *buffer,
                             size_t skipped) {
  if (!run_has_begun() || !buffer ||
      (size_t)(buffer->next - buffer->begin) < string->size + skipped)
    return NULL;
  const char *source = buffer->next - skipped - string->size;
  for (size_t i = 0; i < string->size; i++)
    if (source[i] != string->characters[i]) return NULL;
  shadow_copy(string->characters, source, string->size);
  return source;
}

#define GETLINE                                                                                    \
  "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_"         \
  "stringIS4_"                                                                                     \
  "S5_T1_EES4_"

MODEL_OF_SYMBOL(void *, getline_string, GETLINE, char *stream, struct string *line,
                char delimiter) {
  take_call();
  REAL_AS(model_getline_string, GETLINE)(stream, line, delimiter);
  const struct stream_buffer *buffer = buffer_of(stream);
  bool is_delimited = buffer && buffer->next > buffer->begin && buffer->next[-1] == delimiter;
  const char *source = source_of(line, buffer, is_delimited);
  struct term size = word(line->size);
  if (source) {
    size = line_length(source, line->size + is_delimited, delimiter, word(line->size + 1));
    size = term_with(OP_SUB, size, 1);
  }
  explain_at(&line->size, size);
  take_call();
  return stream;
}

#define READ_WORD                                                                                  \
  "_ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_"  \
  "T1_EE"

MODEL_OF_SYMBOL(void *, read_word, READ_WORD, char *stream, struct string *text) {
  take_call();
  REAL_AS(model_read_word, READ_WORD)(stream, text);
  source_of(text, buffer_of(stream), 0);
  take_call();
  return stream;
}

static int base_of(const char *ios) {
  uint32_t flags = *(const uint32_t *)(ios + IOS_FLAGS);
  return flags & DECIMAL ? 10 : flags & HEXADECIMAL ? 16 : flags & OCTAL ? 8 : 0;
}

static void label_number(const struct stream_buffer *before, const struct stream_buffer *after,
                         const char *ios, void *number, unsigned size, bool is_real) {
  take_call();
  clear_labels(number, size);
  if (!run_has_begun() || before->next == before->end || after->next < before->next ||
      after->next > before->end)
    return;
  bool has_more = after->next < after->end;
  if (after->next == before->next && before->end - before->next < 2) return;
  struct numeral numeral = {before->next, after->next, has_more};
  struct term end = word(0);
  struct term value = is_real ? real_value(numeral) : integer_value(numeral, base_of(ios), &end);
  explain_at(&after->next, end.label ? end : word((uintptr_t)after->next));
  shadow_store(number, converted(value, read_bits(number, size), 8 * size, is_real));
}

#define NUM_GET(code)                                                                              \
  "_ZNKSt7num_getIcSt19istreambuf_iteratorIcSt11char_traitsIcEEE6do_getES3_S3_RSt8ios_baseRSt12_"  \
  "Ios_IostateR" #code

/* `code` is the number's type, as it is mangled. */
#define MODEL_NUM_GET(code, size, is_real)                                                         \
  MODEL_OF_SYMBOL(struct iterator, num_get_##code, NUM_GET(code), const void *facet,               \
                  struct iterator from, struct iterator to, char *ios, int *state, void *number) { \
    struct stream_buffer before = from.buffer ? *from.buffer : (struct stream_buffer){0};          \
    struct iterator rest =                                                                         \
        REAL_AS(model_num_get_##code, NUM_GET(code))(facet, from, to, ios, state, number);         \
    label_number(&before, from.buffer ? from.buffer : &before, ios, number, size, is_real);        \
    return rest;                                                                                   \
  }

MODEL_NUM_GET(t, sizeof(short), false)
MODEL_NUM_GET(j, sizeof(int), false)
MODEL_NUM_GET(l, sizeof(long), false)
MODEL_NUM_GET(m, sizeof(long), false)
MODEL_NUM_GET(x, sizeof(long long), false)
MODEL_NUM_GET(y, sizeof(long long), false)
MODEL_NUM_GET(f, sizeof(float), true)
MODEL_NUM_GET(d, sizeof(double), true)
