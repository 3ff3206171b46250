/* /proc/self/cgroup names our group in each hierarchy, and /proc/self/mountinfo says where a part
 * of that hierarchy can be seen. */
#include "support/machine.h"

#include "support/files.h"
#include "support/text.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* Version 1 spells no limit on memory as nearly 2^63. */
#define NO_MEMORY_LIMIT (INT64_C(1) << 60)

static void lower(uint64_t *limit, uint64_t value) {
  if (value && (!*limit || value < *limit)) *limit = value;
}

/* The word at that index in a file, as a number. "max", -1 and a missing file give 0. */
static uint64_t read_number(const char *directory, const char *name, int index) {
  char *path = xformat("%s/%s", directory, name);
  struct bytes content = {0};
  file_read(path, &content);
  const char *word = bytes_text(&content);
  for (; index > 0; index--)
    word = strchrnul(word + !!*word, ' ');
  long long number = strtoll(word, NULL, 10);
  bytes_free(&content);
  free(path);
  return number > 0 && number < NO_MEMORY_LIMIT ? number : 0;
}

static uint64_t cores_of(uint64_t quota, uint64_t period) {
  return period ? (quota + period - 1) / period : 0;
}

/* The two versions' files have different names, so all can be tried in any group. */
static void read_group(const char *directory, struct cgroup_limits *limits) {
  static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
  for (size_t i = 0; i < COUNT_OF(memory_files); i++)
    lower(&limits->memory_bytes, read_number(directory, memory_files[i], 0));
  lower(&limits->cores,
        cores_of(read_number(directory, "cpu.max", 0), read_number(directory, "cpu.max", 1)));
  lower(&limits->cores, cores_of(read_number(directory, "cpu.cfs_quota_us", 0),
                                 read_number(directory, "cpu.cfs_period_us", 0)));
}

static bool lists(const char *list, const char *word) {
  char *all = xformat(",%s,", list), *one = xformat(",%s,", word);
  bool found = strstr(all, one);
  free(one);
  free(all);
  return found;
}

/* Each line is "ID:CONTROLLERS:PATH". Version 2 has no controllers there. */
static char *own_group(const struct bytes *groups, const char *controller) {
  char *copy = xstrdup(bytes_text(groups)), *rest = copy, *path = NULL;
  for (char *line; !path && (line = text_take_line(&rest));) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (line && lists(controllers, controller)) path = xstrdup(line);
  }
  free(copy);
  return path;
}

struct mount {
  const char *top;   /* the group that is mounted */
  const char *point; /* and where */
  const char *type, *options;
};

/* "ID PARENT DEVICE TOP POINT OPTIONS... - TYPE SOURCE OPTIONS" */
static bool read_mount(char *line, struct mount *mount) {
  char *after = strstr(line, " - ");
  if (!after) return false;
  *after = 0;
  after += strlen(" - ");
  for (int skipped = 0; skipped < 3; skipped++)
    strsep(&line, " ");
  mount->top = strsep(&line, " ");
  mount->point = strsep(&line, " ");
  mount->type = strsep(&after, " ");
  strsep(&after, " ");
  mount->options = after;
  return mount->point && mount->options;
}

/* From our group up to the mount's top. One that lies outside the mount counts as that top. */
static void read_groups(const char *root, const struct mount *mount, const char *group,
                        struct cgroup_limits *limits) {
  const char *below = text_after(group, "/..") ? NULL : path_below(mount->top, group);
  char *directory = xformat("%s%s/%s", root, mount->point, below ? below : "");
  char *top_end = directory + strlen(root) + strlen(mount->point);
  for (char *end = strchr(directory, 0); end && end >= top_end; end = strrchr(directory, '/')) {
    *end = 0;
    read_group(directory, limits);
  }
  free(directory);
}

static struct bytes read_own(const char *root, const char *name) {
  char *path = xformat("%s/proc/self/%s", root, name);
  struct bytes content = {0};
  file_read(path, &content);
  free(path);
  return content;
}

struct cgroup_limits cgroup_limits_read(const char *root) {
  static const struct {
    const char *type, *controller;
  } hierarchies[] = {{"cgroup2", ""}, {"cgroup", "cpu"}, {"cgroup", "memory"}};
  struct cgroup_limits limits = {0};
  struct bytes groups = read_own(root, "cgroup"), mounts = read_own(root, "mountinfo");
  struct mount mount;
  for (char *rest = (char *)mounts.data, *line; (line = text_take_line(&rest));) {
    if (!read_mount(line, &mount)) continue;
    for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
      const char *controller = hierarchies[i].controller;
      if (strcmp(mount.type, hierarchies[i].type) != 0 ||
          (*controller && !lists(mount.options, controller)))
        continue;
      char *group = own_group(&groups, controller);
      if (group) read_groups(root, &mount, group, &limits);
      free(group);
    }
  }
  bytes_free(&mounts);
  bytes_free(&groups);
  return limits;
}

uint64_t machine_cores(struct cgroup_limits limits) {
  cpu_set_t cores;
  lower(&limits.cores, sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1);
  return limits.cores;
}

uint64_t machine_memory_bytes(struct cgroup_limits limits) {
  lower(&limits.memory_bytes, (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return limits.memory_bytes;
}
