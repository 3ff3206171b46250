#include "engine/export/probe/settler.h"

#include "support/files.h"

struct trial_result settler_run(struct settler *settler, enum mode mode,
                                struct run_options options) {
  struct test_trial *trial = settler->request->trial;
  size_t count = settler->draft->lines.count;
  struct bytes file = {0};
  tree_remove(trial->plan_path); /* or ext4 would wait for the disk, to replace it safely */
  file_write(trial->plan_path, settler->is_on, count + 1);
  tree_remove(trial->values_path);
  if (settler->request->hangs) options.cpu_limit_ms = EXPORT_HANG_CPU_MS;
  struct trial_result result = test_trial_run(trial, mode, options);
  file_read(trial->values_path, &file);
  values_free(&settler->values);
  settler->values = values_read(&file, count);
  bytes_free(&file);
  result.has_passed &= settler->values.last_begun == count;
  settler->lacks_memory |= result.lacks_memory;
  return result;
}

bool settler_checks(const struct settler *settler, size_t line) {
  return settler->is_on[line] && !settler->draft->lines.items[line].is_unchecked &&
         (!settler->test->values.of_line || value_is_known(&settler->test->values.of_line[line]));
}
