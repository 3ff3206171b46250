/* Which fields of a struct a caller can be said to see. C shows much in its headers that is state,
 * which a refactoring is free to change, so the tests decide: by the headers that they include, and
 * the fields that they name. */
#pragma once

#include "engine/base/base.h"
#include "model/type.h"

struct visible {
  struct table files, fields; /* hashes of names */
};

struct visible visible_read(const struct base *base);
void visible_free(struct visible *visible);

/* Whether test code or a driver has the record's definition. */
bool visible_has_record(const struct visible *visible, const struct type *record);

/* Whether test code has this word after a dot or an arrow. */
bool visible_has_field(const struct visible *visible, const char *name);
