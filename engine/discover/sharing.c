#include "engine/discover/sharing.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <unistd.h>

/* The memo holds one of these. The first lasts only until all tests pass. */
static const char SOME_FAIL[] = "Some tests fail.\n";
static const char SOME_SHARE[] = "Some tests disturb each other.\n";

bool sharing_is_known(const char *memo) { return file_exists(memo); }

static bool has_failed(const struct test_result *test) {
  return test->status == TEST_FAILED || test->status == TEST_TIMED_OUT;
}

/* One process's use of one file. */
struct use {
  const char *path;
  bool writes;
  size_t test;
  uint64_t from_ns, until_ns;
};

typedef VEC(struct use) uses_t;

static uses_t list_uses(const test_results_t *tests, const noted_processes_t *processes) {
  uses_t uses = {0};
  VEC_EACH (noted, processes) {
    if (noted->test_index >= tests->count) continue;
    uint64_t longest_ns = (uint64_t)(tests->items[noted->test_index].seconds * 1e9);
    struct use use = {.test = noted->test_index,
                      .from_ns = noted->started_ns,
                      .until_ns =
                          noted->ended_ns ? noted->ended_ns : noted->started_ns + longest_ns};
    VEC_EACH (file, &noted->invocation->files) {
      use.path = file->path;
      VEC_PUSH(&uses, use);
    }
    use.writes = true;
    VEC_EACH (path, &noted->written) {
      use.path = *path;
      VEC_PUSH(&uses, use);
    }
  }
  return uses;
}

static int by_path_and_time(const void *a, const void *b) {
  const struct use *x = a, *y = b;
  int order = strcmp(x->path, y->path);
  return order ? order : (x->from_ns > y->from_ns) - (x->from_ns < y->from_ns);
}

static char *find_conflict(const test_results_t *tests, const noted_processes_t *processes) {
  uses_t uses = list_uses(tests, processes);
  VEC_SORT(&uses, by_path_and_time);
  char *conflict = NULL;
  VEC_EACH (use, &uses)
    for (const struct use *later = use + 1;
         !conflict && later < uses.items + uses.count && later->from_ns < use->until_ns &&
         strcmp(later->path, use->path) == 0;
         later++)
      if (later->test != use->test && (use->writes || later->writes))
        conflict = xformat("%s and %s both use %s", tests->items[use->test].name,
                           tests->items[later->test].name, use->path);
  VEC_FREE(&uses);
  return conflict;
}

struct sharing sharing_find(const test_results_t *tests, const noted_processes_t *processes) {
  struct sharing sharing = {.conflict = find_conflict(tests, processes)};
  VEC_EACH (test, tests)
    if (has_failed(test)) strings_add(&sharing.failed, test->name);
  return sharing;
}

char *sharing_settle(const char *memo, struct sharing *sharing, const test_results_t *tests) {
  struct table failing = {0};
  VEC_EACH (test, tests)
    if (has_failed(test)) table_add(&failing, hash_text(test->name, 0));
  VEC_EACH (name, &sharing->failed)
    if (!sharing->conflict && !table_get(&failing, hash_text(*name, 0)))
      sharing->conflict = xformat("%s failed beside other tests, and passed in its turn", *name);
  struct bytes some_fail = {(uint8_t *)SOME_FAIL, strlen(SOME_FAIL), 0};
  char *warning = NULL;
  if (sharing->conflict) {
    file_write(memo, SOME_SHARE, strlen(SOME_SHARE));
    warning = xformat("from now on the tests run one at a time, since %s. To run them in parallel, "
                      "declare that with RESOURCE_LOCK or DEPENDS, and remove %s",
                      sharing->conflict, memo);
  } else if (sharing->failed.count) {
    file_update(memo, &some_fail);
  } else if (!failing.count && file_holds(memo, &some_fail)) {
    unlink(memo);
  }
  table_free(&failing);
  return warning;
}

void sharing_free(struct sharing *sharing) {
  strings_free(&sharing->failed);
  free(sharing->conflict);
}
