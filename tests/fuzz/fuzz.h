/* Shared by the fuzz targets. Each aborts if a property fails, so that libFuzzer keeps the input.
 */
#pragma once

#include "support/files.h"

#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), abort()))
