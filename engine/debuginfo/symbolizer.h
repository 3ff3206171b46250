/* Turns addresses into source lines, through one llvm-symbolizer that stays running. Any thread may
 * use it. */
#pragma once

#include "model/memory.h"

struct symbolizer;

/* The strings are "" where unknown, and live as long as the symbolizer. */
struct symbol {
  const char *function; /* for people */
  const char *linkage_name;
  const char *file;
  uint32_t line, function_line;
  const char *function_file; /* where the function starts; #line may lead to another file */
};

/* Null, or why there is no llvm-symbolizer to use. */
char *symbolizer_check(void);

/* A linkage name as people write it. The caller frees it. */
char *symbolizer_demangle(const char *name);

struct symbolizer *symbolizer_create(void);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* The functions at an offset in a program or library: an inlined one first. At least one. */
const struct symbol *symbolizer_find(struct symbolizer *symbolizer, const char *module,
                                     uint64_t offset, size_t *count);

/* The function at an address of a process that had these modules, or null. */
const struct symbol *symbolizer_function_at(struct symbolizer *symbolizer,
                                            const named_addresses_t *modules, uint64_t address);
