/* What runs need of the sanitizers. These also work without them, and find nothing. */
#pragma once

#include <stdint.h>

/* In a new runner: sends reports to this descriptor. */
void sanitizers_begin_run(int report_fd);

typedef int main_function(int argc, char **argv, char **environment);

/* Calls the program's main in such a way that its leaks can be found, however it is left. */
int sanitizers_call_main(main_function *main, int argc, char **argv, char **environment);

/* Reports leaks; see batch.usual_growth. Returns how much the heap grew, or 0 if it did not look.
 */
int64_t sanitizers_find_leaks(int64_t usual_growth);
