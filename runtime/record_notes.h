/* Writes the files of protocol/record.h. A suite may start thousands of short processes, so the
 * notes that are made together are written together. */
#pragma once

#include "protocol/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

struct note_batch {
  size_t size;
  char bytes[8192];
};

/* This process's notes, and those of the children that it forks, go to `directory`, which must
 * last. */
void notes_begin(const char *directory, long pid);

/* Opens the directory's file of that name and number, and makes it if need be. */
int notes_open(const char *name, uint64_t number, int flags);

/* Whether the directory has a file of this name, which starts with a slash. */
bool notes_have(const char *name);

/* The payload is in two parts. With a null batch, the note is written at once. */
void note_parts(struct note_batch *batch, enum note_kind kind, const void *first, size_t first_size,
                const void *second, size_t second_size);
void note_text(struct note_batch *batch, enum note_kind kind, const char *text);
void note_number(struct note_batch *batch, enum note_kind kind, uint64_t number);
void note_list(struct note_batch *batch, enum note_kind kind, char **list);

void notes_flush(struct note_batch *batch);

/* Whether the last note is this one, as note_number() writes it. */
bool notes_end_with(enum note_kind kind, uint64_t number);

/* When the last note was written, by the clock that stamps files. */
struct timespec notes_time(void);
