/* Chooses the calls that a draft makes, as a program slice does: the one that it is about, and the
 * earlier ones that made or changed what that can reach. */
#pragma once

#include "engine/export/recorded/recording.h"

enum call_use { CALL_UNUSED, CALL_OPTIONAL, CALL_NEEDED };

struct selected_call {
  enum call_use use;
  bool only_finds; /* it is there because it returns a pointer to an object that others made */
  bool sets_state; /* it seems to change only the library's own variables */
};

struct selection {
  struct selected_call *calls; /* for each of the program's */
  size_t subject, last;        /* any calls after the subject show what it did */
  struct table objects;        /* that the calls can reach, as in reach.h */
  bool is_trimmed;             /* a thorough selection has more */
};

/* The index of the last call that the request needs. The program need not be typed, but must have a
 * call from the input's on. */
size_t selection_last_call(const struct recording *recording);

struct selection selection_make(const struct recording *recording, bool is_thorough);
void selection_free(struct selection *selection);

/* Whether it wrote to any object, or made or freed one. */
bool call_changes_memory(const struct recording *recording, size_t index);

/* Destructors are left to the scopes of variables. */
bool call_is_destructor(const struct call *call);

/* Whether a function with this name, and one argument, is likely to free that. */
bool name_releases(const char *name);
