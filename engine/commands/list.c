/* `symtest list`: what a run would explore and skip, and which code it takes for test code. */
#include "engine/commands/commands.h"
#include "engine/commands/study.h"
#include "engine/discover/leaders.h"
#include "engine/discover/survey.h"
#include "engine/judge/symbolizer.h"
#include "report/report.h"
#include "support/hash.h"

struct function {
  const char *file, *name;
  enum role role;
};

typedef VEC(struct function) functions_t;

static int by_file_and_name(const void *a, const void *b) {
  const struct function *x = a, *y = b;
  int order = strcmp(x->file, y->file);
  return order ? order : strcmp(x->name, y->name);
}

static functions_t list_functions(const struct workspace *workspace) {
  const struct sites *sites = workspace->sites[VARIANT_COVERAGE];
  functions_t functions = {0};
  struct table seen = {0};
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY && site->role != ROLE_SYSTEM && *site->file &&
        table_add(&seen, hash_text(site->function, hash_text(site->file, 0))))
      VEC_PUSH(&functions, (struct function){workspace_shown_path(workspace, site->file),
                                             site->function, site->role});
  }
  table_free(&seen);
  VEC_SORT(&functions, by_file_and_name);
  return functions;
}

/* A file with more than one role has its functions named. */
static void describe_file(const struct function *first, const struct function *end, enum role role,
                          struct bytes *text) {
  size_t count = 0;
  for (const struct function *function = first; function < end; function++)
    count += function->role == role;
  if (!count) return;
  bytes_printf(text, "  ");
  text_append_printable(text, first->file, strlen(first->file));
  bytes_printf(text, " (%zu function%s)\n", count, count == 1 ? "" : "s");
  for (const struct function *function = first; count < (size_t)(end - first) && function < end;
       function++) {
    if (function->role != role) continue;
    char *name = symbolizer_demangle(function->name);
    bytes_printf(text, "    ");
    text_append_printable(text, name, strlen(name));
    bytes_printf(text, "\n");
    free(name);
  }
}

static void print_roles(const struct workspace *workspace) {
  static const char *const headings[] = {"Code under test", "Test code", "Test frameworks"};
  functions_t functions = list_functions(workspace);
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

int command_list(const struct settings *settings) {
  struct study study;
  if (study_open(&study, settings) && study_discover(&study, &(strings_t){0}, NULL)) {
    leaders_choose(&study.inputs, study.workspace->settings->shard);
    survey_take_baselines(study.workspace, &study.inputs, MODE_CHECKED);
    study_describe(&study, &(suspects_t){0});
    print_roles(study.workspace);
    report_print_inputs(&study.results, stdout);
  }
  int status = study_status(&study.results);
  fflush(stdout);
  if (study.results.error) fprintf(stderr, "symtest: %s\n", study.results.error);
  study_close(&study);
  return status;
}
