#include "engine/corpus/matching.h"

#include "engine/api/sequence.h"
#include "engine/execute/input_kinds.h"
#include "support/hash.h"
#include "support/text.h"

#include <string.h>

/* What a case records of its input, as hashes. */
struct identity {
  uint64_t id, key, content, test, kind, origin;
  uint64_t source; /* the origin without its line */
};

static struct identity identity_of_case(const struct stored_case *stored) {
  const char *colon = strrchr(stored->origin, ':');
  size_t source_size = colon ? (size_t)(colon - stored->origin) : strlen(stored->origin);
  return (struct identity){stored->input_id,
                           stored->key,
                           stored->content,
                           hash_text(stored->test, 0),
                           hash_text(stored->kind, 0),
                           hash_text(stored->origin, 0),
                           hash_bytes(stored->origin, source_size, 0)};
}

static struct identity identity_of_input(const struct input *input) {
  struct stored_case stored = case_of_input(input);
  struct identity identity = identity_of_case(&stored);
  case_free(&stored);
  return identity;
}

static enum likeness likeness_of(const struct identity *stored, const struct identity *found,
                                 const struct input *input) {
  bool same_test = stored->test == found->test, same_origin = stored->origin == found->origin;
  if (stored->id == found->id) return LIKENESS_SAME_ID;
  if (!found->key) return same_test ? LIKENESS_TEST_UNSEEN : LIKENESS_NONE;
  if (stored->kind != found->kind) return LIKENESS_NONE;
  if (same_test && stored->key == found->key) return LIKENESS_OTHER_RUN;
  if (same_test && same_origin && input->kind->is_stream) return LIKENESS_EDITED;
  if (stored->key == found->key && (input->kind->in_source || same_origin))
    return LIKENESS_OTHER_TEST;
  if (stored->content == found->content && stored->source == found->source &&
      (same_origin || !input->kind->is_number))
    return LIKENESS_SAME_CONTENT;
  bool has_place = input->kind->in_source || input->kind->has_path;
  return same_origin && (same_test || has_place) ? LIKENESS_SAME_ORIGIN : LIKENESS_NONE;
}

matched_cases_t match_cases(const cases_t *cases, const struct inventory *inventory) {
  size_t count = cases->count ? inventory->items.count : 0;
  struct identity *identities = xcalloc(count, sizeof *identities);
  for (size_t i = 0; i < count; i++)
    identities[i] = identity_of_input(inventory->items.items[i].input);
  matched_cases_t matches = {0};
  VEC_EACH (stored, cases) {
    struct identity identity = identity_of_case(stored);
    struct inventory_item *best = NULL;
    enum likeness most = LIKENESS_NONE;
    VEC_EACH (item, &inventory->whole_runs)
      if (item->input->id == stored->input_id) best = item, most = LIKENESS_SAME_ID;
    for (size_t i = 0; i < count && most < LIKENESS_SAME_ID; i++) {
      struct inventory_item *item = &inventory->items.items[i];
      /* What the search had no turn for was looked into for the cases' inputs. */
      if (!item->input->key && item->skip.reason == SKIP_NO_TURN) continue;
      enum likeness likeness = likeness_of(&identity, &identities[i], item->input);
      if (likeness > most) best = item, most = likeness;
    }
    bool is_own = most >= LIKENESS_OTHER_TEST;
    VEC_PUSH(&matches,
             (struct matched_case){stored, is_own ? best : NULL, is_own ? NULL : best, most});
  }
  free(identities);
  return matches;
}

item_list_t match_others(const struct matched_case *matched, const struct inventory *inventory) {
  struct identity stored = identity_of_case(matched->stored);
  item_list_t others = {0};
  VEC_EACH (item, &inventory->items) {
    if (item == matched->item || !item->own) continue;
    struct identity found = identity_of_input(item->input);
    if (likeness_of(&stored, &found, item->input) >= LIKENESS_OTHER_TEST) VEC_PUSH(&others, item);
  }
  return others;
}

static bool is_sequence_of(const struct api *api, const struct bytes *bytes) {
  sequence_t sequence = {0};
  bool is_valid = sequence_decode(api, bytes, &sequence);
  sequence_free(&sequence);
  return is_valid;
}

bool case_fits(const struct stored_case *stored, const struct input *input) {
  if (input->kind->is_sequence) return is_sequence_of(input->invocation->api, &stored->bytes);
  struct bytes fitted = bytes_copy(stored->bytes.data, stored->bytes.size);
  bool fits = input_fit(input, &fitted) && bytes_equal(&fitted, &stored->bytes);
  bytes_free(&fitted);
  return fits;
}

char *matched_why_not_run(const struct matched_case *matched) {
  const struct stored_case *stored = matched->stored;
  const struct input_kind *kind = input_kind_named(stored->kind);
  bool is_sequence = kind && kind->is_sequence;
  if (!matched->item && is_sequence) return xstrdup("this run makes no new calls of its library");
  if (!matched->item)
    return xformat(
        "it is stale: the test %s no longer has the %s at %s. Remove the file to drop it",
        stored->test, stored->kind, stored->origin);
  if (matched->item->skip.reason) return skip_text(&matched->item->skip);
  if (case_fits(stored, matched->item->input)) return NULL;
  if (is_sequence) return xstrdup("it calls a function that has changed or gone");
  return xformat("it no longer fits %s, whose size or fixed parts have changed", stored->origin);
}
