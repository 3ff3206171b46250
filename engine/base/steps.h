/* Has the compiler wrapper repeat one of the project's compilations or links, for the base. */
#pragma once

#include "engine/driver/built.h"
#include "support/bytes.h"

struct base_place {
  const struct built *built;
  const char *directory; /* the base's */
};

/* Each returns false if it fails, with the compiler's messages in `log`. */
bool base_compile(struct base_place place, const struct compilation *compilation,
                  struct bytes *log);
bool base_link(struct base_place place, const struct linking *link, struct bytes *log);

/* The path of that variant of the link's output in the base; null if the base has today's. */
char *base_program(struct base_place place, const struct linking *link, enum variant variant);
