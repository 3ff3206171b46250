/* A hunk is a run of changed lines in one file of the library, with at most one function's start,
 * at its top. It stands for one cause of differences. A run is taken to reach it if it passes one
 * of its *markers*: the branches in it, and unless its first line has one, the last branch or entry
 * before it. */
#pragma once

#include "engine/base/base.h"
#include "engine/debuginfo/sites.h"
#include "engine/execute/run.h"
#include "model/results.h"

typedef uint64_t hunk_set_t; /* a bit for each; past 64, several share one */

enum { HUNK_BITS = 64 };

static inline hunk_set_t hunk_bit(size_t index) { return (hunk_set_t)1 << index % HUNK_BITS; }

struct hunk {
  const char *path; /* the changes own it */
  uint32_t first, last;
  const char *function; /* the last to start by its first line, or null; the sites own it */
};

struct hunks {
  VEC(struct hunk) all;
  hunk_set_t *marked; /* for each site, the hunks that it is a marker of */
  uint32_t site_count;
};

/* `sites` are of the coverage variant. */
struct hunks hunks_find(const struct base *base, const struct changes *changes,
                        const struct sites *sites, const char *root);
void hunks_free(struct hunks *hunks);

static inline hunk_set_t hunks_of_site(const struct hunks *hunks, uint32_t site) {
  return site < hunks->site_count ? hunks->marked[site] : 0;
}

hunk_set_t hunks_reached(const struct hunks *hunks, const struct run *run);
hunk_set_t hunks_in_function(const struct hunks *hunks, const char *linkage_name);
hunk_set_t hunks_all(const struct hunks *hunks);

/* The first of the set; or if that is empty, of all. Null if there is none. */
const struct hunk *hunks_first(const struct hunks *hunks, hunk_set_t set);
