/* How much to search, and with which parts. */
#pragma once

#include "model/results.h"

struct search_progress {
  double fraction; /* of the budget */
  uint64_t runs, new_directions, finds, confirmed;
};

struct search_options {
  double time_s;
  uint64_t runs; /* if not 0, this is the budget in place of the time, and the search repeats */
  uint64_t seed;
  uint64_t shard, shards;                                          /* I and N of --shard */
  bool solver, mutation, jigsaw, z3, recount, snapshots, failures; /* the parts that are on */
  bool structure, growth, words, streaks, frontier, combinations, windows; /* and more of them */
  const struct changes *changes;                                           /* to steer towards */
  const strings_t *fuzzer_directories; /* to share the corpus through */
  /* Called after every task. */
  void (*show_progress)(const struct search_progress *progress);
};
