/* A hash table from 64-bit keys, usually hashes, to 64-bit values. All zero is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table {
  struct table_slot *slots;
  size_t count, capacity;
};

/* The key's value, which starts at 0. The pointer holds until the next call that adds a key. */
uint64_t *table_at(struct table *table, uint64_t key);
/* The key's value, or 0. */
uint64_t table_get(const struct table *table, uint64_t key);
/* For use as a set: gives the key the value 1 and returns true, if its value was 0. */
bool table_add(struct table *table, uint64_t key);
struct table table_copy(const struct table *table);
void table_free(struct table *table);
