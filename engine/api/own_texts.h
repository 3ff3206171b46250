/* A caller may hand an object's own text back to it, as in set_name(item, get_name(item)) or
 * add(object, item->key, item). A function that frees the old text before it copies the new one
 * then reads freed memory. Any other text of the library's may be meant to end with the call, so
 * only such pairs are made. */
#pragma once

#include "engine/api/sequence.h"

/* Whether `getter` gives a text of its one object, which by their names is what slot `text` of
 * `taker` replaces. */
bool own_text_is_replaced(const struct api_function *getter, const struct api_function *taker,
                          size_t text);

/* Whether each text that step `at` borrows is such a one, of an object that the step is given. */
bool own_texts_only(const sequence_t *sequence, size_t at);
