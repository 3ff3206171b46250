/* Reads the symbols of objects, archives and shared libraries. */
#pragma once

#include "support/alloc.h"

/* Of one object or shared library. */
struct symbols {
  char *member;     /* its name in an archive; otherwise null */
  bool is_ours;     /* it is an object with variants */
  strings_t strong; /* defined for others */
  strings_t weak;   /* the same, but several may define it, as for an inline function */
  strings_t hidden; /* the functions that a shared library keeps to itself */
  strings_t undefined;
};

typedef VEC(struct symbols) members_t;

/* One for each member of an archive. Empty if the file is no such thing, or cannot be read. */
members_t symbols_read(const char *path);
void symbols_free(struct symbols *symbols);

/* The functions of an object of ours that use one of the `missing` symbols, directly or through
 * each other. It must have been compiled with -ffunction-sections and -fdata-sections. */
strings_t symbols_needing(const char *path, const strings_t *missing);
