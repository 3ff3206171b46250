/* Puts a goal into words, from the source text of its condition. */
#pragma once

#include "engine/debuginfo/sites.h"
#include "engine/export/conditions/lexemes.h"

struct condition {
  /* For a comment, after "Covers FUNCTION() where": "`close == npos` is true", "`kind` is
   * TOKEN_END", "`count < 10` has equal sides". Null for an entry, or if the text is unknown. */
  char *clause;
  /* For a name, after "when", in at most six words: "close_is_npos", "count_is_10". Or null. */
  char *words;
};

/* In backquotes. Null if it is too long, or could not stand in a comment. */
char *condition_quote(struct snippet snippet);

/* For a site of the coverage variant. */
struct condition condition_of_site(const struct sites *sites, uint32_t site);
void condition_free(struct condition *condition);

/* Which of its function's lines with the code that the site's clause quotes has the site, from 1.
 * 0 if there is just one. */
unsigned condition_ordinal(const struct sites *sites, uint32_t site, const char *clause);
