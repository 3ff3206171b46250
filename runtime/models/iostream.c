/* Models of the parts of C++'s streams that are compiled into libstdc++ or libc++, and so are not
 * instrumented. They all work on a stream buffer, whose bytes have labels, so each model finds in
 * the buffer what the real function took from it. The layouts are those of the stable ABIs. */
#include "runtime/models/numbers.h"
#include "runtime/models/read_source.h"

/* The pointers in a std::streambuf. */
struct areas {
  const char *begin, *next, *end;
  const char *put_begin, *put_next;
};

/* Offsets of members, and the flags for bases. */
struct library {
  unsigned areas;         /* in a streambuf */
  unsigned buffer, flags; /* in a basic_ios */
};

static const struct library gnu = {8, 232, 24}, llvm = {16, 40, 8};

enum { DECIMAL = 1 << 1, HEXADECIMAL = 1 << 3, OCTAL = 1 << 6 };

static const struct areas *areas_of(const struct library *library, const char *buffer) {
  static const struct areas none;
  return buffer ? (const struct areas *)(buffer + library->areas) : &none;
}

/* The basic_ios is a virtual base, whose offset is three words before the virtual table. */
static const char *ios_of(const char *stream) {
  return stream + (*(const long *const *)stream)[-3];
}

static const struct areas *stream_areas(const struct library *library, const char *stream) {
  return areas_of(library, *(const char *const *)(ios_of(stream) + library->buffer));
}

static bool same_bytes(const char *a, const char *b, size_t size) {
  while (size && a[size - 1] == b[size - 1])
    size--;
  return size == 0;
}

#define GNU_TRAITS "IcSt11char_traitsIcEE"
#define GNU_STRINGBUF "_ZNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE"
#define LLVM_CLASS(name) "_ZNSt3__1" name "IcNS_11char_traitsIcEEE"

/* Characters. */

static int give_character(const struct areas *areas, bool consumed, int character) {
  if (character < 0 || !areas->next || areas->next - areas->begin < consumed) return character;
  struct term byte = term_at(areas->next - consumed, 1);
  return byte.bits == (uint64_t)character ? give_int(character, term_resize(byte, 32, false))
                                          : character;
}

