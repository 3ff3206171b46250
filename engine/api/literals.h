/* Spells the data of an argument as C or C++ source. */
#pragma once

#include "engine/api/api.h"

/* The first `slot->size` bytes, padded with zeros. */
uint64_t number_in(const struct slot *slot, const uint8_t *data, size_t size);

/* A number of the slot's size and kind. */
void append_number(struct bytes *sink, const struct slot *slot, uint64_t bits);

/* What an array of `count` such numbers is initialised with: a string if that can be, or else a
 * list in braces. C++ does not let a string fill an array to its last byte. */
void append_initialiser(struct bytes *sink, const struct slot *slot, const uint8_t *data,
                        size_t count, bool may_be_string);

void append_string(struct bytes *sink, const uint8_t *data, size_t size);
