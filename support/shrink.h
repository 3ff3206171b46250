/* Makes bytes shorter and plainer, for as long as something still holds of them. */
#pragma once

#include "support/bytes.h"

struct shrinker {
  struct bytes *data; /* is replaced by each variation that holds */
  bool (*holds)(void *context, const struct bytes *variation);
  bool (*may_go_on)(void *context);
  void *context;
};

/* If the text has a long repetition: deletes what is around that, and shortens all of its pieces at
 * once, and their count. Returns whether it still has one. */
bool shrink_repetition(const struct shrinker *shrinker);

/* Few pieces of a nested text can go, but what is between two brackets often can. */
void shrink_brackets(const struct shrinker *shrinker);

/* Deletes ever smaller pieces, from the end. Each is a multiple of `element` bytes. */
void shrink_pieces(const struct shrinker *shrinker, size_t element);

/* Deletes runs of whole words and marks, the longest first. That is quadratic, for short texts. */
void shrink_spans(const struct shrinker *shrinker);

/* Gives each word one letter for a name, in all its places at once, as for an XML tag. */
void shrink_words(const struct shrinker *shrinker);

/* Puts the first of `plain` that will do in the place of each byte that `is_plain` refuses. */
void shrink_alphabet(const struct shrinker *shrinker, int (*is_plain)(int), const char *plain);

/* White space counts as printable. */
size_t count_unprintable(const struct bytes *bytes);
