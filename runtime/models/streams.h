/* One read from a FILE whose bytes may have labels: the input's file, or memory given to fmemopen.
 */
#pragma once

#include "runtime/models/model.h"

#include <stdio.h>

struct reading {
  FILE *stream;
  long position;      /* where the read starts; -1 if the stream has no labels */
  const char *memory; /* null for the input's file */
  size_t size;        /* of all that the stream reads from */
};

struct reading reading_begin(FILE *stream);

/* Copies what lay ahead when the read began, with its labels and a terminator. False if the stream
 * has no labels. */
bool reading_text(const struct reading *reading, char *text, size_t room);

/* Labels the stream's buffer, which the read may have refilled. */
void reading_end(const struct reading *reading);
