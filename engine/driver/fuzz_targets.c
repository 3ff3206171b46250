#include "engine/driver/fuzz_targets.h"

#include "engine/driver/samples.h"
#include "engine/driver/walk.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/stat.h>

/* 2 for a file in a directory that is named after the program, such as corpus/fuzz_parse or
 * fuzz_parse_seed_corpus; 1 for one in any other corpus; otherwise 0. */
static int likeness(const char *relative, const char *program) {
  bool is_corpus = false, is_named = false, is_for_fuzzing = false;
  for (const char *end; (end = strchr(relative, '/')); relative = end + 1) {
    size_t length = end - relative;
    is_for_fuzzing |= part_in(relative, length, "*fuzz*");
    is_corpus |= part_in(relative, length, "*corpus* *corpora* *seeds seed") ||
                 (is_for_fuzzing && part_in(relative, length, "in input inputs testcases"));
    is_named |= memmem(relative, length, program, strlen(program)) != NULL;
  }
  return is_corpus ? 1 + is_named : 0;
}

static bool is_data(const char *path) {
  struct stat status;
  return *path_name(path) != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_size && status.st_size <= SAMPLE_MAX_BYTES;
}

static void add_corpus(const struct built *built, const char *program, strings_t *command) {
  strings_t files = walk_tree(built->root, "");
  for (int wanted = 2; wanted && command->count == 1; wanted--)
    VEC_EACH (file, &files)
      if (command->count <= FUZZ_TARGET_MAX_FILES &&
          likeness(path_shown(built->root, *file), path_name(program)) == wanted && is_data(*file))
        strings_add(command, *file);
  strings_free(&files);
}

strings_t fuzz_target_command(const struct built *built, const char *program,
                              const char *directory) {
  strings_t command = {0}, samples = {0};
  strings_add(&command, program);
  add_corpus(built, program, &command);
  if (command.count == 1) samples = sample_files_find(built->root);
  for (size_t i = 0; i < samples.count && i < FUZZ_TARGET_SAMPLES; i++)
    strings_add(&command, samples.items[i]);
  if (command.count == 1) {
    static const char content[] = "00000000";
    strings_addf(&command, "%s/first-input", directory);
    directory_make(directory);
    file_write(command.items[1], content, strlen(content));
  }
  strings_free(&samples);
  return command;
}
