#include "engine/execute/candidates.h"

bool candidates_have_room(const struct candidates *candidates, size_t size) {
  return candidates->count < BATCH_MAX_RUNS &&
         candidates->bytes.size + size + BATCH_PADDING <= BATCH_MAX_BYTES;
}

void candidates_add(struct candidates *candidates, const struct bytes *candidate, uint32_t aim) {
  static const uint8_t padding[BATCH_PADDING];
  candidates->runs[candidates->count].offset = candidates->bytes.size;
  candidates->runs[candidates->count].size = candidate->size;
  candidates->runs[candidates->count++].aim = aim;
  bytes_append(&candidates->bytes, candidate->data, candidate->size);
  bytes_append(&candidates->bytes, padding, sizeof padding);
}

struct bytes candidates_at(const struct candidates *candidates, uint32_t index) {
  return (struct bytes){candidates->bytes.data + candidates->runs[index].offset,
                        candidates->runs[index].size, 0};
}

void candidates_clear(struct candidates *candidates) {
  candidates->count = 0;
  candidates->bytes.size = 0;
}
