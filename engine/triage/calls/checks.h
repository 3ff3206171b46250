/* Tells by experiment whether a number in a trial's sequence is plainly legal. */
#pragma once

#include "engine/triage/calls/witness.h"

enum number_role {
  NUMBER_IRRELEVANT, /* the fault stays for 0, 1, the largest and the smallest; or it is no number
                      */
  NUMBER_CHECKED,    /* the function turns other values away, and lets this one through */
  NUMBER_UNCHECKED,
};

enum number_role checks_role_of(struct trial *trial, const struct witness *witness,
                                struct argument_place place);
