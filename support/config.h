/* Reads symtest.ini in the same way for the engine and for the pass. */
#pragma once

/* `where` is "PATH:LINE". The key is as config_plain_key gives it. */
typedef void config_visitor(const char *where, const char *key, const char *value, void *context);

/* Visits each key of the file in a project's root, if it is there. Returns null, or a message that
 * names the file. */
char *config_read(const char *root, config_visitor *visit, void *context);

/* In lower case, with - for _ and for a space. The caller frees it. */
char *config_plain_key(const char *key);
