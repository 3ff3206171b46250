/* Counts the places where a value that depended on the input had to be made concrete. */
#pragma once

#include "runtime/trace/state.h"

/* Counts one loss at the running site. */
void record_loss(enum loss_cause cause) SHARED(record_loss);
