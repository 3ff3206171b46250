/* An object file carries its own twins, each variant in a section that the linker leaves out. So
 * they go wherever it goes, through ar, `ld -r`, mv and `make clean`, and are never out of date. */
#pragma once

#include "protocol/variant_note.h"
#include "support/bytes.h"

/* Bytes that belong to someone else. */
struct span {
  const uint8_t *data;
  size_t size;
};

typedef VEC(struct span) spans_t;

static inline struct span span_of(const struct bytes *bytes) {
  return (struct span){bytes->data, bytes->size};
}

/* Whether it is a relocatable x86-64 ELF file with a sound table of sections. */
bool object_is_valid(struct span file);

/* `twin` is an object file, or the compiler's complaint if there is none. `object` is valid. */
void object_add_twin(struct bytes *object, enum variant variant, struct span twin);

/* What was added: nothing for a file that is not ours, and several after `ld -r`. */
spans_t object_twins(struct span file, enum variant variant);
bool object_has_twin(struct span file, enum variant variant);

/* An object file that holds nothing but the note. */
struct bytes object_of_note(const struct variant_note *note);
