#include "engine/cli/list.h"

#include "engine/cli/collect_results.h"
#include "report/formats/short_names.h"
#include "report/report.h"
#include "support/build_notes.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/root.h"
#include "support/table.h"
#include "support/text.h"

struct listed_function {
  const char *file, *name;
  enum role role;
};

typedef VEC(struct listed_function) functions_t;

static int by_file_and_name(const void *a, const void *b) {
  const struct listed_function *x = a, *y = b;
  int order = strcmp(x->file, y->file);
  return order ? order : strcmp(x->name, y->name);
}

static bool is_driver_source(const char *path) {
  return strstr(path, "/" STORE_NAME "/" STORE_DRIVERS "/");
}

static functions_t list_functions(const struct sites *sites, const char *root) {
  functions_t functions = {0};
  struct table seen = {0};
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY && site->role != ROLE_SYSTEM && *site->file &&
        !is_driver_source(site->file) &&
        table_add(&seen, hash_text(site->function, hash_text(site->file, 0))))
      VEC_PUSH(&functions,
               (struct listed_function){path_shown(root, site->file), site->function, site->role});
  }
  table_free(&seen);
  VEC_SORT(&functions, by_file_and_name);
  return functions;
}

/* A file with more than one role has its functions named. */
static void describe_file(const struct listed_function *first, const struct listed_function *end,
                          enum role role, struct bytes *text) {
  size_t count = 0;
  for (const struct listed_function *function = first; function < end; function++)
    count += function->role == role;
  if (!count) return;
  bytes_printf(text, "  ");
  text_append_printable(text, first->file, strlen(first->file));
  bytes_printf(text, " (%zu function%s)\n", count, count == 1 ? "" : "s");
  for (const struct listed_function *function = first;
       count < (size_t)(end - first) && function < end; function++) {
    if (function->role != role) continue;
    char *full = symbolizer_demangle(function->name), *name = short_names(full);
    bytes_printf(text, "    ");
    text_append_printable(text, name, strlen(name));
    bytes_printf(text, "\n");
    free(name);
    free(full);
  }
}

static void print_roles(const struct sites *sites, const char *root) {
  static const char *const headings[] = {"Code under test", "Test code", "Test frameworks"};
  functions_t functions = list_functions(sites, root);
  for (enum role role = ROLE_LIBRARY; role <= ROLE_FRAMEWORK; role++) {
    struct bytes text = {0};
    for (size_t first = 0, end = 0; first < functions.count; first = end) {
      while (end < functions.count &&
             !strcmp(functions.items[end].file, functions.items[first].file))
        end++;
      describe_file(functions.items + first, functions.items + end, role, &text);
    }
    if (text.size || role != ROLE_FRAMEWORK)
      printf("%s:\n%s\n", headings[role], text.size ? bytes_text(&text) : "  none\n");
    bytes_free(&text);
  }
  VEC_FREE(&functions);
}

static void print_section(const char *heading, struct bytes *lines) {
  if (lines->size) printf("\n%s:\n%s", heading, bytes_text(lines));
  bytes_free(lines);
}

static void print_members(const struct inventory *inventory) {
  struct bytes lines = {0};
  VEC_EACH (item, &inventory->items)
    if (item->target && !inventory_is_representative(item) && !item->is_repeat)
      text_line(&lines, "  %s: with %s", item->input->origin, item->target->input->origin);
  print_section("Explored together, since the library treats them alike", &lines);
}

/* A script may start one program many times, and its arguments are listed once. */
static void print_no_inputs(const struct inventory *inventory) {
  struct bytes lines = {0};
  struct table arguments = {0};
  VEC_EACH (item, &inventory->no_inputs) {
    const struct input *input = item->input;
    char *reason = skip_text(&item->skip);
    if (input->kind->in_source)
      text_line(&lines, "  %s: %s", input->origin, reason);
    else if (table_add(&arguments,
                       hash_text(input->invocation->test, hash_text(reason, input->line))))
      text_line(&lines, "  %s of %s: %s", input->origin, input->invocation->test, reason);
    free(reason);
  }
  table_free(&arguments);
  print_section("Not inputs", &lines);
}

int command_list(const struct settings *settings) {
  struct run_context context;
  struct results results = results_start(settings);
  if (results_note_error(&results, run_context_open(&context, settings))) {
    struct found_inputs found = find_all_inputs(&context, MODE_SANITIZER);
    if (results_take_tests(&results, &found)) {
      results_add_inputs(&results, &context, &found.inventory, &(faults_t){0}, NULL, NULL);
      results_add_public_functions(&results, &found.added, &found.suite,
                                   context.sites.of[VARIANT_COVERAGE]);
      print_roles(context.sites.of[VARIANT_COVERAGE], settings->root);
      report_print_inputs(&results, stdout);
      print_members(&found.inventory);
      print_no_inputs(&found.inventory);
    }
    fflush(stdout);
    VEC_EACH (warning, &found.added.drivers.warnings)
      fprintf(stderr, "symtest: warning: %s\n", *warning);
    found_inputs_free(&found);
  }
  int status = results_finish_quietly(&results);
  results_free(&results);
  run_context_close(&context);
  return status;
}
