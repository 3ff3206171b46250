/* A file given to the linker, and what takes its place when a variant is linked. */
#pragma once

#include "toolchain/deferred_object.h"
#include "toolchain/object.h"
#include "toolchain/project.h"

struct link_input;

/* Null unless it is an object, archive or shared library with variants. */
struct link_input *link_input_open(const char *path);
void link_input_close(struct link_input *input);

const char *link_input_path(const struct link_input *input);
bool link_input_has_variant(const struct link_input *input, enum variant variant);

/* Adds the orders for those of its variants that were deferred. */
void link_input_add_orders(const struct link_input *input, struct orders *orders);
/* Changes with the objects in it. For a shared library, which may change at any time, it is 0. */
uint64_t link_input_hash(const struct link_input *input);
/* The directory of a shared library's link in the store; null for any other input. */
char *link_input_directory(const struct link_input *input);

/* Whether the base has anything in its place. */
bool link_input_has_base(const struct link_input *input, const struct project *project);

/* Adds the files to link in its place. Objects are unpacked into `scratch`, and archives into the
 * store, where later links find them. False if a variant could not be built; `log` then says why.
 */
bool link_input_variants(const struct link_input *input, enum variant variant,
                         const struct project *project, const char *scratch, strings_t *paths,
                         struct bytes *log);
