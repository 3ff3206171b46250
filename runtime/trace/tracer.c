/* The start of a traced run. No function has a traced body yet, so nothing is recorded. */
#include "runtime/trace/tracer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool tracer_init(void) { return true; }
void tracer_begin(struct trace *trace, const uint8_t *input, size_t length, size_t labelled_size) {}
void tracer_label_file(uint64_t device, uint64_t inode) {}
void tracer_label_memory(const void *address, size_t offset, size_t size) {}
void tracer_label_length(const void *address, size_t size, size_t element_size, int64_t extra) {}
void tracer_freeze(const char *text, enum freeze_reason reason) {}
uint64_t tracer_activity(void) { return 0; }
