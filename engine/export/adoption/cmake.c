/* Adoption by CMake: the exported directory is a subdirectory of the project. */
#include "engine/export/adoption/adoption.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>

/* The first release's CMakeLists.txt gives each script the name of its test, and that release's
 * scripts run only the one that they are given. If the user has edited that file, it stays. */
static bool passes_names(const struct export_directory *exports) {
  char *path = path_absolute(exports->path, "CMakeLists.txt");
  struct bytes text = {0};
  bool passes = export_directory_is_users(exports, "CMakeLists.txt") && file_read(path, &text) &&
                strstr(bytes_text(&text), "$<TARGET_FILE:${target}> ${name}");
  bytes_free(&text);
  free(path);
  return passes;
}

static void advise(const char *path, const char *below, struct bytes *advice) {
  const char *quote = strchr(text_or(below, path), ' ') ? "\"" : "";
  bytes_printf(advice, "To adopt them, end CMakeLists.txt with%s  add_subdirectory(%s%s%s%s)",
               file_exists("CTestTestfile.cmake") ? ":" : " enable_testing() and then:", quote,
               text_or(below, path), quote, below ? "" : " generated-tests");
}

char *adopt_by_cmake(const struct export_options *options, struct export_directory *exports,
                     json_t *view, struct bytes *advice) {
  const char *below = path_below(options->root, exports->path);
  advise(exports->path, below, advice);
  if (below)
    json_object_set_new(view, "root", text_into_json(path_between(exports->path, options->root)));
  bool names_tests = passes_names(exports), has_programs = false;
  json_t *unit = NULL;
  size_t i = 0;
  json_array_foreach (json_object_get(view, "units"), i, unit) {
    has_programs |= json_object_get(unit, "source") != NULL;
    if (names_tests && json_is_true(json_object_get(unit, "is_first_release")))
      json_object_set(unit, "scripts", json_object_get(unit, "tests"));
  }
  char *error = adoption_add_file(exports, "tests.cmake", view);
  if (!error && has_programs) error = adoption_add_file(exports, "program.cmake", view);
  return error ? error : adoption_add_file(exports, "CMakeLists.txt", view);
}
