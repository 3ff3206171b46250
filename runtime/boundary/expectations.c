/* The engine shares the log, so nothing read from it is trusted as an index. */
#include "runtime/boundary/expectations.h"

#include "runtime/boundary/library_functions.h"

enum {
  MAX_PROBES = 64,
  /* An unsigned result this near to its maximum is an error code, as with npos and zstd's. */
  MAX_ERROR_CODE = 128,
  /* No status, and hardly a count in a test, is this far from zero; nearly every hash is. */
  MIN_LARGE = 1 << 16,
};

bool expectations_have(struct call_log *log, uint32_t key, uint32_t bits) {
  bool learning = log->rules.mode == CALLS_LEARN;
  for (uint32_t i = 0; i < MAX_PROBES; i++) {
    __auto_type slot = &log->results.slots[(key + i) % CALLS_MAX_SITES];
    if (!slot->site && !learning) return false;
    if (!slot->site) slot->site = key;
    if (slot->site != key) continue;
    if (learning) slot->kinds |= bits;
    return (slot->kinds & bits) == bits;
  }
  return true; /* there was no room to learn it, which must not end every run here */
}

static bool callee_has(const struct call_site *site, const void *target, enum trait trait) {
  return library_has_trait(target ? (uintptr_t)target : site->short_callee, trait);
}

uint32_t result_kind_of(const struct call_site *site, const void *target, uint64_t result) {
  enum result_type type = site->result_type;
  if (type == RETURNS_NOTHING) return RESULT_NONE;
  if ((type == RETURNS_DOUBLE ? result << 1 : result) == 0) return RESULT_ZERO;
  if (type == RETURNS_UNSIGNED || (int64_t)result > 0) return RESULT_POSITIVE;
  bool has_no_sign =
      callee_has(site, target, TRAIT_CHARACTER) ||
      ((int64_t)result < -MAX_ERROR_CODE && callee_has(site, target, TRAIT_UNSIGNED));
  return has_no_sign ? RESULT_POSITIVE : RESULT_NEGATIVE;
}

bool result_is_expected(struct call_log *log, const struct call_site *site, const void *target,
                        uint32_t kind, uint64_t result) {
  bool is_large = site->result_type == RETURNS_SIGNED && result + MIN_LARGE > 2 * MIN_LARGE;
  if (log->rules.mode == CALLS_LEARN)
    return expectations_have(log, site->id, kind | (is_large ? RESULT_LARGE : 0));
  return expectations_have(log, site->id, kind) ||
         (is_large && expectations_have(log, site->id, RESULT_LARGE)) ||
         (kind != RESULT_UNWOUND && site->is_only_shown &&
          callee_has(site, target, TRAIT_MEASURES));
}
