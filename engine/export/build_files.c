#include "engine/export/build_files.h"

#include "engine/corpus/committed.h"
#include "engine/export/build_target.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>

static json_t *sorted_units(const struct export_directory *exports) {
  strings_t names = {0};
  const char *name = NULL;
  json_t *unit = NULL, *units = json_array();
  json_object_foreach (exports->units, name, unit)
    strings_add(&names, name);
  strings_sort(&names);
  VEC_EACH (each, &names)
    json_array_append(units, json_object_get(exports->units, *each));
  strings_free(&names);
  return units;
}

static void add_once(json_t *list, json_t *item) {
  size_t i = 0;
  json_t *other = NULL;
  json_array_foreach (list, i, other)
    if (json_equal(other, item)) return;
  json_array_append(list, item);
}

/* Automake takes scripts for tests, and distributes only the files that it is told of. */
static void list_files(const struct export_plan *plan, json_t *view) {
  json_t *scripts = json_array(), *failing = json_array(), *all = json_array();
  json_t *unit = NULL, *item = NULL;
  size_t i = 0, j = 0;
  json_array_foreach (json_object_get(view, "units"), i, unit) {
    json_array_foreach (json_object_get(unit, "files"), j, item)
      add_once(all, item);
    json_array_foreach (json_object_get(unit, "tests"), j, item) {
      add_once(scripts, json_object_get(item, "script"));
      if (json_is_true(json_object_get(item, "fails")))
        add_once(failing, json_object_get(item, "script"));
    }
    if (json_object_get(unit, "source")) json_object_set(view, "programs", json_true());
  }
  VEC_EACH (exported, &plan->cases)
    if (exported->chosen)
      json_array_append_new(all, json_sprintf("cases/%s", exported->stored->id));
  json_object_set_new(view, "scripts", scripts);
  json_object_set_new(view, "failing", failing);
  json_object_set_new(view, "all_files", all);
}

static bool assigns(const char *makefile, const char *variable) {
  for (const char *line = makefile; line; line = strchr(line, '\n')) {
    line += strspn(line, "\n ");
    const char *rest = text_after(line, variable);
    if (rest && strspn(rest + strspn(rest, " \t"), "+=")) return true;
  }
  return false;
}

/* Automake refuses both to add to a variable that is not set, and to set one twice. */
static void choose_operators(const char *path, json_t *view) {
  static const char *const variables[] = {"TESTS", "XFAIL_TESTS", "EXTRA_DIST", "CLEANFILES",
                                          "check_DATA"};
  struct bytes makefile = {0};
  file_read(path, &makefile);
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    json_object_set_new(view, variables[i],
                        json_string(assigns(bytes_text(&makefile), variables[i]) ? "+=" : "="));
  bytes_free(&makefile);
}

/* Written programs use the variables of the Makefile that builds their originals. */
static char *makefile_directory(const struct export_plan *plan, const json_t *units) {
  const json_t *chosen = json_array_get(units, 0);
  for (size_t i = 0; i < json_array_size(units); i++)
    if (json_object_get(json_array_get(units, i), "source")) chosen = json_array_get(units, i);
  return path_absolute(plan->options->root,
                       text_or(json_string_value(json_object_get(chosen, "makefile")), "."));
}

static char *adopt_by_automake(struct export_plan *plan, json_t *view, struct bytes *advice) {
  char *directory = makefile_directory(plan, json_object_get(view, "units"));
  char *makefile = path_absolute(directory, "Makefile.am");
  char *way = path_between(directory, plan->directory->path);
  choose_operators(makefile, view);
  bytes_printf(advice, "To adopt them, end %s with:  include %s/tests.am",
               path_shown(plan->options->root, makefile), way);
  free(way);
  free(makefile);
  free(directory);
  return export_directory_add_rendered(plan->directory, NULL, "tests.am", "tests.am", view);
}

static char *adopt_by_cmake(struct export_plan *plan, json_t *view, struct bytes *advice) {
  const char *below = path_below(plan->options->root, plan->directory->path);
  const char *quote = strchr(text_or(below, plan->directory->path), ' ') ? "\"" : "";
  bytes_printf(advice, "To adopt them, end CMakeLists.txt with:  add_subdirectory(%s%s%s%s)", quote,
               text_or(below, plan->directory->path), quote, below ? "" : " generated-tests");
  if (below)
    json_object_set_new(view, "root",
                        text_into_json(path_between(plan->directory->path, plan->options->root)));
  char *error =
      export_directory_add_rendered(plan->directory, NULL, "tests.cmake", "tests.cmake", view);
  return error ? error
               : export_directory_add_rendered(plan->directory, NULL, "CMakeLists.txt",
                                               "CMakeLists.txt", view);
}

char *export_build_files(struct export_plan *plan, struct bytes *advice) {
  struct export_directory *exports = plan->directory;
  json_t *view =
      json_pack("{s:o, s:s, s:s, s:s}", "units", sorted_units(exports), "manifest", MANIFEST_NAME,
                "skip", SKIP_EXPORTED_VARIABLE, "mark", IS_EXPORTED_VARIABLE);
  list_files(plan, view);
  char *automake = path_absolute(plan->options->root, "Makefile.am");
  char *error = export_directory_add_rendered(exports, NULL, "common.sh", "common.sh", view);
  if (!error && json_object_get(view, "programs"))
    error =
        export_directory_add_rendered(exports, NULL, "generated_test.h", "generated_test.h", view);
  if (!error && file_exists("CMakeCache.txt"))
    error = adopt_by_cmake(plan, view, advice);
  else if (!error && file_exists(automake))
    error = adopt_by_automake(plan, view, advice);
  else
    bytes_printf(advice, "Run each script there from the build directory. Build each source file "
                         "as the test that it names is built, with that test's directory in -I.");
  free(automake);
  json_decref(view);
  return error;
}
