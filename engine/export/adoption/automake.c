/* Adoption by Automake: one Makefile.am includes tests.am, which hangs its own targets on check,
 * clean and dist. It sets none of the project's variables, since those may mean anything: with
 * `check_PROGRAMS = $(TESTS)`, a script among the tests would be compiled over, and cleaned away.
 */
#include "engine/export/adoption/adoption.h"
#include "report/formats/text.h"
#include "roles/names.h"
#include "support/files.h"

#include <string.h>

static const struct hook {
  const char *target, *action;
} hooks[] = {{"check-local", "check"}, {"clean-local", "clean"}, {"dist-hook", "dist"}};

static const char *text_in(const json_t *object, const char *key) {
  return text_or(json_string_value(json_object_get(object, key)), "");
}

static bool read_in(const char *directory, const char *name, struct bytes *text) {
  char *path = path_absolute(directory, name);
  bool read = file_read(path, text);
  free(path);
  return read;
}

static void go_up(char **directory) {
  char *parent = path_parent(*directory);
  free(*directory);
  *directory = parent;
}

static bool includes_tests(const char *directory, const char *exported) {
  char *way = path_between(directory, exported), *file = xformat("%s/tests.am", way);
  struct bytes text = {0};
  bool includes = false;
  read_in(directory, "Makefile.am", &text);
  for (char *rest = (char *)text.data, *line; (line = text_take_line(&rest));)
    includes |= text_after(line, "include") && strstr(line, file);
  bytes_free(&text);
  free(file);
  free(way);
  return includes;
}

/* The directory whose Makefile.am has adopted the tests, if it lies at or above this one. */
static char *adopter_above(const char *root, const char *start, const char *exported) {
  char *directory = xstrdup(start);
  for (; path_below(root, directory) && directory[1]; go_up(&directory))
    if (includes_tests(directory, exported)) return directory;
  free(directory);
  return NULL;
}

/* If none has adopted them yet, it is the nearest one above all the originals and the tests
 * themselves: make comes to it after the former, and it can distribute the latter. */
static char *choose_adopter(const char *root, const char *exported, const json_t *units) {
  char *common = xstrdup(path_below(root, exported) ? exported : root);
  char *adopter = adopter_above(root, common, exported);
  for (size_t i = 0; !adopter && i < json_array_size(units); i++) {
    char *home = path_absolute(root, text_or(text_in(json_array_get(units, i), "makefile"), "."));
    adopter = adopter_above(root, home, exported);
    while (!path_below(common, home) && strcmp(common, root) != 0)
      go_up(&common);
    free(home);
  }
  struct bytes unused = {0};
  while (!read_in(common, "Makefile.am", &unused) && strcmp(common, root) != 0)
    go_up(&common);
  bytes_free(&unused);
  if (!adopter) return common;
  free(common);
  return adopter;
}

/* Make wants the same colons in all rules of a target. Automake warns of a rule that the project
 * has under a condition, and does not see one that starts with a variable. */
static json_t *view_of_hook(const struct hook *hook, const struct bytes *makefile) {
  char *copy = xstrdup(bytes_text(makefile));
  char *doubled = xformat("%s:: %s::[!:]* @*@%s::*", hook->target, hook->target, hook->target);
  char *conditional = xformat("@*@%s:*", hook->target);
  bool is_double = false, is_hidden = false;
  for (char *rest = copy, *line; (line = text_take_line(&rest));) {
    is_double |= name_in(line, doubled);
    is_hidden |= name_in(line, conditional);
  }
  free(conditional);
  free(doubled);
  free(copy);
  return json_pack("{s:s, s:s, s:s, s:b}", "hook", hook->target, "action", hook->action, "colons",
                   is_double ? "::" : ":", "hidden", is_hidden);
}

static json_t *view_of_hooks(const char *adopter) {
  json_t *list = json_array();
  struct bytes makefile = {0};
  read_in(adopter, "Makefile.in", &makefile);
  for (size_t i = 0; i < COUNT_OF(hooks); i++)
    json_array_append_new(list, view_of_hook(&hooks[i], &makefile));
  bytes_free(&makefile);
  return list;
}

/* Gives a unit the sources to compile, and the further files to link. */
static void plan_program(json_t *unit, const char *way) {
  json_t *compilations = json_pack(
      "[{s:o, s:s}]", "path", json_sprintf("%s/%s", way, text_in(unit, "source")), "suffix", "");
  json_t *linked = json_array(), *archives = json_array(), *addition = NULL;
  size_t i = 0;
  json_array_foreach (json_object_get(unit, "additions"), i, addition) {
    json_t *file = json_object_get(addition, "file");
    json_t *other = file ? NULL : json_copy(json_object_get(addition, "from"));
    json_array_append(linked, file);
    if (name_in(text_in(addition, "file"), "*.a")) json_array_append(archives, file);
    json_object_set_new(other, "suffix", json_sprintf("-%zu", i));
    json_object_set_new(other, "options", json_sprintf("-w -Dmain=main_%zu", i));
    json_array_append_new(compilations, other);
  }
  /* They may need each other. */
  if (json_array_size(linked) > 1) json_array_extend(linked, archives);
  json_decref(archives);
  json_object_set_new(unit, "compilations", compilations);
  json_object_set_new(unit, "linked", linked);
  json_object_set_new(unit, "follows_test", json_boolean(json_object_get(unit, "directory")));
  if (json_is_true(json_object_get(unit, "cxx"))) json_object_set(unit, "links_cxx", json_true());
}

/* The project's own programs that the tests run or are built like, each once. */
static json_t *originals_of(const json_t *units) {
  json_t *originals = json_array(), *seen = json_object(), *unit = NULL;
  size_t i = 0;
  json_array_foreach (units, i, unit) {
    const char *program = text_in(unit, "program");
    if (*program && !json_object_get(seen, program)) json_array_append(originals, unit);
    json_object_set(seen, program, json_true());
  }
  json_decref(seen);
  return originals;
}

char *adopt_by_automake(const struct export_options *options, struct export_directory *exports,
                        json_t *view, struct bytes *advice) {
  json_t *units = json_object_get(view, "units"), *unit = NULL;
  char *adopter = choose_adopter(options->root, exports->path, units);
  char *makefile = path_absolute(adopter, "Makefile.am");
  char *from_adopter = path_between(adopter, exports->path);
  char *way = path_between(options->root, exports->path);
  bytes_printf(advice, "To adopt them, end %s with:  include %s/tests.am",
               path_shown(options->root, makefile), from_adopter);
  size_t i = 0;
  json_array_foreach (units, i, unit)
    if (json_object_get(unit, "source")) plan_program(unit, way);
  json_object_set_new(view, "way", json_string_nocheck(way));
  json_object_set_new(view, "hooks", view_of_hooks(adopter));
  json_object_set_new(view, "originals", originals_of(units));
  free(way);
  free(from_adopter);
  free(makefile);
  free(adopter);
  char *error = adoption_add_file(exports, "tests.am", view);
  if (!error) error = adoption_add_file(exports, "programs.mk", view);
  return error ? error : adoption_add_file(exports, "automake.sh", view);
}
