/* A run that breaks a mock's expectation has left the test's contract, and is dropped. */
#pragma once

/* A call into the library is being left by longjmp or an exception. Drops the run if that is
 * because a check failed in a fake. */
void mocks_note_unwinding(void);
