#include "engine/export/boundaries/spellings.h"

#include "support/tuning.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* `room` counts the zeros that the old number may have before it. */
static bool respell(const struct bytes *text, const char *old, const char *new,
                    struct bytes *changed) {
  size_t old_size = strlen(old), new_size = strlen(new);
  for (size_t at = 0; old_size >= BOUNDARY_LEAST_DIGITS && at + old_size <= text->size; at++) {
    if (strncasecmp((const char *)text->data + at, old, old_size) != 0) continue;
    size_t end = at + old_size, room = old_size;
    while (room < new_size && room < end && text->data[end - room - 1] == '0')
      room++;
    if (room < new_size) continue;
    changed->size = 0;
    bytes_append(changed, text->data, text->size);
    memset(changed->data + end - room, '0', room);
    for (size_t i = 0; i < new_size; i++)
      changed->data[end - new_size + i] = new[i];
    return true;
  }
  return false;
}

bool spelling_change(const struct exprs *exprs, label_t label, uint64_t value,
                     const struct bytes *text, struct bytes *changed) {
  const struct node *node = &exprs->nodes[label];
  if (node->op == OP_ADD && exprs->nodes[node->arg[1]].op == OP_CONST) { /* a range, moved to 0 */
    value = (value - exprs->nodes[node->arg[1]].value) & width_mask(node->width);
    node = &exprs->nodes[node->arg[0]];
  }
  bool is_changed = false;
  for (int is_hex = 0; is_hex < 2 && !is_changed && node->width > 8; is_hex++) {
    char *old = xformat(is_hex ? "%" PRIX64 : "%" PRIu64, node->value);
    char *new = xformat(is_hex ? "%" PRIX64 : "%" PRIu64, value);
    is_changed = respell(text, old, new, changed);
    free(old), free(new);
  }
  return is_changed;
}
