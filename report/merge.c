/* Merged results keep the single runs that they were made from, as their `parts`. Everything is
 * computed from those in a fixed order, so merging in another order, or twice, gives the same. */
#include "report/merge.h"

#include "report/combine.h"
#include "report/coverage/gcovr.h"
#include "report/coverage/hit_counts.h"
#include "report/formats/results_json.h"
#include "report/formats/schema_json.h"
#include "report/formats/text.h"
#include "report/history/history.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

struct part {
  uint32_t shard;
  struct bytes json; /* the run's results, in a form that can be compared */
};

struct merger {
  struct results *all;
  VEC(struct part) parts;
  struct history history;
};

static void add_part(struct merger *merger, const struct results *run) {
  struct results bare = *run;
  bare.files.count = bare.ancestors.count = bare.gates.count = bare.uncovered.count = 0;
  struct part part = {.shard = run->shard};
  schema_append_versioned(&part.json, &results_schema, &bare);
  VEC_PUSH(&merger->parts, part);
}

/* Line numbers mean nothing across versions of a file. */
static char *check_sources(const struct results *all, const struct results *run,
                           const char *directory) {
  VEC_EACH (file, &run->files) {
    const struct file_coverage *known = results_find_file(all, text_or(file->path, ""));
    if (known && known->digest != file->digest)
      return xformat("%s/" RESULTS_JSON_NAME
                     " is from another version of %s than the runs before it; merge runs "
                     "of one commit, or remove that file if it is left from an earlier one",
                     directory, known->path);
  }
  return NULL;
}

/* A failed run is reported but not kept as a part, so merging a successful retry clears the error.
 * Of several errors the first in alphabetical order is kept, whatever the order of the runs. */
static void note_failure(struct results *all, const struct results *run, const char *directory) {
  char *error = xformat("the run in %s failed: %s", directory, run->error);
  if (all->error && strcmp(all->error, error) < 0) {
    free(error);
    return;
  }
  free(all->error);
  all->error = error;
}

static char *add_directory(struct merger *merger, const char *directory, bool is_own) {
  struct results run = {0};
  char *error = results_json_load(directory, &run);
  if (!error) error = check_sources(merger->all, &run, directory);
  if (!error) {
    combine_coverage(merger->all, &run);
    if (run.error && !is_own) note_failure(merger->all, &run, directory);
    if (!run.parts.count && (!run.error || run.findings.count)) add_part(merger, &run);
    VEC_EACH (part, &run.parts)
      add_part(merger, part);
  }
  results_free(&run);
  return error;
}

static char *add_directories(struct merger *merger, char *const *directories, const char *out) {
  char *error = NULL, *own = path_absolute(out, RESULTS_JSON_NAME);
  for (; *directories && !error; directories++) {
    error = add_directory(merger, *directories, false);
    if (!error) error = history_load(&merger->history, *directories);
  }
  if (!error && file_exists(own)) error = add_directory(merger, out, true);
  free(own);
  return error ? error : history_load(&merger->history, out);
}

static int by_shard(const void *a, const void *b) {
  const struct part *x = a, *y = b;
  if (x->shard != y->shard) return x->shard < y->shard ? -1 : 1;
  return strcmp(bytes_text(&x->json), bytes_text(&y->json));
}

static void keep_distinct_parts(struct merger *merger) {
  VEC_SORT(&merger->parts, by_shard);
  VEC_EACH (part, &merger->parts) {
    if (part > merger->parts.items && by_shard(part - 1, part) == 0) continue;
    struct results run = {0};
    free(schema_parse_versioned(bytes_text(&part->json), part->json.size, &results_schema, &run));
    VEC_PUSH(&merger->all->parts, run);
  }
}

static size_t count_sources(const struct results *all, const char *root) {
  size_t count = 0;
  VEC_EACH (file, &all->files)
    count += coverage_digest_file(root, file->path) == file->digest;
  return count;
}

/* Takes sources from whichever of `root` and the runs' own roots has the most matching files. */
static void choose_root(struct results *all, const char *root) {
  size_t most = count_sources(all, root);
  VEC_EACH (part, &all->parts) {
    size_t count = part->root && most < all->files.count ? count_sources(all, part->root) : 0;
    if (count <= most) continue;
    most = count;
    root = part->root;
  }
  all->root = path_absolute(NULL, root);
  if (most < all->files.count)
    strings_addf(&all->warnings,
                 "%zu of the sources are missing from %s or differ there, so their coverage "
                 "pages lack the right text; merge in a checkout of the same commit",
                 all->files.count - most, all->root);
}

/* The parts are in the order of their shards. */
static void check_shards(struct results *all) {
  uint32_t shards = 0, last = 0, met = 0;
  VEC_EACH (part, &all->parts) {
    if (part->shards > shards) shards = part->shards;
    met += part->shard != last;
    last = part->shard;
  }
  if (met < shards) strings_addf(&all->warnings, "only %u of %u shards are merged", met, shards);
}

/* Such as that a finding's case was not run. */
static void carry_warnings(struct results *all) {
  struct table seen = {0};
  VEC_EACH (warning, &all->warnings)
    table_add(&seen, hash_text(*warning, 0));
  VEC_EACH (part, &all->parts)
    VEC_EACH (warning, &part->warnings)
      if (*warning && table_add(&seen, hash_text(*warning, 0)))
        strings_add(&all->warnings, *warning);
  table_free(&seen);
}

/* A case now lies in this output directory, whichever run found it. Any build can replay it. */
static void redirect_replays(struct results *all, const char *out) {
  VEC_EACH (finding, &all->findings) {
    if (!finding->case_path) continue;
    struct bytes command = {0};
    bytes_printf(&command, "symtest replay --out ");
    text_append_shell_word(&command, out);
    bytes_printf(&command, " ");
    text_append_shell_word(&command, finding->id);
    free(finding->replay);
    finding->replay = (char *)command.data;
  }
}

char *report_merge(struct results *results, char *const *directories, const char *root,
                   const char *out) {
  struct merger merger = {.all = results};
  char *error = add_directories(&merger, directories, out);
  if (!error) {
    keep_distinct_parts(&merger);
    combine_parts(results);
    choose_root(results, root);
    check_shards(results);
    carry_warnings(results);
    redirect_replays(results, out);
    if (!results->files.count && !results->error)
      results->error = xstrdup("none of the merged runs has coverage data");
    results->exit = results_exit_status(results);
    if (results->files.count) error = gcovr_write(results, out);
  }
  if (!error) error = history_save(&merger.history, out);
  history_free(&merger.history);
  VEC_EACH (part, &merger.parts)
    bytes_free(&part->json);
  VEC_FREE(&merger.parts);
  return error;
}
