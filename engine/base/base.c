#include "engine/base/base.h"

#include "engine/base/old_driver.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>

/* What a compiler never reads, though code comes from it. */
#define GENERATOR_INPUTS "*.y *.yy *.l *.ll *.re *.rl *.gperf *.proto *.[ch].in *.[ch]pp.in"

struct link_step {
  const struct linking *link;
  char *real_output;
  enum { LINK_UNNEEDED, LINK_WAITING, LINK_READY, LINK_DONE } stage;
  bool has_failed;
  struct bytes log;
};

struct building {
  const struct base_request *request;
  struct base *base;
  struct base_place place;
  old_files_t files;
  VEC(const struct compilation *) compilations; /* that read an old file */
  VEC(struct link_step) links;
};

static bool is_needed(const struct linking *link) { return link->is_shared || link->is_run; }

/* An object that no link takes as it is lies in an archive. A source that a link compiles is left
 * to that link. */
static bool is_worth_compiling(const struct built *built, const struct compilation *compilation) {
  bool is_taken = false;
  VEC_EACH (link, &built->links) {
    if (!linking_takes(link, compilation)) continue;
    if (is_needed(link)) return true;
    is_taken = true;
  }
  return !built_is_of_driver(compilation->note.output) &&
         (!is_taken || compilation->role == ROLE_LIBRARY);
}

static void choose_compilations(struct building *building) {
  const struct built *built = building->place.built;
  VEC_EACH (compilation, &built->compilations)
    if (is_worth_compiling(built, compilation) &&
        old_files_are_read(&building->files, &compilation->note))
      VEC_PUSH(&building->compilations, compilation);
}

/* The links that need it show its errors. */
static void compile_one(void *context, size_t index) {
  const struct building *building = context;
  const struct compilation *compilation = building->compilations.items[index];
  struct bytes log = {0};
  if (!compilation->is_linked) base_compile(building->place, compilation, &log);
  bytes_free(&log);
}

/* The wrapper looks into libraries and archives itself. */
static bool may_differ(const struct building *building, const struct linking *link) {
  size_t known = 0;
  VEC_EACH (compilation, &building->compilations)
    if (linking_takes(link, *compilation)) return true;
  VEC_EACH (compilation, &building->place.built->compilations)
    known += linking_takes(link, compilation);
  return known < link->note.inputs.count;
}

static bool links_with(const struct link_step *step, const struct link_step *library) {
  bool does = false;
  VEC_EACH (input, &step->link->note.inputs) {
    char *real = does || name_in(*input, "*.[ao]") ? NULL : realpath(*input, NULL);
    does |= real && library->real_output && strcmp(real, library->real_output) == 0;
    free(real);
  }
  return does && step != library;
}

static bool waits_for_library(const struct building *building, const struct link_step *step) {
  VEC_EACH (other, &building->links)
    if (other->link->is_shared && (other->stage == LINK_WAITING || other->stage == LINK_READY) &&
        (!step->link->is_shared || links_with(step, other)))
      return true;
  return false;
}

static void link_one(void *context, size_t index) {
  struct building *building = context;
  struct link_step *step = &building->links.items[index];
  if (step->stage != LINK_READY) return;
  step->has_failed = !base_link(building->place, step->link, &step->log);
  step->stage = LINK_DONE;
}

/* In rounds, each library before those that need it. Libraries that need each other go together. */
static void link_all(struct building *building) {
  VEC_EACH (link, &building->place.built->links)
    VEC_PUSH(&building->links,
             (struct link_step){link, realpath(link->note.output, NULL),
                                .stage = is_needed(link) && may_differ(building, link)
                                             ? LINK_WAITING
                                             : LINK_UNNEEDED});
  for (bool any_waits = true; any_waits;) {
    bool any_ready = any_waits = false;
    VEC_EACH (step, &building->links) {
      if (step->stage != LINK_WAITING) continue;
      any_waits = true;
      if (!waits_for_library(building, step)) step->stage = LINK_READY, any_ready = true;
    }
    VEC_EACH (step, &building->links)
      if (!any_ready && step->stage == LINK_WAITING && step->link->is_shared)
        step->stage = LINK_READY;
    pool_for(building->request->pool, building->links.count, link_one, building);
  }
}

