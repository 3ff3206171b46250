/* Announces the inputs that come from outside the program: files, standard input and arguments. */
#pragma once

/* Just before main. */
void process_inputs_at_start(int argc, char **argv);

/* The file that the test calls `name` is about to be read, from `place`. Announces it, the first
 * time. Returns the path to read instead, or null. Safe in a signal handler. */
const char *process_inputs_reading(const char *name, const char *place);

/* The test is replacing or removing this file, so from now on it holds what the test put there. */
void process_inputs_replacing(const char *name);
