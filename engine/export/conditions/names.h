/* Gives a value in the source a name of lower-case words with `_` between them: `item->childCount`
 * is "child_count", `end - p` is "end_minus_p", and '[' is "open_bracket". */
#pragma once

#include "engine/export/conditions/lexemes.h"

struct value_name {
  char *words;        /* the caller's to free; null if the value has no plain name */
  bool is_identifier; /* they are the words of one identifier, and no more */
};

/* If the value is known to be a character, `*p` and `p[i]` need no word to tell them from `p`. */
struct value_name name_of(struct snippet value, bool is_character);
