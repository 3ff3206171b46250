#include "engine/driver/drivers.h"

#include "engine/driver/build.h"
#include "engine/driver/fuzz_targets.h"
#include "engine/driver/headers.h"
#include "engine/driver/reading.h"
#include "engine/driver/step.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/root.h"
#include "support/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

struct task {
  const struct driver_options *options;
  const struct built *built;
  const struct public_headers *headers;
  enum language language;
  const char *parent; /* of the driver's directory */
  struct built_driver driver;
  strings_t warnings;
};

static struct api *parse(struct task *task, struct flags *flags, char **error) {
  char *clang = step_clang();
  struct reading reading = read_headers(
      (struct api_request){task->headers->of[task->language], .directory = flags->directory,
                           .clang = clang, .is_cxx = task->language == LANGUAGE_CXX,
                           .patterns = task->headers->function_patterns},
      &flags->words);
  const strings_t *left_out = &reading.left_out;
  if (reading.api && left_out->count)
    strings_addf(&task->warnings,
                 "new calls leave out %zu public header%s that cannot be compiled (%s%s): %s",
                 left_out->count, text_plural(left_out->count),
                 left_out->count > 1 ? "such as " : "",
                 path_shown(task->built->root, left_out->items[0]), reading.error);
  if (!reading.api) *error = xstrdup(reading.error);
  free(reading.error);
  strings_free(&reading.left_out);
  free(clang);
  return reading.api;
}

static bool is_named(const struct api_function *function, const char *pattern) {
  return fnmatch(pattern, function->name, 0) == 0;
}

static struct driver_needs needs_of(const struct providers *providers, const struct flags *flags) {
  struct driver_needs needs = {0};
  struct link_plan plan = providers_plan(providers);
  VEC_EACH (part, &plan.parts) {
    const struct compilation *origin = part->compilation;
    VEC_PUSH(&needs.parts, (struct driver_part){part->path ? xstrdup(part->path) : NULL,
                                                origin ? xstrdup(origin->note.source) : NULL,
                                                origin ? xstrdup(origin->note.output) : NULL});
  }
  strings_add_all(&needs.externals, &plan.externals);
  strings_add_all(&needs.definitions, &flags->definitions);
  link_plan_free(&plan);
  return needs;
}

static void needs_free(struct driver_needs *needs) {
  VEC_EACH (part, &needs->parts) {
    free(part->path);
    free(part->source);
    free(part->output);
  }
  VEC_FREE(&needs->parts);
  strings_free(&needs->definitions);
  strings_free(&needs->externals);
}

static void build_one(void *context, size_t index) {
  struct task *task = (struct task *)context + index;
  const strings_t *headers = &task->headers->of[task->language];
  if (!headers->count) return;
  bool is_cxx = task->language == LANGUAGE_CXX;
  struct flags flags = flags_choose(task->built, headers, is_cxx);
  char *error = NULL, *directory = path_absolute(task->parent, is_cxx ? "c++" : "c");
  struct api *api = task->driver.api = parse(task, &flags, &error);
  if (api) {
    struct providers *providers = providers_list(task->built, task->options->sites);
    providers_choose(providers, api);
    task->driver.program = driver_build(
        &(struct driver_build){task->built, api, &flags, providers, directory, task->options->pool},
        &error);
    task->driver.needs = needs_of(providers, &flags);
    providers_destroy(providers);
  }
  if (error)
    strings_addf(
        &task->warnings,
        "no new calls are made through %s%s, since the program for them cannot be built: %s",
        path_shown(task->built->root, headers->items[0]),
        headers->count > 1 ? " and the other public headers" : "", error);
  free(error);
  free(directory);
  strings_free(&flags.words);
  strings_free(&flags.definitions);
}

static void warn_of_unused_patterns(const strings_t *patterns, struct drivers *drivers) {
  VEC_EACH (pattern, patterns) {
    bool is_used = false;
    VEC_EACH (driver, &drivers->list)
      VEC_EACH (function, &driver->api->functions)
        is_used |= is_named(function, *pattern);
    if (!is_used)
      strings_addf(&drivers->warnings, "public: \"%s\" names no header and no public function",
                   *pattern);
  }
}

static void build_all(const struct driver_options *options, const struct built *built,
                      const char *directory, struct drivers *drivers) {
  struct public_headers headers = public_headers_find(built, options->patterns, options->has_tests);
  struct task tasks[LANGUAGE_COUNT];
  for (enum language language = 0; language < LANGUAGE_COUNT; language++)
    tasks[language] = (struct task){options, built, &headers, language, .parent = directory};
  pool_for(options->pool, LANGUAGE_COUNT, build_one, tasks);
  for (struct task *task = tasks; task < tasks + LANGUAGE_COUNT; task++) {
    task->driver.test =
        task > tasks && headers.of[LANGUAGE_C].count ? "new calls in C++" : "new calls";
    if (task->driver.api) VEC_PUSH(&drivers->list, task->driver);
    VEC_EACH (warning, &task->warnings)
      strings_add(&drivers->warnings, *warning);
    strings_free(&task->warnings);
  }
  warn_of_unused_patterns(&headers.function_patterns, drivers);
  public_headers_free(&headers);
}

static void find_fuzz_targets(const struct driver_options *options, const struct built *built,
                              const char *directory, struct drivers *drivers) {
  bool has_idle_program = false;
  VEC_EACH (link, &built->links)
    has_idle_program |= !link->is_shared && !link->is_run;
  if (!has_idle_program) return;
  struct providers *providers = providers_list(built, options->sites);
  strings_t programs = providers_idle_fuzz_targets(providers);
  VEC_EACH (program, &programs)
    VEC_PUSH(&drivers->fuzz_targets, fuzz_target_command(built, *program, directory));
  strings_free(&programs);
  providers_destroy(providers);
}

static bool has_test_code(const struct built *built) {
  VEC_EACH (compilation, &built->compilations)
    if (compilation->role == ROLE_TEST) return true;
  return false;
}

/* In the build's store if it has one here that is our own, and otherwise in the output directory.
 */
static char *choose_directory(const struct driver_options *options, const struct built *built) {
  struct stat status;
  if (stat(built->store, &status) != 0 || status.st_uid != geteuid() ||
      access(built->store, W_OK) != 0)
    return xformat("%s/" STORE_NAME "/" STORE_DRIVERS, options->output);
  return xformat("%s/" STORE_DRIVERS "/%016" PRIx64, built->store, hash_text(options->output, 0));
}

struct drivers drivers_build(const struct driver_options *options) {
  struct drivers drivers = {0};
  strings_t programs = {0};
  VEC_EACH (invocation, options->tests)
    strings_add_once(&programs, (*invocation)->program);
  struct built built = built_read(options->root, options->build, &programs, false);
  char *directory = choose_directory(options, &built);
  find_fuzz_targets(options, &built, directory, &drivers);
  if (options->has_tests || drivers.fuzz_targets.count || !has_test_code(&built))
    build_all(options, &built, directory, &drivers);
  free(directory);
  built_free(&built);
  strings_free(&programs);
  return drivers;
}

void drivers_free(struct drivers *drivers) {
  VEC_EACH (driver, &drivers->list) {
    api_free(driver->api);
    free(driver->program);
    needs_free(&driver->needs);
  }
  VEC_EACH (command, &drivers->fuzz_targets)
    strings_free(command);
  VEC_FREE(&drivers->list);
  VEC_FREE(&drivers->fuzz_targets);
  strings_free(&drivers->warnings);
}
