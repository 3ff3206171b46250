/* Stores the variants of an object file inside it, each in an ELF section that the linker leaves
 * out. So they follow it through ar, `ld -r`, mv and `make clean`, and are never out of date. */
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

/* Records are runs of bytes, each after its size in 64 bits. */
void records_append(struct bytes *records, struct span content);
void records_split(struct span records, spans_t *contents);

/* Whether it is a relocatable x86-64 ELF file with a sound table of sections. */
bool object_is_valid(struct span file);

/* Adds a variant to a valid object. `content` is the variant's object file; the compiler's
 * messages, if that did not compile; or an order to build it later, as in deferred_object.h. */
void object_add_variant(struct bytes *object, enum variant variant, struct span content);

/* The contents added for that variant: none if we did not compile the file, and several after
 * `ld -r`. They point into `file`. */
spans_t object_variants(struct span file, enum variant variant);
bool object_has_variant(struct span file, enum variant variant);

/* An object file that holds nothing but the note. */
struct bytes object_of_note(const struct variant_note *note);

/* Hashes the notes of a program or library that was linked with --build-id. That stands for all of
 * its content, at the cost of reading a page. */
uint64_t object_hash_build_id(const char *path, uint64_t seed);
