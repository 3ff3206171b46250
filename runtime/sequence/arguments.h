/* Makes a step's arguments into the slots of its thunk, as enum slot_kind describes. All that is
 * made lasts to the end of the run, since the library may keep a pointer to it. In a traced run,
 * whatever is copied from the candidate is labelled; lengths and counts are not. */
#pragma once

#include "runtime/sequence/call.h"

/* Fills in `slots` and `passed` from `given`, and notes the doubts that the arguments raise. False
 * if the step is to be passed over. */
bool arguments_make(struct watched_call *call) SHARED(arguments_make);
