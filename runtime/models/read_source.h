/* Where the bytes that a program reads get their labels. One file holds the input: its length is
 * symbolic, and reaches the program through the result of each read, seek and stat. Other files
 * have labels if the program itself wrote labelled bytes to them. A file is recognised by its
 * device and inode, however it was opened. */
#pragma once

#include "runtime/models/model.h"

#include <sys/stat.h>

/* A copy in memory of what was written to a file or pipe, with its labels. */
struct spool {
  uint64_t device, inode;
  char *bytes;
  size_t size;
  size_t taken; /* how much has been read, if it is a pipe */
};

/* Where a read gets its labels. */
struct read_source {
  long position;      /* where the read starts; -1 if there are no labels */
  const char *memory; /* null for the input's file */
  size_t size;        /* of all that there is to read */
  struct spool *spool;
};

static inline struct read_source no_source(void) { return (struct read_source){.position = -1}; }

static inline bool is_input(const struct read_source *source) {
  return source->position >= 0 && !source->memory;
}

static inline bool is_input_file(const struct stat *status) {
  return tracer.has_file && status->st_dev == tracer.device && status->st_ino == tracer.inode;
}

/* With a position of 0, if it has labels. */
struct read_source source_of(int descriptor);

/* These bytes were read from this position. */
void source_label(const struct read_source *source, const void *to, long position, size_t size);

/* Null if nothing with a label has been written there; it is then started if `create` is set. */
struct spool *spool_of(int descriptor, bool create);

/* Makes room for bytes that are written at this position, or to a pipe if that is -1. Null if there
 * is none. */
char *spool_extend(struct spool *spool, long position, size_t size);

/* How many bytes a read of `wanted` bytes at this offset of the input gives. */
struct term bytes_read(size_t offset, struct term wanted);

/* A position or size that has this value now, and grows with the input. */
struct term position_from_end(long position);
