#include "engine/export/build_files.h"

#include "engine/corpus/committed.h"
#include "engine/export/adoption/adoption.h"
#include "engine/export/draft/injection.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

#define CHECKS_HEADER "generated_test.h"

/* The compiler must neither foresee what an allocation gives, nor rename the header's functions. */
static const char injection_options[] = "-fno-builtin -fno-lto";

/* The first release built every source with no warnings, and with its own checks. */
static bool is_first_release(const json_t *unit) {
  return json_object_get(unit, "source") && !json_is_true(json_object_get(unit, "warns"));
}

static bool has_script(const json_t *scripts, const json_t *script) {
  for (size_t i = 0; i < json_array_size(scripts); i++)
    if (json_equal(json_object_get(json_array_get(scripts, i), "script"), script)) return true;
  return false;
}

/* One entry for each script, named after it. */
static json_t *scripts_of(const json_t *unit) {
  json_t *scripts = json_array(), *test = NULL;
  size_t i = 0;
  json_array_foreach (json_object_get(unit, "tests"), i, test) {
    json_t *script = json_object_get(test, "script");
    if (!json_is_string(script) || has_script(scripts, script)) continue;
    const char *file = json_string_value(script);
    json_array_append_new(scripts,
                          json_pack("{s:s%, s:O, s:b}", "test", file, strcspn(file, "."), "script",
                                    script, "fails", json_is_true(json_object_get(test, "fails"))));
  }
  return scripts;
}

/* The unit, with what follows from it. */
static json_t *view_of_unit(json_t *unit) {
  json_t *view = json_copy(unit), *headers = json_array();
  bool injects = json_is_true(json_object_get(unit, "injects"));
  if (is_first_release(unit)) json_array_append_new(headers, json_string(CHECKS_HEADER));
  if (injects) json_array_append_new(headers, json_string(INJECTION_HEADER));
  json_object_set_new(view, "headers", headers);
  json_object_set_new(view, "scripts", scripts_of(unit));
  json_object_set_new(view, "is_first_release", json_boolean(is_first_release(unit)));
  json_object_set_new(view, "options",
                      json_string(is_first_release(unit) ? "-w"
                                  : injects              ? injection_options
                                                         : ""));
  return view;
}

static json_t *sorted_units(const struct export_directory *exports) {
  strings_t names = {0};
  const char *name = NULL;
  json_t *unit = NULL, *units = json_array();
  json_object_foreach (exports->units, name, unit)
    strings_add(&names, name);
  strings_sort(&names);
  VEC_EACH (each, &names)
    json_array_append_new(units, view_of_unit(json_object_get(exports->units, *each)));
  strings_free(&names);
  return units;
}

static char *add_shared_files(struct export_directory *exports, const json_t *view) {
  char *error = adoption_add_file(exports, "common.sh", view);
  json_t *unit = NULL, *header = NULL;
  size_t i = 0, j = 0;
  json_array_foreach (json_object_get(view, "units"), i, unit) {
    json_array_foreach (json_object_get(unit, "headers"), j, header)
      if (!error) error = adoption_add_file(exports, json_string_value(header), view);
  }
  return error;
}

char *export_build_files(struct export_plan *plan, struct bytes *advice) {
  json_t *view = json_pack("{s:o, s:s, s:s}", "units", sorted_units(plan->directory), "skip",
                           SKIP_EXPORTED_VARIABLE, "mark", IS_EXPORTED_VARIABLE);
  char *automake = path_absolute(plan->options->root, "Makefile.am");
  char *error = add_shared_files(plan->directory, view);
  if (!error && file_exists("CMakeCache.txt"))
    error = adopt_by_cmake(plan->options, plan->directory, view, advice);
  else if (!error && file_exists(automake))
    error = adopt_by_automake(plan->options, plan->directory, view, advice);
  else
    bytes_printf(advice, "Run each script there from the build directory. Build each source file "
                         "as the test that it names is built, with that test's directory in -I.");
  free(automake);
  json_decref(view);
  return error;
}
