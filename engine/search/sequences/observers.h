/* An observer is a public function that only reads an object: an accessor or a printer. What an
 * object holds cannot be compared between revisions, but what its observers say can. */
#pragma once

#include "engine/search/sequences/values.h"

/* Whether it only reads the object in that slot, and needs no other. */
bool function_observes(const struct api_function *function, size_t slot);
bool function_prints(const struct api_function *function);

struct observers {
  const struct vocabulary *vocabulary;
  uses_t *printers, *accessors; /* for each type */
};

struct observers observers_list(const struct vocabulary *vocabulary);
void observers_free(struct observers *observers);

/* Appends calls of some, for the objects of the first step and of the last few. */
void observers_append(const struct observers *observers, const struct sequence_mutator *mutator,
                      sequence_t *sequence);
