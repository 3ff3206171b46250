#include "engine/api/releases.h"

void sequence_add_releases(const struct api *api, struct bytes *bytes) {
  sequence_t sequence = {0};
  bool is_valid = sequence_decode(api, bytes, &sequence);
  for (size_t at = is_valid ? sequence.count : 0; at-- > 0;) {
    struct step made = sequence.items[at];
    for (unsigned output = 0; output <= made.function->slots.count; output++) {
      uint16_t type = api_output_type(made.function, output);
      bool is_made =
          type != NO_TYPE && (!output || made.arguments[output - 1].form == ARGUMENT_DATA);
      const struct api_function *release = is_made ? api_find_release(api, type) : NULL;
      if (!release || sequence.count == SEQUENCE_MAX_STEPS) continue;
      struct step step = step_create(release);
      step.arguments[0] = (struct sequence_argument){ARGUMENT_OBJECT, at, output, {0}};
      VEC_PUSH(&sequence, step);
    }
  }
  if (is_valid) sequence_encode(&sequence, bytes);
  sequence_free(&sequence);
}
