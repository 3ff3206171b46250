/* A stretch of the address space. */
#pragma once

struct extent {
  char *start, *end;
};
