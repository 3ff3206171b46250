/* Spells numbers and texts as C or C++. */
#pragma once

#include "engine/export/recorded/writer.h"

/* Of a number or an enumerator. */
const char *literal_of_number(struct writer *writer, struct value value);

/* Null unless the number is a printable character, or one with a letter for an escape. */
const char *literal_of_character(struct writer *writer, uint64_t number);

const char *literal_of_text(struct writer *writer, const void *bytes, size_t size);

/* In braces. Unlike a text, it can fill an array to its last byte in C++. */
const char *literal_of_list(struct writer *writer, const struct type *element, const uint8_t *bytes,
                            size_t size);

/* A number as it lies in memory. */
struct value number_in_memory(const struct type *type, const uint8_t *bytes);

/* The terminated text at an address, or null. */
const char *text_in_memory(const struct memory *memory, uint64_t address);

/* Whether the bytes are the case's, perhaps with zeros after them. */
bool bytes_are_input(const struct writer *writer, const void *bytes, size_t size);

/* For an argument of a call that starts at the memory's present moment: a literal, or a new
 * variable that holds a long one. Null unless it is a text that the function only reads. */
const char *literal_of_text_argument(struct writer *writer, const struct call *call, size_t index);

/* That of the parameter which gets the argument; or null. */
const char *parameter_name(const struct call *call, size_t index);
