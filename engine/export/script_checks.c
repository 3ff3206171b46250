#include "engine/export/script_checks.h"

#include "engine/driver/built.h"
#include "engine/driver/walk.h"
#include "support/files.h"
#include "support/text.h"
#include "support/tuning.h"

#include <string.h>

bool script_can_quote(const struct bytes *bytes) {
  for (size_t i = 0; i < bytes->size; i++) {
    uint8_t byte = bytes->data[i];
    /* An editor may strip a space at the end of a line. */
    if (byte == '\n' ? i && bytes->data[i - 1] == ' ' : byte < ' ' || byte > '~') return false;
  }
  return bytes->size <= EXPORT_MAX_SCRIPT_TEXT_BYTES;
}

static strings_t lines_of(const struct bytes *output) {
  strings_t lines = {0};
  struct bytes copy = bytes_copy(output->data, output->size);
  for (char *rest = (char *)copy.data, *line; (line = text_take_line(&rest));)
    strings_add(&lines, line);
  bytes_free(&copy);
  return lines;
}

static void find_lines(const struct export_options *options, struct script_outputs outputs,
                       strings_t *found) {
  strings_t first = lines_of(&outputs.first->output), second = lines_of(outputs.second),
            original = lines_of(outputs.original);
  for (size_t i = 0; i < first.count && found->count < EXPORT_MAX_SCRIPT_CHECKS; i++) {
    const char *line = first.items[i];
    struct bytes text = bytes_copy(line, strlen(line));
    if (text.size && script_can_quote(&text) && validation_is_portable(options, &text) &&
        strings_have(&second, line) && !strings_have(&original, line))
      strings_add_once(found, line);
    bytes_free(&text);
  }
  strings_free(&original);
  strings_free(&second);
  strings_free(&first);
}

static bool was_given(const struct validation *validation, const char *name,
                      const struct bytes *content) {
  VEC_EACH (file, &validation->files)
    if (strcmp(file->path, name) == 0 && bytes_equal(&file->content, content)) return true;
  return false;
}

static void find_files(const struct export_options *options, const struct validation *validation,
                       struct script_checks *checks) {
  char *first = validation_directory(options, MODE_SANITIZER);
  char *second = validation_directory(options, MODE_TRACED);
  strings_t paths = walk_tree(first, "");
  VEC_EACH (path, &paths) {
    const char *name = path_below(first, *path);
    char *other = path_absolute(second, name);
    struct bytes content = {0};
    if (checks->files.count < EXPORT_MAX_SCRIPT_CHECKS && file_read(*path, &content) &&
        file_holds(other, &content) && validation_is_portable(options, &content) &&
        !was_given(validation, name, &content))
      VEC_PUSH(&checks->files, (struct recorded_file){xstrdup(name), content});
    else
      bytes_free(&content);
    free(other);
  }
  strings_free(&paths);
  free(second);
  free(first);
}

struct script_checks script_checks_find(const struct export_options *options,
                                        const struct validation *validation,
                                        struct script_outputs outputs) {
  struct script_checks checks = {.has_output = outputs.first->output_is_stable};
  if (!checks.has_output) find_lines(options, outputs, &checks.lines);
  find_files(options, validation, &checks);
  return checks;
}

void script_checks_free(struct script_checks *checks) {
  strings_free(&checks->lines);
  VEC_EACH (file, &checks->files) {
    free(file->path);
    bytes_free(&file->content);
  }
  VEC_FREE(&checks->files);
}