/* An unbuffered stream calls getc, whose label is then the one that the caller finds. */
#define MODEL_GET(name, symbol, find_areas, library, consumes)                                     \
  MODEL_OF_SYMBOL(int, name, symbol, char *self) {                                                 \
    take_call();                                                                                   \
    int character = REAL_AS(model_##name, symbol)(self);                                           \
    return give_character(find_areas(&(library), self), consumes, character);                      \
  }

MODEL_GET(gnu_uflow, "_ZNSt15basic_streambuf" GNU_TRAITS "5uflowEv", areas_of, gnu, true)
MODEL_GET(gnu_file_underflow, "_ZNSt13basic_filebuf" GNU_TRAITS "9underflowEv", areas_of, gnu,
          false)
MODEL_GET(gnu_string_underflow, GNU_STRINGBUF "9underflowEv", areas_of, gnu, false)
MODEL_GET(llvm_uflow, LLVM_CLASS("15basic_streambuf") "5uflowEv", areas_of, llvm, true)
MODEL_GET(llvm_file_underflow, LLVM_CLASS("13basic_filebuf") "9underflowEv", areas_of, llvm, false)
MODEL_GET(llvm_get, LLVM_CLASS("13basic_istream") "3getEv", stream_areas, llvm, true)
MODEL_GET(llvm_peek, LLVM_CLASS("13basic_istream") "4peekEv", stream_areas, llvm, false)

static void label_put(const struct areas *areas, struct term character) {
  if (character.label && areas->put_next > areas->put_begin &&
      (uint8_t)areas->put_next[-1] == (uint8_t)character.bits)
    shadow_store(areas->put_next - 1, term_extract(character, 0, 8));
}

#define MODEL_PUT(name, symbol, find_areas, type)                                                  \
  MODEL_OF_SYMBOL(void *, name, symbol, char *self, type character) {                              \
    struct term put = argument(take_call(), 1, character, 8 * sizeof character);                   \
    void *result = REAL_AS(model_##name, symbol)(self, character);                                 \
    label_put(find_areas(&gnu, self), put);                                                        \
    return result;                                                                                 \
  }

MODEL_PUT(gnu_overflow, GNU_STRINGBUF "8overflowEi", areas_of, int)
MODEL_PUT(gnu_put, "_ZNSo3putEc", stream_areas, char)
MODEL_PUT(gnu_insert, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c", stream_areas, char)

/* Blocks. Both libraries move one character by itself whenever a buffer is refilled or grows. */

static long after_write(const struct areas *areas, const char *from, long size) {
  take_call();
  if (size > 0 && areas->put_next - areas->put_begin >= size)
    copy_labels(areas->put_next - size, from, size);
  return size;
}

#define MODEL_WRITE(library, symbol)                                                               \
  MODEL_OF_SYMBOL(long, library##_write, symbol, char *self, const char *from, long size) {        \
    long written = REAL_AS(model_##library##_write, symbol)(self, from, size);                     \
    return after_write(areas_of(&(library), self), from, written);                                 \
  }

MODEL_WRITE(gnu, "_ZNSt15basic_streambuf" GNU_TRAITS "6xsputnEPKcl")
MODEL_WRITE(llvm, LLVM_CLASS("15basic_streambuf") "6xsputnEPKcl")

/* Where in the input the `size` bytes that were just read began; -1 if they are not the input's. */
static long offset_of_read(const char *bytes, long size) {
  if (!tracer.has_file) return -1;
  if (size <= 0) return (long)tracer.length;
  long last = input_offset_of(bytes + size - 1), first = last + 1 - size;
  if (last < 0 || first < 0 || !same_bytes(bytes, (const char *)tracer.input + first, size))
    return -1;
  shadow_label_input(bytes, first, size);
  return first;
}

#define MODEL_READ(name, symbol)                                                                   \
  MODEL_OF_SYMBOL(long, name, symbol, char *self, char *to, long size) {                           \
    struct term wanted = size_argument(take_call(), 2, size);                                      \
    long result = REAL_AS(model_##name, symbol)(self, to, size);                                   \
    return after_read(to, wanted, result);                                                         \
  }

static long after_read(char *to, struct term wanted, long result) {
  take_call();
  long offset = offset_of_read(to, result);
  struct term got = offset < 0 ? word(result) : bytes_read(offset, wanted);
  if (got.bits != (uint64_t)result) return result; /* a copy of the input, in another stream */
  note_access(word((uintptr_t)to), got);
  return (long)give(result, got);
}

MODEL_READ(gnu_read, "_ZNSt13basic_filebuf" GNU_TRAITS "6xsgetnEPcl")
MODEL_READ(llvm_read, LLVM_CLASS("15basic_streambuf") "6xsgetnEPcl")

#define LLVM_DRAIN LLVM_CLASS("13basic_ostream") "lsEPNS_15basic_streambufIcS2_EE"

/* `text << file.rdbuf()`, which libc++ does a character at a time. */
MODEL_OF_SYMBOL(void *, llvm_drain, LLVM_DRAIN, char *stream, void *source) {
  const struct areas *areas = stream_areas(&llvm, stream);
  long before = areas->put_next - areas->put_begin;
  REAL_AS(model_llvm_drain, LLVM_DRAIN)(stream, source);
  take_call();
  size_t size = areas->put_next - areas->put_begin - before;
  if (tracer.has_file && size <= tracer.length &&
      same_bytes(areas->put_next - size, (const char *)tracer.input + tracer.length - size, size))
    shadow_label_input(areas->put_next - size, tracer.length - size, size);
  return stream;
}

#define LLVM_FILL                                                                                  \
  "_ZNSt3__115basic_stringbufIcNS_11char_traitsIcEENS_9allocatorIcEEE3strERKNS_12basic_"           \
  "stringIcS2_S4_EE"

/* stringbuf::str(text). A short text lies in the string itself, and is copied through registers. */
MODEL_OF_SYMBOL(void, llvm_fill, LLVM_FILL, char *buffer, const char *text) {
  REAL_AS(model_llvm_fill, LLVM_FILL)(buffer, text);
  take_call();
  const struct areas *areas = areas_of(&llvm, buffer);
  bool is_long = text[0] & 1;
  if (!is_long) copy_labels(areas->begin, text + 1, areas->end - areas->begin);
}

/* Lines and words, which libc++ has in its headers. */

struct gnu_string {
  char *characters;
  size_t size;
};

/* Labels the string from where it was read, which ends `skipped` characters before the buffer's
 * position. Null if the buffer no longer holds it all. */
static const char *label_string(const struct gnu_string *string, const struct areas *areas,
                                size_t skipped) {
  take_call();
  if (!run_has_begun() || (size_t)(areas->next - areas->begin) < string->size + skipped)
    return NULL;
  const char *source = areas->next - skipped - string->size;
  if (!same_bytes(source, string->characters, string->size)) return NULL;
  shadow_copy(string->characters, source, string->size);
  return source;
}

#define GNU_STRING_READER(name, rest)                                                              \
  "_ZSt" name "IcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_string"   \
  "IS4_S5_T1_EE" rest

MODEL_OF_SYMBOL(void *, gnu_line, GNU_STRING_READER("7getline", "S4_"), char *stream,
                struct gnu_string *line, char delimiter) {
  REAL_AS(model_gnu_line, GNU_STRING_READER("7getline", "S4_"))(stream, line, delimiter);
  const struct areas *areas = stream_areas(&gnu, stream);
  bool is_delimited = areas->next > areas->begin && areas->next[-1] == delimiter;
  const char *source = label_string(line, areas, is_delimited);
  struct term size = word(line->size + 1);
  if (source)
    size =
        line_length(source, line->size + is_delimited, delimiter, areas->next == areas->end, size);
  explain_at(&line->size, line->size || is_delimited ? term_with(OP_SUB, size, 1) : word(0));
  return stream;
}

MODEL_OF_SYMBOL(void *, gnu_word, GNU_STRING_READER("rs", ""), char *stream,
                struct gnu_string *text) {
  REAL_AS(model_gnu_word, GNU_STRING_READER("rs", ""))(stream, text);
  label_string(text, stream_areas(&gnu, stream), 0);
  return stream;
}

/* Numbers. */

static int base_of(const struct library *library, const char *ios) {
  uint32_t flags = *(const uint32_t *)(ios + library->flags);
  return flags & DECIMAL ? 10 : flags & HEXADECIMAL ? 16 : flags & OCTAL ? 8 : 0;
}

/* `start` is where the buffer stood before; null if it was empty and has been refilled since. */
static void label_number(const char *start, const struct areas *areas, int base, void *number,
                         unsigned size, bool is_real) {
  take_call();
  clear_labels(number, size);
  if (!start) start = areas->begin;
  if (!run_has_begun() || start < areas->begin || start >= areas->next) return;
  struct numeral numeral = {start, areas->next, areas->next < areas->end};
  struct term end = word(0);
  struct term value = is_real ? real_value(numeral) : integer_value(numeral, base, &end);
  if (end.label) explain_at(&areas->next, end);
  shadow_store(number, converted(value, read_bits(number, size), 8 * size, is_real));
}

struct iterator {
  char *buffer;
  int character;
};

#define GNU_NUMBER(method, code)                                                                   \
  "_ZNKSt7num_getIcSt19istreambuf_iterator" GNU_TRAITS "E" method "ES3_S3_RSt8ios_baseRSt12_"      \
  "Ios_IostateR" #code
#define LLVM_NUMBER(code) LLVM_CLASS("13basic_istream") "rsER" #code

/* `code` is the number's type, as it is mangled. libstdc++ reads a short or an int as a long. */
#define MODEL_LLVM_NUMBER(code, type, is_real)                                                     \
  MODEL_OF_SYMBOL(void *, llvm_number_##code, LLVM_NUMBER(code), char *stream, void *number) {     \
    const struct areas *areas = stream_areas(&llvm, stream);                                       \
    const char *start = areas->next;                                                               \
    REAL_AS(model_llvm_number_##code, LLVM_NUMBER(code))(stream, number);                          \
    label_number(start, areas, base_of(&llvm, ios_of(stream)), number, sizeof(type), is_real);     \
    return stream;                                                                                 \
  }
#define MODEL_GNU_NUMBER(name, symbol, type, is_real)                                              \
  MODEL_OF_SYMBOL(struct iterator, name, symbol, const void *facet, struct iterator from,          \
                  struct iterator to, char *ios, int *state, void *number) {                       \
    const struct areas *areas = areas_of(&gnu, from.buffer);                                       \
    const char *start = areas->next;                                                               \
    from = REAL_AS(model_##name, symbol)(facet, from, to, ios, state, number);                     \
    label_number(start, areas, base_of(&gnu, ios), number, sizeof(type), is_real);                 \
    return from;                                                                                   \
  }
#define MODEL_NUMBER(code, type, is_real)                                                          \
  MODEL_LLVM_NUMBER(code, type, is_real)                                                           \
  MODEL_GNU_NUMBER(gnu_get_##code, GNU_NUMBER("3get", code), type, is_real)                        \
  MODEL_GNU_NUMBER(gnu_do_get_##code, GNU_NUMBER("6do_get", code), type, is_real)

MODEL_LLVM_NUMBER(s, short, false)
MODEL_LLVM_NUMBER(i, int, false)
MODEL_NUMBER(t, unsigned short, false)
MODEL_NUMBER(j, unsigned, false)
MODEL_NUMBER(l, long, false)
MODEL_NUMBER(m, unsigned long, false)
MODEL_NUMBER(x, long long, false)
MODEL_NUMBER(y, unsigned long long, false)
MODEL_NUMBER(f, float, true)
MODEL_NUMBER(d, double, true)
