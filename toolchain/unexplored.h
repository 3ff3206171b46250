/* Names the sources that a call turns into code which symtest cannot explore, such as Objective-C
 * or a build for another processor. Assembly is left unnamed: every variant has it as it is. */
#pragma once

#include "toolchain/arguments.h"

void unexplored_warn(const arguments_t *arguments);
