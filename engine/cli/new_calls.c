#include "engine/cli/new_calls.h"

#include "engine/api/parse.h"
#include "engine/debuginfo/debuginfo.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/table.h"
#include "support/text.h"

static bool lacks_only_tests(const struct run_context *context, const struct suite *suite) {
  VEC_EACH (test, &suite->tests)
    if (test->status != TEST_PASSED) return false;
  return (suite->tests.count || !context->command.count) && !process_interrupted();
}

/* Starts a program as a test would, and so learns its environment and its sites. `driver` is null
 * for a fuzz target, whose faults on its own files are for the later steps to report. */
static void start(const struct run_context *context, const strings_t *command,
                  const struct built_driver *driver, struct suite *suite,
                  struct added_programs *added) {
  char *scratch = path_absolute(context->output.scratch, "added");
  struct suite own =
      suite_run(&(struct suite_options){command, &(strings_t){0}, .scratch = scratch,
                                        .test_timeout_s = context->settings->test_timeout_s},
                context->sites.of[VARIANT_COVERAGE]);
  const struct test_result *result = own.tests.items;
  if (own.error || (driver && result->status != TEST_PASSED)) {
    const char *cause = result ? text_or(result->output, "it failed") : own.error;
    char *warning = text_printable("%s is left out, since %s does not start: %.*s",
                                   driver ? "the program for new calls" : "a fuzz target",
                                   command->items[0], (int)strcspn(cause, "\n"), cause);
    strings_add(&added->drivers.warnings, warning);
    free(warning);
  } else if (own.invocations.count) {
    struct invocation *invocation = own.invocations.items[0];
    own.invocations.items[0] = own.invocations.items[--own.invocations.count];
    if (driver) {
      free(invocation->test);
      invocation->test = xstrdup(driver->test);
      invocation->api = driver->api;
    }
    VEC_PUSH(&suite->invocations, invocation);
    if (!added->coverage_directory) added->coverage_directory = xstrdup(own.coverage_directory);
  }
  suite_free(&own);
  free(scratch);
}

static void do_without_tests(struct suite *suite, struct added_programs *added) {
  strings_addf(&added->drivers.warnings, "only new calls explore the library, since %s",
               suite->tests.count ? "the tests ran no program that was built by symsan-cc"
               : text_after(suite->error, "no tests are registered") ? suite->error
                                                                     : "there are no tests");
  free(suite->error);
  suite->error = NULL;
  added->stand_alone = true;
}

struct added_programs added_programs_build(const struct run_context *context,
                                           const struct suite *suite) {
  const struct settings *settings = context->settings;
  struct sites *sites = context->sites.of[VARIANT_COVERAGE];
  struct added_programs added = {.first_site = sites_count(sites)};
  if (strings_match(&settings->without, "calls") ||
      (suite->error && !lacks_only_tests(context, suite)))
    return added;
  added.drivers = drivers_build(&(struct driver_options){
      settings->root, context->build, context->output.path, &settings->public_patterns,
      &suite->invocations, .has_tests = !suite->error, sites, context->executors.pool});
  return added;
}

void added_programs_start(const struct run_context *context, struct suite *suite,
                          struct added_programs *added) {
  VEC_EACH (command, &added->drivers.fuzz_targets)
    start(context, command, NULL, suite, added);
  VEC_EACH (driver, &added->drivers.list)
    if (driver->program)
      start(context, &(strings_t){(char *[]){driver->program, NULL}, 1, 0}, driver, suite, added);
  bytes_resize(&suite->covered, sites_count(context->sites.of[VARIANT_COVERAGE]));
  if (suite->error && added->coverage_directory) do_without_tests(suite, added);
}

void added_programs_free(struct added_programs *added) {
  drivers_free(&added->drivers);
  free(added->coverage_directory);
}

/* A constructor has several linkage names, so functions are known by what those stand for. */
static uint64_t hash_function(const char *linkage_name) {
  char *name = symbolizer_demangle(linkage_name);
  uint64_t hash = hash_text(name, 0);
  free(name);
  return hash;
}

static struct table entered_by_tests(const struct suite *suite, const struct sites *sites) {
  struct table entered = {0};
  for (uint32_t i = 0; i < suite->covered.size; i++) {
    const struct site_info *site = sites_at(sites, i);
    if (suite->covered.data[i] && site->kind == SITE_ENTRY && site->role == ROLE_LIBRARY)
      table_add(&entered, hash_function(site->function));
  }
  return entered;
}

static bool is_called_by_tests(const struct suite *suite, const struct api_function *function) {
  callee_hashes_t hashes = debuginfo_callee_hashes(text_or(function->symbol, function->name));
  bool is_called = false;
  VEC_EACH (hash, &hashes)
    is_called |= table_get(&suite->callees, *hash) != 0;
  VEC_FREE(&hashes);
  return is_called;
}

static struct table entered_at_all(const struct results *results) {
  struct table entered = {0};
  VEC_EACH (file, &results->files)
    VEC_EACH (function, &file->functions)
      if (function->hits.after) table_add(&entered, hash_function(function->name));
  VEC_EACH (finding, &results->findings)
    VEC_EACH (frame, &finding->stack)
      table_add(&entered, hash_function(frame->function));
  return entered;
}

static int by_place(const void *a, const void *b) {
  const struct frame *x = &((const struct public_function *)a)->place;
  const struct frame *y = &((const struct public_function *)b)->place;
  int order = strcmp(x->file, y->file);
  if (order) return order;
  return x->line != y->line ? (x->line > y->line) - (x->line < y->line)
                            : strcmp(x->function, y->function);
}

void results_add_public_functions(struct results *results, const struct added_programs *added,
                                  const struct suite *suite, const struct sites *coverage_sites) {
  if (!added->drivers.list.count) return;
  struct table by_tests = entered_by_tests(suite, coverage_sites), by_any = entered_at_all(results);
  VEC_EACH (driver, &added->drivers.list) {
    VEC_EACH (function, &driver->api->functions) {
      if (function->is_helper) continue;
      uint64_t hash = hash_function(text_or(function->symbol, function->name));
      struct public_function listed = {
          {xstrdup(function->name), xstrdup(path_shown(results->root, function->header)),
           function->line},
          .use = is_called_by_tests(suite, function)        ? FUNCTION_CALLED_BY_TESTS
                 : table_get(&by_tests, hash)               ? FUNCTION_REACHED_BY_TESTS
                 : table_get(&by_any, hash)                 ? FUNCTION_CALLED_BY_US
                 : function->uncallable || !driver->program ? FUNCTION_NOT_CALLABLE
                                                            : FUNCTION_NOT_CALLED};
      if (listed.use == FUNCTION_NOT_CALLABLE)
        listed.reason = function->uncallable ? uncallable_text(function)
                                             : xstrdup("the program for new calls cannot be built");
      VEC_PUSH(&results->new_calls.functions, listed);
    }
  }
  VEC_SORT(&results->new_calls.functions, by_place);
  table_free(&by_any);
  table_free(&by_tests);
}
