/* Follows a variadic call from test code, so that its text can be changed. A run is dropped before
 * a va_arg reads what the test did not pass. Text whose arguments are read where that cannot be
 * seen, as in printf, is frozen. */
#pragma once

#include <stdint.h>

/* A call into the library has returned. Ends the run if a changed text has decided what became of
 * the test's objects. */
void variadics_note_return(void);

/* As calls_unwind. */
void variadics_unwind(uintptr_t frame);
