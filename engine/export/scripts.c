/* A case from a file, standard input or an argument becomes a script that runs the project's own
 * program. The script's directory gets a copy of each file that the program reads, and an argument
 * that led to one elsewhere is made to lead to the copy. */
#include "engine/export/export.h"

#include "engine/export/rehearsal.h"
#include "engine/export/spell.h"
#include "engine/export/target.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"

#include <inttypes.h>
#include <string.h>

/* A longer case is not worth repeating in source. */
enum { MAX_QUOTED_BYTES = 4096 };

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
                                                   "?SAN_OPTIONS",
                                                   "UBSAN_OPTIONS"};

struct script {
  struct export *export;
  struct draft *draft;
  const struct input *input;
  struct rehearsal rehearsal;
  strings_t moved; /* for each argument, the absolute path that it named; or "" */
  size_t changed;  /* the index of the changed argument; a changed file comes first */
  struct observation seen;
  bool output_is_stable;
};

static bool is_in_project(const struct workspace *workspace, const char *path) {
  return path_below(workspace->settings->root, path) || path_below(workspace->build, path);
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
               (is_in_project(script->export->workspace, path) || leads_to_file(invocation, path));
  strings_addf(&script->rehearsal.arguments, "%.*s%s", (int)(value - argument), argument,
               moves ? path_name(path) : value);
  strings_add(&script->moved, moves ? path : "");
  free(path);
}

static void add_copy(struct script *script, char *name, const struct recorded_file *file) {
  VEC_EACH (other, &script->rehearsal.files)
    if (strcmp(other->path, name) == 0) {
      free(name);
      return;
    }
  VEC_PUSH(&script->rehearsal.files, (struct recorded_file){name, file->content});
}

/* Returns whether the program will find a copy of it. */
static bool add_file(struct script *script, const struct recorded_file *file) {
  size_t count = script->rehearsal.files.count;
  bool moved = false;
  VEC_EACH (path, &script->moved) {
    const char *rest = **path ? path_below(*path, file->path) : NULL;
    if (rest) add_copy(script, xformat("%s%s%s", path_name(*path), *rest ? "/" : "", rest), file);
    moved |= rest != NULL;
  }
  const char *relative = path_below(script->input->invocation->directory, file->path);
  if (relative && !moved) add_copy(script, xstrdup(relative), file);
  return script->rehearsal.files.count > count;
}

