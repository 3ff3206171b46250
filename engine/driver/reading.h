/* Reads as many of the public headers as compile together. */
#pragma once

#include "engine/api/parse.h"

struct reading {
  struct api *api;    /* null if none compiles */
  strings_t left_out; /* their paths */
  char *error;        /* why the first of those was left out */
};

/* `flags` may gain the standard headers, for a library that expects them to be included first. */
struct reading read_headers(struct api_request request, strings_t *flags);
