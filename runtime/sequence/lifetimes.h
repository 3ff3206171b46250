/* Learns what a call does to objects by watching it, so that later steps are legal.
 *
 * | The call                                              | What follows                        |
 * | frees an object's block, or changes its virtual table | it is dead                          |
 * | leaves a dangling pointer where it could not see it   | all that reaches that is dead       |
 * | returns a new block that no argument reaches          | we own it; any other is borrowed    |
 * | stores an argument in another object                  | it takes our reference              |
 * | does so, or nothing else, and raises a counter in it  | it counts references                |
 * | unlinks a borrowed object                             | it is ours if named, otherwise dead |
 * | changes an object                                     | const results within it are dead    |
 *
 * Where watching cannot tell, an object is rather taken for dead or borrowed than for live or ours.
 */
#pragma once

#include "runtime/sequence/call.h"

/* Before heap_watch. */
void lifetimes_prepare(void) SHARED(lifetimes_prepare);

/* Notes what the call's objects are like, and the doubts that would hold if it faulted. */
void lifetimes_before(struct watched_call *call) SHARED(lifetimes_before);

/* In the middle of the call, when a sanitizer ends the run: settles the doubts as far as it can. */
void lifetimes_at_fault(struct watched_call *call) SHARED(lifetimes_at_fault);

/* Makes the call's outputs into handles, and settles its doubts. False if it was plainly illegal.
 */
bool lifetimes_after(struct watched_call *call) SHARED(lifetimes_after);
