#include "engine/corpus/fuzzer_sync.h"
#include "support/files.h"
#include "tests/engine/unit.h"

#include <sys/stat.h>
#include <unistd.h>

static void take_nothing(const struct bytes *content, void *context) {
  (void)content, (void)context;
  fail_msg("our own file came back");
}

static time_t changed_at(const char *path) {
  struct stat status = {0};
  assert_int_equal(stat(path, &status), 0);
  return status.st_mtime;
}

TEST(the_directory_changes_again_in_a_second_after_that_of_the_last_file) {
  char directory[] = "/tmp/symtest-sync-XXXXXX";
  strings_t directories = {0}, warnings = {0};
  strings_add(&directories, mkdtemp(directory));
  struct fuzzer_sync *sync = fuzzer_sync_open(&directories);
  struct bytes content = bytes_copy("new", 3);
  fuzzer_sync_give(sync, &content);
  time_t written = changed_at(directory);
  usleep(1100000);
  fuzzer_sync_poll(sync, take_nothing, NULL);
  assert_true(changed_at(directory) > written);
  fuzzer_sync_close(sync, &warnings);
  assert_int_equal(warnings.count, 0);
  bytes_free(&content);
  strings_free(&directories);
  tree_remove(directory);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_directory_changes_again_in_a_second_after_that_of_the_last_file)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
