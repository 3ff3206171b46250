/* Looks among some programs for one that kills each mutant. Most mutants that are left change
 * nothing, so each gets a few of the programs that meet it, and more while there is work left. */
#pragma once

#include "engine/export/mutants/oracle.h"
#include "engine/export/mutants/programs.h"

struct killer {
  bool is_found;
  size_t origin; /* the index of a case in the plan */
  struct test_goal goal;
};

struct killer_search {
  const struct export_plan *plan;
  struct mutant_table *table; /* it notes those that hang */
  const tried_programs_t *programs;
  const uint8_t *is_wanted; /* for each mutant */
  const struct table
      *spent; /* hash_number(origin, key), for a case and a mutant that made no test */
  const struct table *scripted; /* the ids of the inputs whose cases become scripts */
  uint32_t max_tries;           /* at one mutant, about */
  uint64_t *work_left;
  bool takes_doubtful; /* see programs.h */
  bool is_for_drafts;  /* the programs are to be tests as they are, whatever they kill */
};

/* The weakest verdict that a test of this program could show. */
enum verdict killer_least_verdict(const struct killer_search *search,
                                  struct target_candidate candidate);

/* Returns one for each mutant. The number of threads changes nothing. The caller frees them. */
struct killer *killers_find(const struct killer_search *search);
