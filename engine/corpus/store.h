/* The cases kept in an output directory. cases/ID holds a case's bytes as they are, and
 * cases/index.json says which input each belongs to. Files are written before the index names them,
 * and only the user removes one, so a crash at any moment loses no case. */
#pragma once

#include "engine/execute/target.h"
#include "model/finding.h"

/* What became of a case's finding. A closed one is fixed, or lives on under another id. It is
 * untold where the case cannot show a fix: it did not repeat, the test has changed, or an earlier
 * release stored it. */
enum finding_fate { FATE_CLOSED = -1, FATE_UNTOLD, FATE_OPEN };

/* The run that last showed a finding, as far as it takes to tell later that it is fixed. */
struct sighting {
  enum finding_fate fate;
  struct frame place; /* with no line */
  /* Hashes, of: the library's function that the test called, or 0; the sources of the code under
   * test and of the tests; and, for a hang or the like, the limits on a run. */
  uint64_t entered, library, tests, limits;
};

void sighting_assign(struct sighting *to, const struct sighting *from);

struct stored_case {
  char id[9];    /* a finding's case has the finding's */
  char *finding; /* that finding's kind; null for a case kept for its coverage */
  /* Of its input, when the case was stored. Names are in their printable spelling. */
  char *test, *origin, *kind;
  uint64_t input_id, key;
  uint64_t content; /* a hash of the unchanged input; 0 if it was not stored */
  struct bytes bytes;
  struct failure failure;
  struct sighting sighting; /* only store_load_sightings fills it in */
};

typedef VEC(struct stored_case) cases_t;

/* Adds the directory's cases. Returns null, or a message that names a damaged or newer file. */
char *store_load(const char *out, cases_t *cases);

/* The same, with their sightings, which belong to that directory and go with no other copy. */
char *store_load_sightings(const char *out, cases_t *cases);

/* Makes these the directory's cases. Returns null, or what could not be written. */
char *store_save(const char *out, const cases_t *cases);

/* A case with no id and no content, that names this input. */
struct stored_case case_of_input(const struct input *input);

/* With null for `id`, that comes from the candidate. `finding` may be null. */
struct stored_case case_create(struct target_candidate candidate, const char *id,
                               const char *finding);

/* The case, for that target to run. */
static inline struct target_candidate case_candidate(const struct stored_case *stored,
                                                     struct target *target) {
  return (struct target_candidate){target, &stored->bytes, stored->failure};
}

/* Whether it has these bytes and this failure. */
bool case_holds(const struct stored_case *stored, const struct bytes *bytes,
                struct failure failure);

void case_free(struct stored_case *stored);

/* Gives a finding's case an id of its own, so that it can stay when another takes its place. */
void case_set_aside(struct stored_case *stored);

/* Adds such a case, unless its id is there already. */
void cases_add(cases_t *cases, struct target_candidate candidate, const char *id,
               const char *finding);

/* Adds a copy of a case, with the names of this input. */
void cases_add_moved(cases_t *cases, const struct stored_case *stored, const struct input *input);

/* Moves a case to the list, unless its id is there already. It leaves `taken` all zero. */
void cases_take(cases_t *cases, struct stored_case *taken);

void cases_free(cases_t *cases);
