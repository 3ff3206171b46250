#include "engine/discover/probe_cache.h"
#include "engine/execute/input_kinds.h"
#include "support/files.h"
#include "tests/engine/unit.h"

static const struct invocation invocation = {.fingerprint = 7};
static char directory[] = "/tmp/symtest-probes-XXXXXX", *path;

static void store_part(enum skip_reason reason, bool is_all) {
  struct input input = {&invocation,
                        input_kind_named("literal"),
                        .key = 1,
                        .id = 2,
                        .file = xstrdup("t.c"),
                        .line = 3,
                        .origin = xstrdup("t.c:3"),
                        .original = bytes_copy("a\0b", 3),
                        .format = {.element_size = 1}};
  VEC_PUSH(&input.pins, (struct pin){1, 2});
  struct probe probe = {target_create(xmemdup(&input, sizeof input), true), .path = 4};
  probe.target->rules.reader = 5;
  skip_set(&probe.skip, reason, "why");
  VEC_PUSH(&probe.sites, 6);
  struct probe_cache *cache = probe_cache_open(path, 0);
  probe_cache_put(cache, &probe);
  if (is_all) probe_cache_note_end(cache, &invocation);
  probe_cache_close(cache);
  probe_free(&probe);
}

static void store(enum skip_reason reason) { store_part(reason, true); }

/* It forgets all, since it puts nothing. */
static probes_t load(uint64_t conditions, const struct invocation *wanted) {
  probes_t probes = {0};
  struct probe_cache *cache = probe_cache_open(path, conditions);
  bool is_known = probe_cache_get(cache, wanted, &probes);
  assert_int_equal(is_known, probes.count);
  probe_cache_close(cache);
  return probes;
}

TEST(a_probe_comes_back_as_it_was) {
  store(SKIP_RUNTIME_REFUSES);
  probes_t probes = load(0, &invocation);
  assert_int_equal(probes.count, 1);
  VEC_EACH (probe, &probes) {
    const struct input *input = probe->target->input;
    assert_true(input->invocation == &invocation && input->kind == input_kind_named("literal"));
    assert_true(input->key == 1 && input->id == 2 && input->line == 3 && probe->path == 4);
    assert_true(probe->target->from_start && probe->target->rules.reader == 5);
    assert_string_equal(input->origin, "t.c:3");
    assert_string_equal(probe->skip.detail, "why");
    assert_memory_equal(input->original.data, "a\0b", 4);
    assert_true(input->pins.count == 1 && input->pins.items->size == 2);
    assert_true(probe->sites.count == 1 && *probe->sites.items == 6);
    probe_free(probe);
  }
  VEC_FREE(&probes);
  assert_null(load(0, &invocation).items);
}

TEST(a_part_does_not_pass_for_all) {
  store_part(SKIP_NONE, false);
  probes_t probes = {0};
  struct probe_cache *cache = probe_cache_open(path, 0);
  assert_false(probe_cache_get(cache, &invocation, &probes));
  probe_cache_close(cache);
  assert_int_equal(probes.count, 1);
  VEC_EACH (probe, &probes)
    probe_free(probe);
  VEC_FREE(&probes);
}

TEST(nothing_comes_back_that_may_be_wrong) {
  store(SKIP_NONE);
  assert_null(load(0, &(struct invocation){.fingerprint = 8}).items);
  store(SKIP_NONE);
  assert_null(load(1, &invocation).items);
  store(SKIP_NEEDS_TIME);
  assert_null(load(0, &invocation).items);
  store(SKIP_NONE);
  struct bytes file = {0};
  assert_true(file_read(path, &file));
  file.data[file.size - 1] ^= 1;
  for (size_t size = file.size; size; size /= 2) {
    assert_true(file_write(path, file.data, size));
    assert_null(load(0, &invocation).items);
  }
  bytes_free(&file);
}

int main(void) {
  path = path_absolute(mkdtemp(directory), "probes");
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_probe_comes_back_as_it_was),
                                     cmocka_unit_test(a_part_does_not_pass_for_all),
                                     cmocka_unit_test(nothing_comes_back_that_may_be_wrong)};
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  tree_remove(directory);
  free(path);
  return failures;
}
