/* Shadow memory: for each byte of the program, a flag that says whether it has a label, and a byte
 * label that says where it came from. Code that is not instrumented writes without telling us, so a
 * byte label is used only if its expression has the value that the byte has. */
#pragma once

#include "runtime/trace/term.h"

/* A byte label is 0, or an offset in the input, or one byte of a node's value. So labelling the
 * input and storing a value make no nodes, and loading a whole value gives its label back. */
typedef uint32_t byte_label_t;

#define BYTE_OF_INPUT UINT32_C(0x80000000)

static inline byte_label_t byte_label_of_input(size_t offset) { return BYTE_OF_INPUT | offset; }
static inline byte_label_t byte_label_of_node(label_t label, unsigned byte) {
  return label << 3 | byte;
}
static inline label_t byte_label_node(byte_label_t byte_label) { return byte_label >> 3; }

/* Zeroes the byte labels whose values are not those of `bytes`. False if there were any. */
bool byte_labels_validate(byte_label_t *byte_labels, const uint8_t *bytes, size_t size);
/* The term that up to 8 valid byte labels make, where `bits` is their value. */
struct term byte_labels_to_term(const byte_label_t *byte_labels, unsigned size, uint64_t bits);
void byte_labels_from_term(byte_label_t *byte_labels, unsigned size, struct term term);

bool shadow_init(void);
struct extent shadow_extent(void);
/* Clears every flag, in a time that follows the number of pages that had one. */
void shadow_empty(void);

/* A watched byte has no label, but makes the next access call its hook all the same. */
enum { FLAG_LABELLED = 1, FLAG_WATCHED = 2 };

static inline uint8_t shadow_flag(const void *address) {
  return __symsan_shadow.flags[(uintptr_t)address & __symsan_shadow.mask];
}

static inline bool shadow_has_label(const void *address) {
  return shadow_flag(address) == FLAG_LABELLED;
}

/* The rest, but for input_offset_of, may be called only once the run has begun. */
bool shadow_any(const void *address, size_t size) SHARED(shadow_any);
void shadow_read(const void *address, byte_label_t *byte_labels, size_t size) SHARED(shadow_read);
void shadow_write(const void *address, const byte_label_t *byte_labels, size_t size);
void shadow_clear(const void *address, size_t size) SHARED(shadow_clear);
void shadow_watch(const void *address, size_t size);
/* The two ranges may overlap. */
void shadow_copy(const void *to, const void *from, size_t size) SHARED(shadow_copy);
void shadow_label_input(const void *address, size_t offset, size_t size) SHARED(shadow_label_input);
/* Whether that has been done, as far as the first and last of the labels show. */
bool shadow_holds_input(const void *address, size_t offset, size_t size) SHARED(shadow_holds_input);

/* The offset in the input that this byte is a copy of, or -1. */
long input_offset_of(const void *address) SHARED(input_offset_of);

/* There is a zero character here. If it ends a copy of a terminated input, it becomes that input's
 * terminator, so that the solver can ask for the copy to be longer. */
void shadow_adopt_terminator(const void *address, unsigned size) SHARED(shadow_adopt_terminator);

/* The term of `size` bytes that hold `bits`, or did when the program read them. */
struct term shadow_load(const void *address, unsigned size, uint64_t bits) SHARED(shadow_load);
void shadow_store(const void *address, struct term term) SHARED(shadow_store);
