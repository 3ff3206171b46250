/* The files through which the project's build takes up the units. */
#include "engine/export/export.h"

#include "engine/export/committed.h"
#include "engine/export/target.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static json_t *sorted_units(const struct folder *folder) {
  strings_t names = {0};
  const char *name = NULL;
  json_t *unit = NULL, *units = json_array();
  json_object_foreach (folder->units, name, unit)
    strings_add(&names, name);
  VEC_SORT(&names, by_text);
  VEC_EACH (each, &names)
    json_array_append(units, json_object_get(folder->units, *each));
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
static void list_files(const struct export *export, json_t *view) {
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
  VEC_EACH (draft, &export->drafts)
    if (draft->chosen) json_array_append_new(all, json_sprintf("cases/%s", draft->stored->id));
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
static char *makefile_directory(const struct export *export, const json_t *units) {
  const json_t *chosen = json_array_get(units, 0);
  for (size_t i = 0; i < json_array_size(units); i++)
    if (json_object_get(json_array_get(units, i), "source")) chosen = json_array_get(units, i);
  return path_absolute(export->workspace->settings->root,
                       text_or(json_string_value(json_object_get(chosen, "makefile")), "."));
}

static char *adopt_by_automake(struct export *export, json_t *view, struct bytes *advice) {
  char *directory = makefile_directory(export, json_object_get(view, "units"));
  char *makefile = path_absolute(directory, "Makefile.am");
  char *way = path_between(directory, export->folder.path);
  choose_operators(makefile, view);
  bytes_printf(advice, "To adopt them, end %s with:  include %s/tests.am",
               workspace_shown_path(export->workspace, makefile), way);
  free(way);
  free(makefile);
  free(directory);
  return folder_add_rendered(&export->folder, NULL, "tests.am", "tests.am", view);
}

static char *adopt_by_cmake(struct export *export, json_t *view, struct bytes *advice) {
  const char *below = path_below(export->workspace->settings->root, export->folder.path);
  const char *quote = strchr(text_or(below, export->folder.path), ' ') ? "\"" : "";
  bytes_printf(advice, "To adopt them, end CMakeLists.txt with:  add_subdirectory(%s%s%s%s)", quote,
               text_or(below, export->folder.path), quote, below ? "" : " generated-tests");
  if (below)
    json_object_set_new(
        view, "root",
        text_into_json(path_between(export->folder.path, export->workspace->settings->root)));
  char *error = folder_add_rendered(&export->folder, NULL, "tests.cmake", "tests.cmake", view);
  return error
             ? error
             : folder_add_rendered(&export->folder, NULL, "CMakeLists.txt", "CMakeLists.txt", view);
}

char *export_adoption(struct export *export, struct bytes *advice) {
  struct folder *folder = &export->folder;
  json_t *view =
      json_pack("{s:o, s:s, s:s, s:s}", "units", sorted_units(folder), "manifest", MANIFEST_NAME,
                "skip", SKIP_EXPORTED_VARIABLE, "mark", IS_EXPORTED_VARIABLE);
  list_files(export, view);
  char *automake = path_absolute(export->workspace->settings->root, "Makefile.am");
  char *error = folder_add_rendered(folder, NULL, "common.sh", "common.sh", view);
  if (!error && json_object_get(view, "programs"))
    error = folder_add_rendered(folder, NULL, "generated_test.h", "generated_test.h", view);
  if (!error && file_exists("CMakeCache.txt"))
    error = adopt_by_cmake(export, view, advice);
  else if (!error && file_exists(automake))
    error = adopt_by_automake(export, view, advice);
  else
    bytes_printf(advice, "Run each script there from the build directory. Build each source file "
                         "as the test that it names is built, with that test's directory in -I.");
  free(automake);
  json_decref(view);
  return error;
}
