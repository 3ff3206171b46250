/* Texts that are all freed at once, for code that builds many small ones out of each other. */
#pragma once

#include "support/alloc.h"

typedef VEC(void *) text_pool_t;

/* Takes a block from malloc, and returns it. */
void *text_pool_keep(text_pool_t *pool, void *block);
const char *text_pool_format(text_pool_t *pool, const char *format, ...) PRINTF_LIKE(2, 3);
void text_pool_free(text_pool_t *pool);
