/* Lists what an exported test can read from a value of some type, and compare. */
#pragma once

#include "engine/api/reader.h"

/* Leaves out unions, since nothing says which member is in use, and fields that look private. */
api_parts_t parts_of(struct reader *reader, CXType type);
