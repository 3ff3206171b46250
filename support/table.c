#include "support/table.h"

#include "support/alloc.h"

struct table_slot {
  uint64_t key, value;
  bool used;
};

/* The key's slot, or the free one where it belongs. The table is never more than half full. */
static struct table_slot *find(const struct table *table, uint64_t key) {
  size_t at = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  for (;; at++) {
    struct table_slot *slot = &table->slots[at & (table->capacity - 1)];
    if (!slot->used || slot->key == key) return slot;
  }
}

static void grow(struct table *table) {
  struct table old = *table;
  table->capacity = old.capacity ? 2 * old.capacity : 16;
  table->slots = xcalloc(table->capacity, sizeof *table->slots);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].used) *find(table, old.slots[i].key) = old.slots[i];
  free(old.slots);
}

uint64_t *table_at(struct table *table, uint64_t key) {
  if (2 * table->count >= table->capacity) grow(table);
  struct table_slot *slot = find(table, key);
  if (!slot->used) {
    *slot = (struct table_slot){.key = key, .used = true};
    table->count++;
  }
  return &slot->value;
}

uint64_t table_get(const struct table *table, uint64_t key) {
  return table->capacity ? find(table, key)->value : 0;
}

bool table_add(struct table *table, uint64_t key) {
  uint64_t *value = table_at(table, key);
  if (*value) return false;
  *value = 1;
  return true;
}

struct table table_copy(const struct table *table) {
  struct table copy = *table;
  if (table->slots) copy.slots = xmemdup(table->slots, table->capacity * sizeof *table->slots);
  return copy;
}

void table_free(struct table *table) {
  free(table->slots);
  *table = (struct table){0};
}
