/* Candidates to be run together, laid out as a batch has them. */
#pragma once

#include "protocol/fork_server.h"
#include "support/bytes.h"

struct candidates {
  struct bytes bytes;
  uint32_t count;
  struct {
    uint32_t offset, size, aim;
  } runs[BATCH_MAX_RUNS];
  struct run_result results[BATCH_MAX_RUNS];
};

bool candidates_have_room(const struct candidates *candidates, size_t size);
void candidates_add(struct candidates *candidates, const struct bytes *candidate, uint32_t aim);
/* A view of one, not to be freed. */
struct bytes candidates_at(const struct candidates *candidates, uint32_t index);
void candidates_clear(struct candidates *candidates);
