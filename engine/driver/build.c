#include "engine/driver/build.h"

#include "engine/api/driver_source.h"
#include "engine/api/parse.h"
#include "engine/driver/step.h"
#include "engine/driver/symbols.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"
#include "support/tuning.h"

#include <errno.h>
#include <inttypes.h>

struct builder {
  const struct driver_build *build;
  unsigned tries;
  char *object;     /* the driver's */
  struct bytes log; /* of the step that failed last */
  char *failed;     /* that step's name */
};

static bool run(struct builder *builder, struct build_step *step) {
  step->root = builder->build->built->root;
  bool succeeded = step_run(step, &builder->log);
  if (!succeeded) {
    free(builder->failed);
    builder->failed = xstrdup(step->name);
  }
  strings_free(&step->words);
  return succeeded;
}

static bool has_callable(const struct api *api) {
  VEC_EACH (function, &api->functions)
    if (!function->uncallable && !function->is_helper) return true;
  return false;
}

/* Optimising takes most of the compiler's time, and thunks only pass their slots on. It pays where
 * the library itself is in its headers. */
static bool gains_from_optimising(const struct api *api) {
  size_t inlined = 0, linked = 0;
  VEC_EACH (function, &api->functions)
    if (!function->uncallable && !function->is_helper)
      ++*(function->is_inline ? &inlined : &linked);
  return api->is_cxx ? inlined > DRIVER_INLINE_PER_LINKED * linked : inlined > 0;
}

static bool compile_driver(struct builder *builder) {
  const struct driver_build *build = builder->build;
  char *name = xformat("%s/driver-%u", build->directory, builder->tries++);
  char *path = xformat("%s.%s", name, build->api->is_cxx ? "cpp" : "c");
  free(builder->object);
  builder->object = xformat("%s.o", name);
  struct build_step step = {name, .directory = build->flags->directory,
                            .is_cxx = build->api->is_cxx, .output = builder->object,
                            .compiles = true};
  strings_add_all(&step.words, &build->flags->words);
  strings_add_all(&step.words,
                  &(strings_t){(char *[]){"-fPIC", "-ferror-limit=0", "-fno-color-diagnostics",
                                          "-ffunction-sections", "-fdata-sections", path},
                               6, 0});
  if (!gains_from_optimising(build->api)) strings_add(&step.words, "-O0");
  struct bytes source = driver_source(build->api);
  /* An unchanged file keeps its time, so that it is not compiled again. */
  if (!file_update(path, &source)) die("cannot write %s: %s", path, strerror(errno));
  bool succeeded = run(builder, &step);
  bytes_free(&source);
  free(path);
  free(name);
  return succeeded;
}

struct recompiled {
  struct builder builder;
  const struct compilation *compilation;
};

static void compile_again(void *context, size_t index) {
  struct recompiled *job = (struct recompiled *)context + index;
  if (!job->compilation) return;
  const struct compilation_note *note = &job->compilation->note;
  char *name = xformat("%s/part-%016" PRIx64, job->builder.build->directory,
                       hash_text(note->source, hash_text(note->output, 0)));
  job->builder.object = xformat("%s.o", name);
  struct build_step step = {name, .directory = note->directory, .is_cxx = job->compilation->is_cxx,
                            .output = job->builder.object, .compiles = true};
  strings_add_all(&step.words, &note->flags);
  strings_add(&step.words, "-w");
  strings_add(&step.words, "-Qunused-arguments");
  strings_addf(&step.words, "-x%s", note->language);
  strings_add(&step.words, note->source);
  strings_add(&step.words, "-xnone");
  run(&job->builder, &step);
  free(name);
}

static void builder_free(struct builder *builder) {
  free(builder->object);
  free(builder->failed);
  bytes_free(&builder->log);
}

static bool add_parts(struct builder *builder, const struct link_plan *plan, strings_t *words) {
  struct recompiled *jobs = xcalloc(plan->parts.count, sizeof *jobs);
  for (size_t i = 0; i < plan->parts.count; i++)
    jobs[i] =
        (struct recompiled){{.build = builder->build},
                            plan->parts.items[i].path ? NULL : plan->parts.items[i].compilation};
  pool_for(builder->build->pool, plan->parts.count, compile_again, jobs);
  bool has_all = true;
  for (size_t i = 0; i < plan->parts.count; i++) {
    struct builder *part = &jobs[i].builder;
    step_add_library(words, part->object ? part->object : plan->parts.items[i].path);
    if (part->failed && has_all) {
      has_all = false;
      bytes_free(&builder->log);
      bytes_append(&builder->log, part->log.data, part->log.size);
      free(builder->failed);
      builder->failed = xstrdup(part->failed);
    }
    builder_free(part);
  }
  free(jobs);
  return has_all;
}

static bool has_cxx(const struct built *built) {
  VEC_EACH (compilation, &built->compilations)
    if (compilation->is_cxx) return true;
  return false;
}

/* The first definition wins, so a test's object gives its stubs and not its main. An old-style
 * search path also serves the libraries' own needs, and comes before LD_LIBRARY_PATH. */
