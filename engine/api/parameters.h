/* Chooses the slots for a parameter or a field, from its type, its name and its neighbours. A wrong
 * guess is a false alarm or lost coverage, so where in doubt it takes what is legal either way: a
 * text with a terminator, or a block that is larger than any that is likely to be needed. */
#pragma once

#include "engine/api/builder.h"
#include "engine/api/objects.h"

/* A value for each parameter or field in the list, each with its location. The caller frees the
 * array. */
int *values_for_items(struct builder *builder, const items_t *items,
                      const struct location *locations);

/* For one that stands alone. */
int value_for(struct builder *builder, const char *name, CXType type);

/* A pointer to an object of the type `target`. */
int value_for_object(struct builder *builder, const char *name, struct record *record,
                     CXType target, uint16_t flags);

/* A pointer to some elements, and their number, which is a value of `count_type`. */
struct elements {
  int first, count;
};
struct elements values_for_elements(struct builder *builder, const char *name, CXType element,
                                    const char *count_type);

/* A number from 0 to `most`. */
int value_for_count(struct builder *builder, const char *name, const char *type, unsigned most);

/* Whether a text of this name is the path of a file. */
bool names_a_file(const struct builder *builder, const char *name);
