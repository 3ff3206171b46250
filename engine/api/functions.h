/* Turns the reader's declarations into the API's functions. */
#pragma once

#include "engine/api/reader.h"

void functions_describe(struct reader *reader);
