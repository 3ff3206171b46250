/* Tracing, as the rest of the runtime sees it. A traced process runs the traced body of every
 * function from its start, with the libc models preloaded, but has no labels until tracer_begin.
 * In any other process every function here does nothing. */
#pragma once

#include "protocol/trace.h"
#include "runtime/base/export.h"
#include "runtime/base/extent.h"

/* Reserves shadow memory and selects the traced bodies. Call it before any instrumented code runs.
 * False, with errno set, if the address space has no room. */
bool tracer_init(void) SHARED(tracer_init);

/* Starts a traced run. The engine has prepared the trace's header. The input
 * has `length` bytes, and `labelled_size` counts its terminator too. */
void tracer_begin(struct trace *trace, const uint8_t *input, size_t length, size_t labelled_size)
    SHARED(tracer_begin);

/* For runs in place. Some tables are too large for a snapshot to watch; the first function lists
 * them, and returns how many there are. The second empties them after a run. */
enum { TRACER_SPARSE_TABLES = 2 };
size_t tracer_sparse_tables(struct extent tables[static TRACER_SPARSE_TABLES]);
void tracer_undo_run(void) SHARED(tracer_undo_run);

/* From now on the file with this identity holds the input, however it is read. */
void tracer_label_file(uint64_t device, uint64_t inode) SHARED(tracer_label_file);

/* These bytes are the input's, from `offset`. */
void tracer_label_memory(const void *address, size_t offset, size_t size)
    SHARED(tracer_label_memory);

/* This integer of `size` bytes is the input's length / `element_size` + `extra`. */
void tracer_label_length(const void *address, size_t size, size_t element_size, int64_t extra);

/* Notes which input bytes this string was computed from. Safe in a signal handler. */
void tracer_freeze(const char *text, enum freeze_reason reason) SHARED(tracer_freeze);

/* The same for the path of a file that is only read or looked at. */
void tracer_freeze_read_path(const char *path);

/* A number that grows whenever something is computed from the input. */
uint64_t tracer_activity(void);
