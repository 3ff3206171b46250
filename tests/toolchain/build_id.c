/* A compiler cache's key changes with the build of our tools. */
#include "tests/engine/unit.h"
#include "toolchain/object.h"

TEST(a_program_is_known_by_its_build_id) {
  uint64_t own = object_hash_build_id("/proc/self/exe", 0);
  char *path = realpath("/proc/self/exe", NULL);
  assert_int_equal(object_hash_build_id(path, 0), own);
  assert_int_not_equal(object_hash_build_id("/bin/sh", 0), own);
  assert_int_not_equal(object_hash_build_id("/bin/sh", 0), object_hash_build_id("/bin/cat", 0));
  free(path);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_program_is_known_by_its_build_id)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
