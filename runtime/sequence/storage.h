/* Objects in the caller's storage. Fresh storage is filled with a pattern, and becomes an object
 * only if the call overwrites enough of that. The exception is a *record*: a type with no pointers
 * and no function to initialise it, such as a description of an error. That is simply zeroed. */
#pragma once

#include "runtime/sequence/call.h"

/* Makes the storage and its object, and returns its address. */
uintptr_t storage_make(struct watched_call *call, struct passed *passed) SHARED(storage_make);

/* Takes back STEP_READS_FRESH if the call has initialised all the fresh storage that it was given.
 * A parser that clears its output and then faults has not read it. */
void storage_review_doubt(struct watched_call *call) SHARED(storage_review_doubt);

/* After the call: makes handles of what it initialised. False if it has used storage that it did
 * not initialise. */
bool storage_settle_fresh(struct watched_call *call) SHARED(storage_settle_fresh);

/* After the call: ends the objects that it destroyed or emptied into another, and notes whether it
 * overwrote one. */
void storage_settle_contents(struct watched_call *call) SHARED(storage_settle_contents);
