#include "pass/boundary/flow.h"

void flow_escape(struct flow *flow, bool with_length) {
  flow->feeds = flow->passed = flow->sized = flow->unmeasured = true;
  flow->measured |= with_length;
  if (!with_length) flow->min_storage = WHOLE_STORAGE;
}

void flow_limit_size(struct flow *flow, const struct content *content, size_t size) {
  if (size && size < content->size) size = content->size;
  if (size && (!flow->max_size || size < flow->max_size)) flow->max_size = size;
}

void flow_free(struct flow *flow) { VEC_FREE(&flow->lengths); }
