/* Reads identifiers as words: XMLParserFree2, xml_parser_free and xmlParserFree all have the words
 * xml, parser and free. A `list` is lower-case words with a space between them. */
#pragma once

#include "support/alloc.h"

strings_t name_words(const char *name);

bool word_in(const char *word, const char *list);

/* Whether any word of the name is in the list; whether its last is; and whether all are. */
bool name_has(const char *name, const char *list);
bool name_ends_in(const char *name, const char *list);
bool name_has_only(const char *name, const char *list);

/* Whether a word of one name starts a word of the other, as in buf_size and buffer. */
bool names_are_related(const char *a, const char *b);

/* Whether a number of this name is the size of something: n, buflen, nBytes or item_count. */
bool name_says_length(const char *name);

/* Whether it is a place in a list. */
bool name_says_index(const char *name);

bool name_is_plural(const char *name);

/* Whether an `int` of this name, that this function takes, is a file descriptor. */
bool name_says_descriptor(const char *name, const char *function);

/* Whether a number of this name is a set of bits. */
bool name_says_flags(const char *name);
