/* Turns stored cases into tests that build and run without symtest. */
#pragma once

#include "engine/export/request.h"

struct export_result {
  char *error;          /* why nothing was written, or null */
  struct bytes summary; /* for the user: what was exported, what was not, and how to adopt it */
};

struct export_result export_cases(const struct export_request *request);
