#include "engine/export/script_tests.h"

#include "engine/export/build_target.h"
#include "engine/export/escape.h"
#include "engine/export/script_checks.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"

#include <inttypes.h>
#include <string.h>

/* What make, CTest, libtool, the shell and we ourselves add to every test's environment. */
static const char *const incidental_variables[] = {"_",
                                                   "PWD",
                                                   "OLDPWD",
                                                   "SHLVL",
                                                   "PATH",
                                                   "srcdir",
                                                   "MAKE*",
                                                   "MFLAGS",
                                                   "CTEST*",
                                                   "CMAKE_*",
                                                   "SYMSAN*",
                                                   "GCOV_*",
                                                   "LD_*",
                                                   "AM_*",
                                                   "am__*",
                                                   "BIN_SH",
                                                   "DUALCASE",
                                                   "TEST_LOGS",
                                                   "MESON_*",
                                                   "MALLOC_PERTURB_",
                                                   "CK_TIMEOUT_MULTIPLIER",
                                                   "?SAN_OPTIONS",
                                                   "UBSAN_OPTIONS"};

struct script {
  struct export_plan *plan;
  struct exported_case *exported;
  const struct input *input;
  struct validation validation;
  strings_t moved; /* for each argument, the absolute path that it named; or "" */
  size_t changed;  /* the index of the changed argument; a changed file comes first */
  struct build_target target;
  struct validation_result original, seen; /* with the unchanged input, and with the case */
  bool has_original;
  struct script_checks checks;
};

typedef VEC(struct script) scripts_t;

static bool is_in_project(const struct export_options *options, const char *path) {
  return path_below(options->root, path) || path_below(options->build, path);
}

static bool leads_to_file(const struct invocation *invocation, const char *path) {
  VEC_EACH (file, &invocation->files)
    if (path_below(path, file->path)) return true;
  return false;
}

static void add_argument(struct script *script, const char *argument) {
  const struct invocation *invocation = script->input->invocation;
  const char *equals = *argument == '-' ? strchr(argument, '=') : NULL;
  const char *value = equals ? equals + 1 : argument;
  char *path = path_absolute(invocation->directory, value);
  bool moves = (*value == '/' || text_after(value, "../")) && *path_name(path) &&
               (is_in_project(script->plan->options, path) || leads_to_file(invocation, path));
  strings_addf(&script->validation.arguments, "%.*s%s", (int)(value - argument), argument,
               moves ? path_name(path) : value);
  strings_add(&script->moved, moves ? path : "");
  free(path);
}

static void add_copy(struct script *script, char *name, const struct recorded_file *file) {
  VEC_EACH (other, &script->validation.files)
    if (strcmp(other->path, name) == 0) {
      free(name);
      return;
    }
  VEC_PUSH(&script->validation.files, (struct recorded_file){name, file->content});
}

/* Returns whether the program will find a copy of it. */
static bool add_file(struct script *script, const struct recorded_file *file) {
  size_t count = script->validation.files.count;
  bool moved = false;
  VEC_EACH (path, &script->moved) {
    const char *rest = **path ? path_below(*path, file->path) : NULL;
    if (rest) add_copy(script, xformat("%s%s%s", path_name(*path), *rest ? "/" : "", rest), file);
    moved |= rest != NULL;
  }
  const char *relative = path_below(script->input->invocation->directory, file->path);
  if (relative && !moved) add_copy(script, xstrdup(relative), file);
  return script->validation.files.count > count;
}

