/* Writes the functions that the library is given as callbacks. What a stub does is guessed from its
 * signature and its name:
 *
 *   allocator  calls malloc, calloc, realloc or free
 *   reader     fills the buffer from its feed, and reports how much as the signature suggests
 *   writer     reports that it took all, less a number from its feed
 *   any other  returns a number from its feed, or else nothing or null */
#pragma once

#include "engine/api/builder.h"

/* `type` is the parameter's, as it is written, and `function` is the signature in it. */
int value_for_callback(struct builder *builder, const char *name, CXType type, CXType function);

/* The name of a class that derives from the interface, and whose methods are stubs with one feed.
 */
int value_for_mock(struct builder *builder, CXType interface);