static void add_variable(struct script *script, const char *variable) {
  const struct workspace *workspace = script->export->workspace;
  const strings_t incidental = {(char **)incidental_variables, COUNT_OF(incidental_variables), 0};
  size_t size = strspn(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
  char *name = xmemdup(variable, size);
  const char *ours = getenv(name);
  if (size && variable[size] == '=' && !settings_list_has(&incidental, name) &&
      (!ours || strcmp(ours, variable + size + 1) != 0) &&
      !strstr(variable, workspace->settings->root) && !strstr(variable, workspace->build))
    strings_add(&script->rehearsal.variables, variable);
  free(name);
}

/* Lays out the original test. False if the changed file cannot be put in the old one's place. */
static bool lay_out(struct script *script) {
  const struct input *input = script->input;
  const struct invocation *invocation = input->invocation;
  script->rehearsal = (struct rehearsal){invocation, invocation->program,
                                         .standard_input = &invocation->standard_input};
  for (size_t i = 1; i < invocation->arguments.count; i++)
    add_argument(script, invocation->arguments.items[i]);
  VEC_EACH (variable, &invocation->environment)
    add_variable(script, *variable);
  if (input->shape.kind == INPUT_FILE) {
    struct recorded_file changed = {
        path_absolute(script->export->workspace->settings->root, input->origin), input->original};
    bool added = add_file(script, &changed);
    free(changed.path);
    script->rehearsal.replaced_key = input->key;
    if (!added) return false;
  }
  VEC_EACH (file, &invocation->files)
    add_file(script, file);
  if (input->shape.kind != INPUT_ARGUMENT) return true;
  script->changed = strtoul(strrchr(input->origin, ' '), NULL, 10) - 1;
  return script->changed < script->rehearsal.arguments.count;
}

static void put_case(struct script *script) {
  const struct bytes *bytes = &script->draft->stored->bytes;
  struct rehearsal *rehearsal = &script->rehearsal;
  enum input_kind_number kind = script->input->shape.kind;
  if (kind == INPUT_STDIN) rehearsal->standard_input = bytes;
  if (kind == INPUT_FILE && rehearsal->files.count) rehearsal->files.items[0].content = *bytes;
  if (kind == INPUT_ARGUMENT && script->changed < rehearsal->arguments.count) {
    free(rehearsal->arguments.items[script->changed]);
    rehearsal->arguments.items[script->changed] = xstrdup(bytes_text(bytes));
  }
}

static const char *run_twice(struct script *script) {
  return rehearsal_run_twice(script->export->workspace, &script->rehearsal, &script->seen,
                             &script->output_is_stable);
}

/* Returns null, or why there can be no script. The unchanged input shows that the layout is right.
 */
static const char *observe(struct script *script) {
  if (!lay_out(script)) return "the program opens its file by a fixed path";
  const struct baseline *baseline = &script->input->baselines[MODE_PLAIN];
  const char *refusal = run_twice(script);
  if (refusal) return refusal;
  if (script->seen.faulted ||
      (baseline->outcome == OUTCOME_EXITED && script->seen.status != baseline->status))
    return "the original test does not work in a directory of its own";
  put_case(script);
  if ((refusal = run_twice(script))) return refusal;
  if (script->seen.faulted == script->draft->fails || script->draft->leaks) return NULL;
  return script->draft->fails ? "its fault does not show in a run of the whole program"
                              : "the test's own code cannot cope with it";
}

/* The name of a file with this content, which tests share. */
static json_t *add_data(struct script *script, json_t *unit, const struct bytes *content) {
  if (content->data == script->draft->stored->bytes.data)
    return json_sprintf("cases/%s", script->draft->stored->id);
  json_t *name = json_sprintf("data/%016" PRIx64, bytes_hash(content, 0));
  folder_add_file(&script->export->folder, unit, json_string_value(name), content);
  return name;
}

static json_t *shell_word(const char *text) { return text_into_json(spell_shell_word(text)); }

static json_t *view_of(struct script *script, json_t *unit, const struct target *target) {
  const struct rehearsal *rehearsal = &script->rehearsal;
  const struct stored_case *stored = script->draft->stored;
  json_t *files = json_array(), *arguments = json_array(), *variables = json_array();
  json_t *view = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "purpose",
                           text_into_json(spell_comment(script->draft->purpose)), "test",
                           text_into_json(spell_comment(stored->test)), "origin",
                           text_into_json(spell_comment(stored->origin)), "program",
                           shell_word(target->program), "files", files, "arguments", arguments,
                           "variables", variables, "status",
                           json_sprintf("%d", script->seen.status), "fails", script->draft->fails);
  VEC_EACH (file, &rehearsal->files)
    json_array_append_new(files,
                          json_pack("{s:o, s:o}", "data", add_data(script, unit, &file->content),
                                    "path", shell_word(file->path)));
  bool in_argument = script->input->shape.kind == INPUT_ARGUMENT;
  for (size_t i = 0; i < rehearsal->arguments.count; i++)
    json_array_append_new(arguments, in_argument && i == script->changed
                                         ? json_string("\"$argument\"")
                                         : shell_word(rehearsal->arguments.items[i]));
  VEC_EACH (variable, &rehearsal->variables)
    json_array_append_new(variables, shell_word(*variable));
  if (in_argument) json_object_set_new(view, "argument", add_data(script, unit, &stored->bytes));
  if (rehearsal->standard_input->size)
    json_object_set_new(view, "stdin", add_data(script, unit, rehearsal->standard_input));
  return view;
}

static char *write_script(struct script *script, const struct target *target) {
  struct draft *draft = script->draft;
  struct folder *folder = &script->export->folder;
  json_t *unit = folder_add_unit(folder, draft->name), *view = view_of(script, unit, target);
  target_describe(target, script->export->workspace, unit);
  char *name = xformat("%s.sh", draft->name), *expected = xformat("data/%s.out", draft->name);
  if (script->output_is_stable && !draft->fails) {
    if (script->seen.output.size) folder_add_file(folder, unit, expected, &script->seen.output);
    json_object_set_new(view, script->seen.output.size ? "output" : "silent",
                        json_string(expected));
  }
  if (!draft->fails && !json_object_get(view, "output") &&
      draft->stored->bytes.size <= MAX_QUOTED_BYTES)
    json_object_set(unit, "thin", json_true());
  char *error = folder_add_rendered(folder, unit, name, "case.sh", view);
  draft_register(draft, unit, name);
  json_decref(view);
  free(expected);
  free(name);
  return error;
}

static char *export_script(struct export *export, struct draft *draft) {
  struct script script = {export, draft, .input = draft->stored->input};
  struct target target;
  char *error = NULL;
  char *unusable = target_open(&target, export->workspace, script.input->invocation->program);
  const char *refusal = unusable ? unusable : observe(&script);
  if (refusal)
    draft->script_refusal = xstrdup(refusal);
  else
    error = write_script(&script, &target);
  free(unusable);
  target_close(&target);
  rehearsal_free(&script.rehearsal);
  strings_free(&script.moved);
  bytes_free(&script.seen.output);
  return error;
}

char *export_scripts(struct export *export) {
  char *error = NULL;
  VEC_EACH (draft, &export->drafts)
    if (!error && !process_interrupted() && draft->chosen && !draft->has_script &&
        !draft->refusal && draft->stored->input->shape.kind < INPUT_LITERAL)
      error = export_script(export, draft);
  return error;
}