static bool has_own_program(const struct building *building, const struct link_step *step) {
  char *path =
      step->has_failed ? NULL : base_program(building->place, step->link, VARIANT_SANITIZER);
  bool has = path;
  free(path);
  return has;
}

/* Any program may open a library that nothing links with. */
static bool has_changed_plugin(const struct building *building) {
  VEC_EACH (library, &building->links) {
    bool is_plugin = library->link->is_shared && has_own_program(building, library);
    VEC_EACH (step, &building->links)
      is_plugin = is_plugin && !links_with(step, library);
    if (is_plugin) return true;
  }
  return false;
}

static void add_modules(struct building *building, const struct link_step *step) {
  const strings_t *variants = &step->link->note.variants;
  if (variants->count != VARIANT_COUNT) return;
  char *own = base_program(building->place, step->link, VARIANT_SANITIZER);
  const char *today = variants->items[VARIANT_SANITIZER];
  strings_add_once(&building->base->modules[REVISION_TODAY], today);
  strings_add_once(&building->base->modules[REVISION_BASE], text_or(own, today));
  free(own);
}

static void warn_of_failure(struct building *building, const struct invocation *first,
                            const char *log) {
  const char *cause = strstr(log, "undefined reference");
  if (!cause) cause = strstr(log, "error: ");
  if (!cause) cause = log;
  while (cause > log && cause[-1] != '\n' && text_after(cause, "undefined") == NULL)
    cause--;
  size_t others = building->base->failed_count - 1;
  char *rest =
      others ? xformat(" and %zu other program%s", others, text_plural(others)) : xstrdup("");
  char *warning = text_printable(
      "%s%s cannot be compared with %s, since today's tests do not build with its library: %.*s. "
      "To "
      "compare %s, name a revision that has all that the tests use, or put new tests in a program "
      "of their own",
      invocation_test_shown(first), rest, building->request->changes->base,
      (int)strcspn(cause, "\n"), cause, others ? "them" : "it");
  strings_add(&building->base->warnings, warning);
  free(warning);
  free(rest);
}

static struct link_step *step_of(const struct building *building, const char *program) {
  char *output = built_output_of(program);
  struct link_step *found = NULL;
  VEC_EACH (step, &building->links)
    if (strcmp(step->link->note.output, output) == 0) found = step;
  free(output);
  return found;
}

static void settle_programs(struct building *building) {
  struct base *base = building->base;
  struct table seen = {0};
  const struct invocation *first_failed = NULL;
  const char *first_log = NULL;
  bool has_plugin = has_changed_plugin(building);
  VEC_EACH (item, building->request->invocations) {
    const struct invocation *invocation = *item;
    uint64_t key = hash_text(invocation->program, 0);
    struct link_step *step = table_add(&seen, key) ? step_of(building, invocation->program) : NULL;
    if (!step) continue;
    if (step->has_failed && invocation->api)
      step->has_failed = !old_driver_mend(building->place, &building->files, invocation->api,
                                          step->link, &step->log);
    if (step->has_failed) {
      *table_at(&base->states, key) = BASE_HAS_FAILED;
      if (!base->failed_count++) first_failed = invocation, first_log = bytes_text(&step->log);
    } else if (has_plugin || has_own_program(building, step)) {
      *table_at(&base->states, key) = BASE_IS_BUILT;
      base->built_count++;
      add_modules(building, step);
    }
  }
  VEC_EACH (step, &building->links)
    if (step->link->is_shared && !step->has_failed) add_modules(building, step);
  if (first_failed) warn_of_failure(building, first_failed, first_log);
  table_free(&seen);
}

static void list_file(struct base *base, const struct built *built, struct table *listed,
                      const char *path) {
  if (!table_add(listed, hash_text(path, 0))) return;
  strings_add(&base->seen_files, path);
  if (!built_is_of_driver(path) && built_role(built, path, "", "") == ROLE_TEST)
    strings_add(&base->test_files, path);
}