static void add_variable(struct script *script, const char *variable) {
  const struct export_options *options = script->plan->options;
  const strings_t incidental = {(char **)incidental_variables, COUNT_OF(incidental_variables), 0};
  size_t size = strspn(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
  char *name = xmemdup(variable, size);
  const char *ours = getenv(name);
  if (size && variable[size] == '=' && !strings_match(&incidental, name) &&
      (!ours || strcmp(ours, variable + size + 1) != 0) && !strstr(variable, options->root) &&
      !strstr(variable, options->build))
    strings_add(&script->validation.variables, variable);
  free(name);
}

/* Lays out the original test. False if the changed file cannot be put in the old one's place. */
static bool lay_out(struct script *script) {
  const struct input *input = script->input;
  const struct invocation *invocation = input->invocation;
  script->validation = (struct validation){invocation, invocation->program,
                                           .standard_input = &invocation->standard_input};
  for (size_t i = 1; i < invocation->arguments.count; i++)
    add_argument(script, invocation->arguments.items[i]);
  VEC_EACH (variable, &invocation->environment)
    add_variable(script, *variable);
  if (input->kind->has_path) {
    struct recorded_file changed = {path_absolute(script->plan->options->root, input->file),
                                    input->original};
    bool added = add_file(script, &changed);
    free(changed.path);
    script->validation.replaced_key = input->key;
    if (!added) return false;
  }
  VEC_EACH (file, &invocation->files)
    add_file(script, file);
  if (!input->kind->is_argument) return true;
  script->changed = (size_t)input->line - 1;
  return script->changed < script->validation.arguments.count;
}

static void put_case(struct script *script) {
  const struct bytes *bytes = &script->exported->stored->bytes;
  struct validation *validation = &script->validation;
  const struct input_kind *kind = script->input->kind;
  if (kind->is_stream && !kind->has_path) validation->standard_input = bytes;
  if (kind->has_path && validation->files.count) validation->files.items[0].content = *bytes;
  if (kind->is_argument && script->changed < validation->arguments.count) {
    free(validation->arguments.items[script->changed]);
    validation->arguments.items[script->changed] = xstrdup(bytes_text(bytes));
  }
}

static void run_case(struct script *script) {
  const struct export_options *options = script->plan->options;
  struct bytes second = {0};
  put_case(script);
  script->validation.second_output = &second;
  script->seen = validation_run(options, &script->validation);
  script->validation.second_output = NULL;
  if (!script->seen.refusal && !script->exported->fails)
    script->checks = script_checks_find(
        options, &script->validation,
        (struct script_outputs){&script->original.output, &script->seen, &second});
  bytes_free(&second);
}

static bool uses_framework(const char *program) {
  static const char *const symbols[] = {
      "UnityBegin",           "_cmocka_run_group_tests", "srunner_run",
      "_ZN7testing8UnitTest", "_ZN5Catch7Session3run",   "_ZN7doctest7Context3run"};
  struct bytes file = {0};
  bool uses = false;
  file_read(program, &file);
  for (size_t i = 0; i < COUNT_OF(symbols); i++)
    uses |= memmem(bytes_text(&file), file.size, symbols[i], strlen(symbols[i])) != NULL;
  bytes_free(&file);
  return uses;
}

/* Its checks are for the original input, and nobody wants a test which asserts that they fail. */
static bool fails_own_checks(const struct script *script) {
  return !script->seen.faulted && !script->exported->fails && script->seen.status &&
         !script->original.status && uses_framework(script->input->invocation->program);
}

/* The cases of one input share this. */
static struct validation_result run_original(const scripts_t *earlier,
                                             const struct script *script) {
  VEC_EACH (other, earlier) {
    if (other->input != script->input || !other->has_original) continue;
    struct validation_result copy = other->original;
    copy.output = bytes_copy(copy.output.data, copy.output.size);
    return copy;
  }
  return validation_run(script->plan->options, &script->validation);
}

/* Returns why there can be no script. The unchanged input goes first, to show that the layout
 * works. */
static enum refusal_reason observe(const scripts_t *earlier, struct script *script) {
  if (!lay_out(script)) return REFUSAL_FIXED_PATH;
  const struct baseline *baseline = &script->exported->target->baselines[MODE_PLAIN];
  script->original = run_original(earlier, script);
  script->has_original = true;
  if (script->original.refusal) return script->original.refusal;
  if (script->original.faulted ||
      (baseline->outcome == OUTCOME_EXITED && script->original.status != baseline->status))
    return REFUSAL_NEEDS_ITS_DIRECTORY;
  run_case(script);
  if (script->seen.refusal) return script->seen.refusal;
  if (fails_own_checks(script)) return REFUSAL_FAILS_OWN_CHECKS;
  bool leaks = script->exported->fails && script->exported->fault_class == FAULT_CLASS_LEAK;
  if (script->seen.faulted == script->exported->fails || leaks) return REFUSAL_NONE;
  return script->exported->fails ? REFUSAL_FAULT_NOT_IN_PROGRAM : REFUSAL_TEST_CODE_CRASHES;
}

/* The name of a file with this content, which tests share. */
static json_t *add_data(struct script *script, json_t *unit, const struct bytes *content) {
  if (content->data == script->exported->stored->bytes.data)
    return json_sprintf("cases/%s", script->exported->stored->id);
  json_t *name = json_sprintf("data/%016" PRIx64, bytes_hash(content, 0));
  export_directory_add_file(script->plan->directory, unit, json_string_value(name), content);
  return name;
}

static json_t *shell_word(const char *text) { return text_into_json(escape_shell_word(text)); }

/* It has the `text` itself, or the name of the `data`; and the `path`, unless that is null. */
static json_t *view_of_content(struct script *script, json_t *unit, const struct bytes *content,
                               const char *path) {
  json_t *view = script_can_quote(content)
                     ? json_pack("{s:o}", "text", shell_word(bytes_text(content)))
                     : json_pack("{s:o}", "data", add_data(script, unit, content));
  if (path) json_object_set_new(view, "path", shell_word(path));
  return view;
}

static void add_checks(struct script *script, json_t *unit, json_t *view) {
  const struct script_checks *checks = &script->checks;
  const struct bytes *output = &script->seen.output;
  json_t *lines = json_array(), *written = json_array();
  if (checks->has_output && output->size)
    json_object_set_new(view, "output", view_of_content(script, unit, output, NULL));
  json_object_set_new(view, "silent", json_boolean(checks->has_output && !output->size));
  VEC_EACH (line, &checks->lines)
    json_array_append_new(lines, shell_word(*line));
  VEC_EACH (file, &checks->files)
    json_array_append_new(written, view_of_content(script, unit, &file->content, file->path));
  json_object_set_new(view, "lines", lines);
  json_object_set_new(view, "written", written);
}

static json_t *view_of(struct script *script, json_t *unit) {
  const struct validation *validation = &script->validation;
  const struct stored_case *stored = script->exported->stored;
  json_t *files = json_array(), *arguments = json_array(), *variables = json_array();
  json_t *view =
      json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "purpose",
                text_into_json(text_printable("%s", script->exported->purpose)), "test",
                text_into_json(escape_comment(stored->test)), "origin",
                text_into_json(escape_path(script->plan->options->build, stored->origin)),
                "program", shell_word(script->target.program), "files", files, "arguments",
                arguments, "variables", variables, "status",
                json_sprintf("%d", script->seen.status), "fails", script->exported->fails);
  VEC_EACH (file, &validation->files)
    json_array_append_new(files, view_of_content(script, unit, &file->content, file->path));
  bool in_argument = script->input->kind->is_argument && !script_can_quote(&stored->bytes);
  for (size_t i = 0; i < validation->arguments.count; i++)
    json_array_append_new(arguments, in_argument && i == script->changed
                                         ? json_string("\"$argument\"")
                                         : shell_word(validation->arguments.items[i]));
  VEC_EACH (variable, &validation->variables)
    json_array_append_new(variables, shell_word(*variable));
  if (in_argument) json_object_set_new(view, "argument", add_data(script, unit, &stored->bytes));
  if (validation->standard_input->size)
    json_object_set_new(view, "stdin",
                        view_of_content(script, unit, validation->standard_input, NULL));
  add_checks(script, unit, view);
  return view;
}

