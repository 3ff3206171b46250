/* The numbers that trade time against reach, each with the reason for its value. Changing one
 * changes how well or how fast symtest works, never whether it is correct. Sizes that two processes
 * must agree on are in protocol/, and what users may set is in engine/cli/settings.def. */
#pragma once

#include <stdint.h>
