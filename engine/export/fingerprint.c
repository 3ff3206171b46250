#include "engine/export/fingerprint.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* Sums do not depend on the order of what they are made from. */
struct sum {
  struct table seen;
  uint64_t value;
};

static void add_case(struct sum *sum, const struct stored_case *stored, bool is_committed) {
  if (table_add(&sum->seen, hash_text(stored->id, 0)))
    sum->value += hash_text(stored->id, 1 + is_committed);
}

/* For a sum that has the directory's cases. The caller frees the text. */
static char *finish(struct sum *sum, const struct export_request *request) {
  const struct sites *sites = request->options.sites.of[VARIANT_COVERAGE];
  for (size_t i = request->committed_count; i < request->cases->count; i++)
    add_case(sum, request->cases->items[i].stored, false);
  VEC_EACH (matched, request->sample)
    add_case(sum, matched->stored, false);
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    struct bytes text = {0};
    if (site->role == ROLE_LIBRARY && table_add(&sum->seen, hash_text(site->file, 0)) &&
        file_read(site->file, &text))
      sum->value += hash_bytes(bytes_text(&text), text.size, 0);
    bytes_free(&text);
  }
  table_free(&sum->seen);
  return xformat("%016" PRIx64, sum->value + (request->options.observables != NULL));
}

bool fingerprint_matches(const struct export_request *request) {
  struct sum sum = {0};
  for (size_t i = 0; i < request->committed_count; i++)
    add_case(&sum, request->cases->items[i].stored, true);
  char *fingerprint = finish(&sum, request);
  bool matches = strcmp(fingerprint, text_or(request->directory->fingerprint, "")) == 0;
  free(fingerprint);
  return matches;
}

/* An export that adds no case leaves the manifest alone. One that was limited has more to add. */
void fingerprint_update(const struct export_request *request, const struct export_plan *plan) {
  struct sum sum = {0};
  bool adds = false;
  VEC_EACH (exported, &plan->cases) {
    if (exported->chosen) add_case(&sum, exported->stored, true);
    adds |= exported->chosen && !exported->committed;
  }
  if (adds) {
    free(request->directory->fingerprint);
    request->directory->fingerprint =
        request->max_tests || request->changes ? NULL : finish(&sum, request);
  }
  table_free(&sum.seen);
}