static char *write_script(struct script *script) {
  struct exported_case *exported = script->exported;
  struct export_directory *directory = script->plan->directory;
  json_t *unit = export_directory_add_unit(directory, exported->name),
         *view = view_of(script, unit);
  build_target_describe(&script->target, script->plan->options->build, unit);
  char *name = xformat("%s.sh", exported->name);
  char *error = export_directory_add_rendered(directory, unit, name, "case.sh", view);
  exported_case_register(exported, unit, name);
  json_decref(view);
  free(name);
  return error;
}

/* An exit status is a result only if the program is seen to have another. For a case that once
 * showed a fault, ending well is result enough. */
static bool asserts_something(const scripts_t *scripts, const struct script *script) {
  const struct script_checks *checks = &script->checks;
  if (script->exported->fails || script->exported->stored->finding ||
      (checks->has_output && script->seen.output.size) || checks->lines.count ||
      checks->files.count || script->seen.status != script->original.status ||
      (checks->has_output && script->original.output.size))
    return true;
  VEC_EACH (other, scripts)
    if (other->input->invocation == script->input->invocation &&
        !other->exported->script_refusal.reason && !other->seen.faulted &&
        other->seen.status != script->seen.status)
      return true;
  return false;
}

static struct script try_script(struct export_plan *plan, const scripts_t *earlier,
                                struct exported_case *exported) {
  struct script script = {plan, exported, .input = exported->target->input};
  struct refusal *refusal = &exported->script_refusal;
  refusal_take(refusal, build_target_open(&script.target, plan->options->build,
                                          script.input->invocation->program));
  if (!refusal->reason) refusal_set(refusal, observe(earlier, &script), NULL);
  return script;
}

static void script_free(struct script *script) {
  build_target_close(&script->target);
  validation_free(&script->validation);
  strings_free(&script->moved);
  bytes_free(&script->original.output);
  bytes_free(&script->seen.output);
  script_checks_free(&script->checks);
}

char *export_script_tests(struct export_plan *plan) {
  scripts_t scripts = {0};
  VEC_EACH (exported, &plan->cases)
    if (!process_interrupted() && exported->wants_script && !exported_case_has_test(exported))
      VEC_PUSH(&scripts, try_script(plan, &scripts, exported));
  char *error = NULL;
  VEC_EACH (script, &scripts) {
    struct refusal *refusal = &script->exported->script_refusal;
    if (!asserts_something(&scripts, script)) refusal_set(refusal, REFUSAL_ASSERTS_NOTHING, NULL);
    if (!error && !refusal->reason) error = write_script(script);
  }
  VEC_EACH (script, &scripts)
    script_free(script);
  VEC_FREE(&scripts);
  return error;
}
