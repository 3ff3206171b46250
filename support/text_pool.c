#include "support/text_pool.h"

void *text_pool_keep(text_pool_t *pool, void *block) {
  VEC_PUSH(pool, block);
  return block;
}

const char *text_pool_format(text_pool_t *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  return text_pool_keep(pool, text);
}

void text_pool_free(text_pool_t *pool) {
  VEC_EACH (block, pool)
    free(*block);
  VEC_FREE(pool);
}
