#include "engine/export/target.h"

#include "engine/export/spell.h"
#include "protocol/variant_note.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/recipe.h"

#include <ctype.h>
#include <string.h>

static strings_t link_recipe(const char *program) {
  struct bytes file = {0}, text = {0};
  struct variant_note note;
  if (file_read(program, &file) && variant_note_in_file(file.data, file.size, &note)) {
    char *path = xformat("%s" RECIPE_SUFFIX, note.paths[VARIANT_SANITIZER]);
    file_read(path, &text);
    free(path);
  }
  strings_t recipe = recipe_decode(bytes_text(&text));
  bytes_free(&text);
  bytes_free(&file);
  return recipe;
}

/* Libtool links .libs/NAME or .libs/lt-NAME, and NAME is the script that runs it. */
static char *wrapper_of(const char *output) {
  const char *hidden = strstr(output, "/.libs/"), *name = path_name(output);
  if (!hidden) return xstrdup(output);
  return xformat("%.*s/%s", (int)(hidden - output), output, text_or(text_after(name, "lt-"), name));
}

/* CMake keeps a target's objects in CMakeFiles/TARGET.dir. Null in any other build. */
static char *cmake_name(const strings_t *recipe) {
  const char *output = path_name(recipe->items[RECIPE_OUTPUT]);
  char *best = NULL;
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++) {
    const char *start = strstr(recipe->items[i], "CMakeFiles/");
    const char *end = start ? strstr(start, ".dir/") : NULL;
    if (!end) continue;
    start += strlen("CMakeFiles/");
    char *name = xmemdup(start, end - start);
    if (best && strcmp(name, output) != 0) {
      free(name);
    } else {
      free(best);
      best = name;
    }
  }
  return best;
}

static char *automake_name(const char *directory, const char *program) {
  char *name = path_between(directory, program);
  for (char *at = name; *at; at++)
    if (!isalnum((uint8_t)*at)) *at = '_';
  return name;
}

char *target_open(struct target *target, const struct workspace *workspace, const char *program) {
  *target = (struct target){.recipe = link_recipe(program)};
  if (!target->recipe.count)
    return xformat("%s has no record of how it was linked; build it again", path_name(program));
  const char *directory = target->recipe.items[RECIPE_DIRECTORY];
  char *output = path_absolute(directory, target->recipe.items[RECIPE_OUTPUT]);
  char *wrapper = wrapper_of(output);
  target->program = path_between(workspace->build, wrapper);
  target->name = cmake_name(&target->recipe);
  if (!target->name) target->name = automake_name(directory, wrapper);
  free(wrapper);
  free(output);
  if (spell_is_plain(target->program) && spell_is_plain(target->name)) return NULL;
  return xformat("a build file cannot safely name %s", target->program);
}

void target_close(struct target *target) {
  strings_free(&target->recipe);
  free(target->program);
  free(target->name);
}

void target_describe(const struct target *target, const struct workspace *workspace, json_t *unit) {
  char *makefile = path_between(workspace->build, target->recipe.items[RECIPE_DIRECTORY]);
  json_object_set_new(unit, "target", json_string(target->name));
  json_object_set_new(unit, "makefile", json_string(makefile));
  free(makefile);
}

char *path_between(const char *from, const char *to) {
  struct bytes way = {0};
  char *base = xstrdup(from);
  const char *rest = NULL;
  while (!(rest = strcmp(base, "/") == 0 ? to + 1 : path_below(base, to))) {
    char *parent = path_parent(base);
    free(base);
    base = parent;
    bytes_printf(&way, "../");
  }
  bytes_printf(&way, "%s", *rest ? rest : ".");
  free(base);
  return (char *)way.data;
}
