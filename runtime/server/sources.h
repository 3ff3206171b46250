/* Offers the inputs that come from outside the program: files, standard input and arguments. */
#pragma once

/* In a server: makes the file in memory that holds each candidate. */
void sources_prepare(void);

/* Just before main. */
void sources_offer_at_start(int argc, char **argv);

/* The file that the test calls `name` is about to be read, from `place`. Offers it, the first time.
 * Returns the path to read instead, or null. Safe in a signal handler. */
const char *sources_reading(const char *name, const char *place);

/* The test is replacing or removing this file, so from now on it holds what the test put there. */
void sources_replacing(const char *name);