static bool link_driver(struct builder *builder, const char *program) {
  const struct driver_build *build = builder->build;
  char *name = xformat("%s/link-%u", build->directory, builder->tries++);
  char *interpreter = path_installed("lib/symsan/libsymsan-sequence.a");
  struct link_plan plan = providers_plan(build->providers);
  struct build_step step = {name, .directory = build->built->directory, .output = program,
                            .is_cxx = build->api->is_cxx || has_cxx(build->built)};
  strings_add(&step.words, builder->object);
  strings_add(&step.words, interpreter);
  strings_add(&step.words,
              "-Wl,--allow-multiple-definition,--no-demangle,--disable-new-dtags,--start-group");
  bool has_parts = add_parts(builder, &plan, &step.words);
  strings_add(&step.words, "-Wl,--as-needed");
  VEC_EACH (word, &plan.externals)
    step_add_library(&step.words, *word);
  strings_add(&step.words, "-lm");
  strings_add(&step.words, "-Wl,--end-group,--no-as-needed");
  bool succeeded = has_parts && run(builder, &step);
  strings_free(&step.words);
  link_plan_free(&plan);
  free(interpreter);
  free(name);
  return succeeded;
}

/* As GNU ld, gold, lld and mold name them. */
static strings_t missing_symbols(const char *log) {
  static const char *const phrases[] = {"undefined reference to ", "undefined symbol: ",
                                        "undefined hidden symbol: ", "undefined reference: "};
  strings_t symbols = {0};
  for (size_t i = 0; i < COUNT_OF(phrases); i++) {
    for (const char *at = log; (at = strstr(at, phrases[i]));) {
      at += strlen(phrases[i]);
      if (text_after(at, "symbol ")) at += strlen("symbol ");
      at += strspn(at, "`'");
      char *symbol = xmemdup(at, strcspn(at, "'@ \n"));
      strings_add_once(&symbols, symbol);
      free(symbol);
    }
  }
  return symbols;
}

/* Leaves out each function that cannot do without a missing symbol. False if there is none. */
static bool drop_undefined(struct builder *builder, strings_t *missing) {
  struct api *api = builder->build->api;
  providers_give_up(builder->build->providers, missing);
  strings_t users = symbols_needing(builder->object, missing);
  struct bytes complaints = {0};
  VEC_EACH (user, &users)
    bytes_printf(&complaints, "ld: in function `%s':\nundefined reference\n", *user);
  VEC(struct api_function *) callable = {0};
  VEC_EACH (function, &api->functions)
    if (!function->uncallable) VEC_PUSH(&callable, function);
  bool any = api_drop_failed_thunks(api, bytes_text(&complaints));
  VEC_EACH (function, &callable)
    if ((*function)->uncallable == UNCALLABLE_DOES_NOT_COMPILE)
      (*function)->uncallable = UNCALLABLE_UNDEFINED;
  VEC_FREE(&callable);
  bytes_free(&complaints);
  strings_free(&users);
  return any;
}

static char *describe_failure(const struct builder *builder) {
  const char *log = bytes_text(&builder->log), *messages = log + strcspn(log, "\n");
  const char *cause = strstr(messages, "undefined reference");
  if (!cause) cause = strstr(messages, "error: ");
  if (!cause || text_after(cause, "error: linker command failed"))
    cause = messages + strspn(messages, "\n");
  return text_printable("%.*s; see %s.log", (int)strcspn(cause, "\n"), cause, builder->failed);
}

enum progress { MUST_COMPILE, MUST_LINK, BUILT, FAILED };

static enum progress try_to_compile(struct builder *builder) {
  const struct driver_build *build = builder->build;
  if (!compile_driver(builder))
    return api_drop_failed_thunks(build->api, bytes_text(&builder->log)) ? MUST_COMPILE : FAILED;
  providers_serve(build->providers, builder->object);
  return MUST_LINK;
}

static enum progress try_to_link(struct builder *builder, const char *program) {
  if (link_driver(builder, program)) return BUILT;
  strings_t missing = missing_symbols(bytes_text(&builder->log));
  enum progress next = providers_resolve(builder->build->providers, &missing) ? MUST_LINK
                       : missing.count && drop_undefined(builder, &missing)   ? MUST_COMPILE
                                                                              : FAILED;
  strings_free(&missing);
  return next;
}

char *driver_build(const struct driver_build *build, char **error) {
  if (!has_callable(build->api)) return NULL;
  if (!directory_make(build->directory)) {
    *error = xformat("cannot make the directory %s: %s", build->directory, strerror(errno));
    return NULL;
  }
  struct builder builder = {.build = build};
  char *program = path_absolute(build->directory, "new-calls");
  enum progress next = MUST_COMPILE;
  while (next < BUILT && (builder.tries < DRIVER_MAX_TRIES) && has_callable(build->api))
    next = next == MUST_COMPILE ? try_to_compile(&builder) : try_to_link(&builder, program);
  if (next != BUILT) {
    *error = describe_failure(&builder);
    free(program);
    program = NULL;
  }
  builder_free(&builder);
  return program;
}