static void list_files(struct base *base, const struct built *built) {
  struct table listed = {0};
  VEC_EACH (compilation, &built->compilations) {
    const struct compilation_note *note = &compilation->note;
    if (compilation->role != ROLE_TEST && !built_is_of_driver(note->source)) continue;
    if (table_add(&listed, hash_text(note->source, 0))) {
      strings_add(&base->seen_files, note->source);
      if (!built_is_of_driver(note->source)) strings_add(&base->test_files, note->source);
    }
    VEC_EACH (header, &note->headers)
      list_file(base, built, &listed, *header);
  }
  table_free(&listed);
}

static void warn_of_generator_inputs(const struct changes *changes, strings_t *warnings) {
  VEC_EACH (file, &changes->files)
    if (name_in(file->path, GENERATOR_INPUTS))
      strings_addf(warnings,
                   "the change to %s is not compared, since code is not generated again for %s",
                   file->path, changes->base);
}

static void build_all(struct building *building) {
  char *objects = path_absolute(building->place.directory, "objects");
  if (!directory_make(objects)) die("cannot make the directory %s: %s", objects, strerror(errno));
  free(objects);
  old_files_write(&building->files, building->place.directory);
  VEC_EACH (file, &building->files)
    if (file->is_read)
      table_add(&building->base->changed_files, hash_text(file->names.items[0], 0));
  pool_for(building->request->pool, building->compilations.count, compile_one, building);
  link_all(building);
  settle_programs(building);
  list_files(building->base, building->place.built);
}

static void fail_all(struct building *building, char *error) {
  strings_addf(&building->base->warnings,
               "nothing is compared with %s, since git cannot give its files: %s. If the clone is "
               "partial, fetch them",
               building->request->changes->base, error);
  VEC_EACH (invocation, building->request->invocations)
    *table_at(&building->base->states, hash_text((*invocation)->program, 0)) = BASE_HAS_FAILED;
  building->base->failed_count = building->base->states.count;
  free(error);
}

static struct built read_built(const struct base_request *request) {
  strings_t programs = {0};
  VEC_EACH (invocation, request->invocations)
    strings_add_once(&programs, (*invocation)->program);
  struct built built = built_read(request->root, request->build, &programs, true);
  strings_free(&programs);
  return built;
}

struct base base_build(const struct base_request *request) {
  struct base base = {.directory = xstrdup(request->directory)};
  tree_remove(base.directory);
  struct built built = read_built(request);
  struct building building = {request, &base, .place = {&built, base.directory}};
  char *error = old_files_read(&built, request->changes->commit, &building.files, &base.literals);
  if (error)
    fail_all(&building, error);
  else
    choose_compilations(&building);
  if (building.compilations.count) build_all(&building);
  warn_of_generator_inputs(request->changes, &base.warnings);
  VEC_EACH (step, &building.links) {
    free(step->real_output);
    bytes_free(&step->log);
  }
  VEC_FREE(&building.links);
  VEC_FREE(&building.compilations);
  old_files_free(&building.files);
  built_free(&built);
  return base;
}

struct base base_of_today(const struct base_request *request) {
  struct base base = {0};
  struct built built = read_built(request);
  VEC_EACH (link, &built.links)
    for (int revision = 0; revision < REVISION_COUNT; revision++)
      if (is_needed(link) && link->note.variants.count == VARIANT_COUNT)
        strings_add_once(&base.modules[revision], link->note.variants.items[VARIANT_SANITIZER]);
  list_files(&base, &built);
  built_free(&built);
  return base;
}

void base_free(struct base *base) {
  if (base->directory) tree_remove(base->directory);
  free(base->directory);
  table_free(&base->states);
  table_free(&base->changed_files);
  for (int revision = 0; revision < REVISION_COUNT; revision++)
    strings_free(&base->modules[revision]);
  strings_free(&base->test_files);
  strings_free(&base->seen_files);
  changed_literals_free(&base->literals);
  strings_free(&base->warnings);
}

enum base_state base_state_of(const struct base *base, const struct invocation *invocation) {
  return table_get(&base->states, hash_text(invocation->program, 0));
}
