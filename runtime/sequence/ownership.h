/* The part of lifetimes.h that decides who owns each object after a call. */
#pragma once

#include "runtime/sequence/call.h"

/* Before heap_watch. */
void ownership_prepare(void) SHARED(ownership_prepare);

/* Whether one of the call's objects has come to reach another, or ceased to. */
bool ownership_links_changed(struct watched_call *call) SHARED(ownership_links_changed);

/* Follows our references to the call's objects. False if the call made an object own itself, or
 * two objects own one, without a count. */
bool ownership_follow_arguments(struct watched_call *call) SHARED(ownership_follow_arguments);

/* Makes handles of the result, and of the pointers that the call wrote out. Returns whether it has
 * unlinked one of them from its arguments. */
bool ownership_add_results(struct watched_call *call) SHARED(ownership_add_results);

/* Deals with the borrowed objects that nothing of ours holds any more. */
void ownership_settle_borrowed(struct watched_call *call) SHARED(ownership_settle_borrowed);
