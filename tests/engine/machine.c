#include "support/machine.h"
#include "support/files.h"
#include "tests/engine/unit.h"

#include <string.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define OTHER_MOUNT "22 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw\n"

/* Takes paths and contents by turns. */
static struct cgroup_limits limits_with(const char *const *files) {
  char root[] = "/tmp/symtest-machine-XXXXXX";
  assert_non_null(mkdtemp(root));
  for (; *files; files += 2) {
    char *path = path_absolute(root, files[0]), *parent = path_parent(path);
    assert_true(directory_make(parent) && file_write(path, files[1], strlen(files[1])));
    free(parent);
    free(path);
  }
  struct cgroup_limits limits = cgroup_limits_read(root);
  assert_true(tree_remove(root));
  return limits;
}

#define ASSERT_LIMITS(wanted_cores, wanted_bytes, ...)                                             \
  do {                                                                                             \
    struct cgroup_limits limits = limits_with((const char *[]){__VA_ARGS__, NULL});                \
    assert_int_equal(limits.cores, wanted_cores);                                                  \
    assert_int_equal(limits.memory_bytes, wanted_bytes);                                           \
  } while (0)

TEST(version_2_takes_the_least_of_the_groups_above) {
  ASSERT_LIMITS(2, 3000, "proc/self/mountinfo", (OTHER_MOUNT V2_MOUNT), //
                "proc/self/cgroup", "0::/jobs/ours\n",                  //
                "sys/fs/cgroup/jobs/ours/cpu.max", "max 100000\n",      //
                "sys/fs/cgroup/jobs/ours/memory.max", "4000\n",         //
                "sys/fs/cgroup/jobs/cpu.max", "150000 100000\n",        //
                "sys/fs/cgroup/jobs/memory.max", "max\n",               //
                "sys/fs/cgroup/jobs/memory.high", "3000\n",             //
                "sys/fs/cgroup/jobs/theirs/memory.max", "1000\n",       //
                "sys/fs/memory.max", "1000\n");
}

TEST(a_container_sees_its_own_group_at_the_top) {
  ASSERT_LIMITS(1, 4000, "proc/self/mountinfo", V2_MOUNT, "proc/self/cgroup", "0::/\n", //
                "sys/fs/cgroup/cpu.max", "50000 100000\n",                              //
                "sys/fs/cgroup/memory.max", "4000\n");
}

TEST(version_1_has_a_hierarchy_for_each_controller) {
  ASSERT_LIMITS(3, 4000, "proc/self/mountinfo",
                ("31 30 0:27 /docker/1 /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
                 "32 30 0:28 / /cg/memory ro - cgroup cgroup rw,memory\n"),
                "proc/self/cgroup", "5:cpuset:/a\n4:cpu,cpuacct:/docker/1/job\n3:memory:/b\n",
                "cg/cpu,cpuacct/cpu.cfs_quota_us", "-1\n",          //
                "cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n",     //
                "cg/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n",  //
                "cg/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n", //
                "cg/memory/b/memory.limit_in_bytes", "4000\n");
}

TEST(there_may_be_no_limit) {
  ASSERT_LIMITS(0, 0, "proc/self/mountinfo", "32 30 0:28 / /cg ro - cgroup cgroup rw,memory\n",
                "proc/self/cgroup", "3:memory:/\n", //
                "cg/memory.limit_in_bytes", "9223372036854771712\n");
  ASSERT_LIMITS(0, 0, "proc/self/mountinfo", ("cut - short\n" V2_MOUNT), "proc/self/cgroup", "0\n");
  assert_true(machine_cores((struct cgroup_limits){0}) >= 1);
  assert_int_equal(machine_cores((struct cgroup_limits){.cores = 1}), 1);
  assert_int_equal(machine_memory_bytes((struct cgroup_limits){.memory_bytes = 4000}), 4000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(version_2_takes_the_least_of_the_groups_above),
      cmocka_unit_test(a_container_sees_its_own_group_at_the_top),
      cmocka_unit_test(version_1_has_a_hierarchy_for_each_controller),
      cmocka_unit_test(there_may_be_no_limit)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
