#include "engine/export/sequence/draft_sequence.h"

#include "engine/api/names.h"
#include "engine/api/releases.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/injection.h"
#include "engine/export/draft/parts.h"
#include "engine/export/draft/tokens.h"
#include "engine/export/sequence/arguments.h"
#include "engine/export/sequence/endings.h"
#include "support/hash.h"
#include "support/text.h"

#include <sys/param.h>

struct drafter {
  const struct sequence_request *request;
  struct draft *draft;
  struct call_printer printer;
  sequence_t sequence; /* the case's steps, and then releases */
  size_t own_count;    /* of the former */
  size_t subject;      /* the step that the test is about */
  struct sequence_log log;
  struct injection injection;
  struct sequence_log plain_log;         /* with no failure, if `loops` */
  bool loops;                            /* see injection_loop */
  const char *subject_result;            /* the variable that has it, or null */
  bool is_automatic[SEQUENCE_MAX_STEPS]; /* its result is a local variable, and needs no delete */
  size_t taken;                          /* so many of the printer's statements are in the draft */
  strings_t closings;                    /* the statements that close its files */
  VEC(const char *) texts;               /* that calls returned, and that may be ours to free */
  struct refusal refusal;
};

static bool was_made(const struct drafter *drafter, size_t step) {
  return step_end_in(&drafter->log, step) > STEP_PASSED_OVER;
}

static bool fails_in(const struct drafter *drafter, size_t step) {
  const struct sequence_log *log = &drafter->log;
  return drafter->injection.function && !log->steps[step].is_after_failure &&
         (step + 1 >= log->step_count || log->steps[step + 1].is_after_failure);
}

static bool is_scalar(const char *declarator) {
  return !strchr(declarator, '[') &&
         (strchr(declarator, '*') ||
          name_has(declarator, "int long short char unsigned double float size"));
}

/* `std::string text("a", 1)` needs its size only if the text has a zero. */
static bool declare_string(struct drafter *drafter, const struct printed_statement *statement) {
  const char *declarator = printed_text(&drafter->printer, "std::string %s", statement->name);
  const char *rest = text_after(statement->declarator, declarator);
  struct code_token text = token_at(rest && *rest == '(' ? rest + 1 : "");
  if (!rest || text.kind != TOKEN_STRING || strstr(rest, "\\000")) return false;
  const char *literal = printed_text(&drafter->printer, "%.*s", (int)text.length, text.start);
  draft_declare(drafter->draft, declarator, statement->name, literal);
  return true;
}

static void take_statements(struct drafter *drafter) {
  for (; drafter->taken < drafter->printer.body.count; drafter->taken++) {
    const struct printed_statement *each = &drafter->printer.body.items[drafter->taken];
    if (!each->declarator) {
      draft_add(drafter->draft, LINE_CODE, "%s", each->code);
      continue;
    }
    if (declare_string(drafter, each)) continue;
    const char *value = each->code;
    char *type = xmemdup(each->declarator, strlen(each->declarator) - strlen(each->name));
    if (value && !strcmp(value, "{0}") && !strchr(each->declarator, '[') && is_scalar(type))
      value = strchr(type, '*') ? "NULL" : "0";
    draft_declare(drafter->draft, each->declarator, each->name, value);
    free(type);
  }
}

/* The first step from `first` on that is made, and is given this step's result; or null. */
static const struct step *user_of(const struct drafter *drafter, size_t step, size_t first,
                                  const char **parameter) {
  for (size_t at = first; at < drafter->sequence.count; at++) {
    const struct step *user = &drafter->sequence.items[at];
    for (size_t i = 0; was_made(drafter, at) && i < user->function->slots.count; i++) {
      const struct sequence_argument *argument = &user->arguments[i];
      if (argument->form != ARGUMENT_OBJECT || argument->step != step || argument->output) continue;
      *parameter = user->function->slots.items[i].name;
      return user;
    }
  }
  return NULL;
}

static bool is_free(const struct drafter *drafter, const char *name) {
  return !table_get(&drafter->printer.names, hash_text(name, 0));
}

/* That of the parameter to which the result is passed, or null. */
static const char *name_of_use(struct drafter *drafter, size_t step) {
  const char *name = "";
  const struct step *user = user_of(drafter, step, MAX(step + 1, drafter->subject), &name);
  if (!user || step_releases(user)) user = user_of(drafter, step, step + 1, &name);
  bool is_apt = user && !step_releases(user) && strlen(name) > 1 && strcmp(name, "self") != 0;
  char *kind = kind_made_by(drafter->sequence.items[step].function->name);
  /* A parameter named `object` may be meant for any value; but not one of json_object_set. */
  if (is_apt && kinds_differ(kind, name))
    name = name_has(user->function->name, name) ? printed_text(&drafter->printer, "not_%s", name)
                                                : printed_text(&drafter->printer, "%s_item", kind);
  free(kind);
  return is_apt && is_free(drafter, name) ? name : NULL;
}

/* "child" for the result of FirstChildElement, and "real" for json_real's; or null. */
static const char *name_of_origin(struct drafter *drafter, const struct api_function *function) {
  static const char *const roles[] = {"root",  "child", "sibling", "parent", "next",
                                      "clone", "copy",  "patches", "patch"};
  for (size_t i = 0; i < COUNT_OF(roles); i++)
    if (name_has(name_without_scopes(function->name), roles[i]) && is_free(drafter, roles[i]))
      return roles[i];
  const char *kind = text_pool_keep(&drafter->printer.pool, kind_made_by(function->name));
  return kind && !word_in(kind, "true false null bool") && is_free(drafter, kind) ? kind : NULL;
}

/* Null to name it after its type. */
static const char *name_for_result(struct drafter *drafter, size_t step) {
  const struct api_function *function = drafter->sequence.items[step].function;
  const char *name = function->result_flags & RESULT_IS_NEW ? NULL : name_of_use(drafter, step);
  if (name || !function->result_type) return name;
  if ((name = name_of_origin(drafter, function))) return name;
  if (step == drafter->subject && step) return "result";
  strings_t words = name_words(drafter->printer.api->types.items[function->result_type].name);
  VEC_EACH (word, &words)
    if (!is_free(drafter, *word) &&
        word + 1 + word_in(words.items[words.count - 1], "t s") == words.items + words.count)
      name = printed_text(&drafter->printer, "other_%s", *word);
  strings_free(&words);
  return name;
}

/* `new Document(true)` that only the end of the test deletes becomes `Document document(true)`. */
static bool declare_automatic(struct drafter *drafter, size_t step, const char *expression) {
  struct call_printer *printer = &drafter->printer;
  const struct api_function *function = drafter->sequence.items[step].function;
  const char *type = printer->api->types.items[function->result_type].name, *unused = NULL;
  const char *arguments = text_after(expression, printed_text(printer, "new %s", type));
  const struct step *release = user_of(drafter, step, drafter->own_count, &unused);
  bool is_ours = release ? release->function->slots.items->slot.flags & SLOT_DELETES
                         : !api_find_release(printer->api, function->result_type);
  if (drafter->request->attempt > 1 || !arguments || !is_ours) return false;
  const char *wish = name_for_result(drafter, step);
  const char *name =
      wish ? printed_name(printer, wish) : printed_name_for_type(printer, function->result_type);
  draft_declare(
      drafter->draft,
      printed_text(printer, "%s %s%s", type, name, strcmp(arguments, "()") ? arguments : ""), name,
      NULL);
  printer->outputs[step][0].address = printed_text(printer, "&%s", name);
  printer->outputs[step][0].type = printed_text(printer, "%s *", type);
  return drafter->is_automatic[step] = true;
}

static const char *declare_result(struct drafter *drafter, const char *expression,
                                  const char *wish) {
  const char *name = print_result(&drafter->printer, expression, wish);
  take_statements(drafter);
  return name;
}

static bool may_give_own_text(const struct api_function *function) {
  return function->result_flags & RESULT_IS_TEXT &&
         !text_after(function->text->result_type, "const ") && !function->is_helper;
}

/* Adds the line that makes the call. Returns the variable that has its result, or null. */
static const char *add_call(struct drafter *drafter, size_t step) {
  struct call_printer *printer = &drafter->printer;
  const struct api_function *function = drafter->sequence.items[step].function;
  const struct call_text *text = function->text;
  bool returns = step_end_in(&drafter->log, step) == STEP_RETURNED;
  bool is_there = returns && (drafter->log.steps[step].result || text->use != USE_POINTER);
  const char *unused = NULL;
  bool is_kept = is_there && (user_of(drafter, step, step + 1, &unused) ||
                              (function->result_type && step == drafter->subject) ||
                              function->result_flags & RESULT_IS_NEW);
  const char *call = print_call(printer, step, is_kept);
  take_statements(drafter);
  if (!returns) {
    call = text_or(text_after(call, "new "), call);
    bool throws = step_end_in(&drafter->log, step) == STEP_THREW;
    draft_add(drafter->draft, throws ? LINE_THROWS : LINE_RESULT, "%s", call);
    return NULL;
  }
  if (is_kept && declare_automatic(drafter, step, call)) return NULL;
  bool may_own_text = is_there && may_give_own_text(function);
  if (is_kept || may_own_text) {
    const char *name = declare_result(drafter, call, name_for_result(drafter, step));
    if (may_own_text) VEC_PUSH(&drafter->texts, name);
    return name;
  }
  if (is_there && text->use == USE_POINTER && name_has(function->name, "malloc calloc alloc")) {
    const char *name = print_declaration(printer, "void *", "block", "", call);
    take_statements(drafter);
    VEC_PUSH(&drafter->texts, name);
    return name;
  }
  if (text->use && fails_in(drafter, step)) { /* its check might allocate, and must come later */
    const char *name = print_declaration(printer, text->result_type, "result", "", call);
    take_statements(drafter);
    return name;
  }
  if (parts_are_whole(&function->result_parts)) {
    struct draft_line *line =
        draft_add_part(drafter->draft, LINE_RESULT, function->result_parts.items, call, false);
    line->is_int = strcmp(text->result_type, "int") == 0;
    if (line->labels.count) line->enum_type = xstrdup(text->result_type);
  } else if (function->result_parts.count) {
    const char *type = printer->api->is_cxx ? "const auto &" : text->result_type;
    const char *name = print_declaration(printer, type, "result", "", call);
    take_statements(drafter);
    return name;
  } else {
    draft_add(drafter->draft, text->use ? LINE_RESULT : LINE_CODE, text->use ? "%s" : "%s;", call);
  }
  return NULL;
}

static void check_result(struct drafter *drafter, size_t step, const char *variable) {
  const struct api_function *function = drafter->sequence.items[step].function;
  VEC_EACH (part, &function->result_parts)
    draft_add_part(drafter->draft, LINE_OBSERVATION, part, variable, false);
  if (!function->result_parts.count && function->text->use == USE_POINTER &&
      (step == drafter->subject || drafter->request->faults) &&
      !(function->result_flags & RESULT_IS_NEW))
    draft_add(drafter->draft, LINE_OBSERVATION, "%s", variable)->is_vital = true;
}

static void show_object(struct drafter *drafter, uint16_t type, const char *address) {
  if (!address) return;
  interface_show(drafter->request->interface, drafter->draft,
                 drafter->printer.api->types.items[type].name, address);
}

/* The type that an argument's object was made as, which may have more accessors than the slot's. */
static uint16_t type_of_argument(const struct drafter *drafter, const struct step *step,
                                 size_t index) {
  const struct sequence_argument *argument = &step->arguments[index];
  if (argument->form != ARGUMENT_OBJECT) return step->function->slots.items[index].slot.type;
  return api_output_type(drafter->sequence.items[argument->step].function, argument->output);
}

static void show_variable(struct drafter *drafter, const struct step *step, size_t index,
                          const char *name) {
  struct draft *draft = drafter->draft;
  struct call_printer *printer = &drafter->printer;
  const struct api_slot *slot = &step->function->slots.items[index];
  enum slot_kind kind = slot->slot.kind;
  bool writes = name_has(step->function->name, "write save dump dumpf dumpfd print emit output");
  size_t first = draft->lines.count, length = step_block_length(step, index);
  VEC_EACH (part, &slot->parts) {
    draft_begin_group(draft, GROUP_ACCESSOR);
    struct draft_line *line = draft_add_part(draft, LINE_OBSERVATION, part, name, false);
    line->is_printout = slot->parts.count == 1;
    line->is_int = strcmp(slot->type, "int *") == 0;
  }
  draft_begin_group(draft, GROUP_ACCESSOR);
  if (writes && (kind == SLOT_STREAM || kind == SLOT_DESCRIPTOR || kind == SLOT_PATH))
    draft_add(draft, LINE_OBSERVATION, "%s(%s)",
              arguments_use_helper(printer, kind == SLOT_PATH ? "text_in_file" : "text_in_stream"),
              name);
  if (!(slot->slot.flags & SLOT_CONST) && length &&
      (kind == SLOT_TEXT || kind == SLOT_BUFFER || kind == SLOT_UNSIZED)) {
    struct draft_line *line = draft_add(draft, LINE_OBSERVATION, "%s", name);
    if (strcmp(slot->type, "char *") != 0)
      line->size = xformat("%zu", MIN(length * slot->slot.size, EXPORT_CHECKED_BYTES));
  }
  draft_begin_group(draft, GROUP_NONE);
  for (size_t i = first; i < draft->lines.count; i++)
    draft->lines.items[i].object = draft->group;
}

/* An object that was made with a stream may write there, and have nothing to show itself. */
static void show_stream_of(struct drafter *drafter, const struct sequence_argument *object) {
  const struct api_function *maker = drafter->sequence.items[object->step].function;
  for (size_t i = 0; name_has(maker->name, "printer writer emitter") && i < maker->slots.count;
       i++) {
    const char *name = drafter->printer.outputs[object->step][i + 1].variable;
    if (!name || maker->slots.items[i].slot.kind != SLOT_STREAM) continue;
    draft_begin_group(drafter->draft, GROUP_ACCESSOR);
    draft_add(drafter->draft, LINE_OBSERVATION, "%s(%s)",
              arguments_use_helper(&drafter->printer, "text_in_stream"), name);
    draft_begin_group(drafter->draft, GROUP_NONE);
  }
}

/* If the step gives an object that the test has a name for already, that says all about it. */
static bool show_identity(struct drafter *drafter, size_t at) {
  const struct api *api = drafter->printer.api;
  struct printed_output *result = drafter->printer.outputs[at];
  uint16_t type = drafter->sequence.items[at].function->result_type;
  for (size_t other = 0; result->address && other < at; other++) {
    uint16_t own = drafter->sequence.items[other].function->result_type;
    const char *address = drafter->printer.outputs[other]->address;
    if (!own || !address || !(api_converts(api, own, type) || api_converts(api, type, own)) ||
        drafter->log.steps[other].result != drafter->log.steps[at].result)
      continue;
    draft_add(drafter->draft, LINE_OBSERVATION, "%s == %s", result->address, address)->is_truth =
        true;
    if (own == type) result->address = address; /* which its release then names */
    return true;
  }
  return false;
}

/* Shows what the call gives, and the first object that it may have changed. A call with no result
 * is shown by that object in any case. What a call leaves in a buffer when it says that it has
 * failed is unspecified, and so is a record of errors when it has not. After an injected failure,
 * both depend on just where that came. */
static void show_effects(struct drafter *drafter, size_t at) {
  const struct step *step = &drafter->sequence.items[at];
  const struct api_function *function = step->function;
  const struct printed_output *outputs = drafter->printer.outputs[at];
  const char *unused = NULL;
  if (function->result_type && !show_identity(drafter, at))
    show_object(drafter, function->result_type, outputs->address);
  bool is_shown = outputs->address && user_of(drafter, at, drafter->own_count, &unused) &&
                  !name_has(function->name, "detach remove take pop");
  bool reads = function->text->use &&
               name_has(function->name, "get is has to find print dump compare") &&
               !name_has(function->name, "add insert append set");
  bool changes_any = false;
  VEC_EACH (each, &function->slots)
    changes_any |= each->slot.kind == SLOT_OBJECT && !(each->slot.flags & SLOT_CONST);
  bool has_failed = parts_are_whole(&function->result_parts) &&
                    function->result_parts.items->is_truth &&
                    !(uint8_t)drafter->log.steps[at].result;
  bool has_made = function->text->use == USE_POINTER && drafter->log.steps[at].result;
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct slot *slot = &function->slots.items[i].slot;
    const struct printed_output *output = &outputs[i + 1];
    bool is_unchanged = reads || (slot->flags & SLOT_CONST && (function->text->use || changes_any));
    bool is_error = name_has(function->slots.items[i].name, "error err");
    if (slot->kind == SLOT_OBJECT) {
      bool is_fresh = step->arguments[i].form == ARGUMENT_DATA;
      if (slot->flags & (SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES) ||
          (is_fresh && (has_made || fails_in(drafter, at)) && is_error) ||
          (!is_fresh && (is_unchanged || is_shown)))
        continue;
      show_object(drafter, type_of_argument(drafter, step, i), output->address);
      if (step_passes_object(step, i)) show_stream_of(drafter, &step->arguments[i]);
      is_shown |= output->address && function->text->use;
    } else if ((has_made || fails_in(drafter, at)) && is_error) {
      continue;
    } else if (slot->kind == SLOT_OUT && slot->type) {
      show_object(drafter, slot->type, output->address);
    } else if (output->variable &&
               (!(has_failed || fails_in(drafter, at)) || slot->kind == SLOT_OUT)) {
      show_variable(drafter, step, i, output->variable);
    }
  }
}

/* `variable` has the step's result, or is null. */
static void note_arguments(struct drafter *drafter, size_t at, const char *variable) {
  const struct step *step = &drafter->sequence.items[at];
  for (size_t i = 0; i < step->function->slots.count; i++) {
    uint8_t kind = step->function->slots.items[i].slot.kind;
    const char *name = drafter->printer.outputs[at][i + 1].variable;
    if (name && (kind == SLOT_STREAM || kind == SLOT_DESCRIPTOR))
      strings_addf(&drafter->closings, "fclose(%s);", name);
    if (name && kind == SLOT_PATH) strings_addf(&drafter->closings, "remove(%s);", name);
    if (step->arguments[i].form == ARGUMENT_DIRECTORY)
      strings_addf(&drafter->closings, "remove(\"%sdirectory\");", drafter->printer.file_prefix);
  }
  char *kind = kind_made_by(step->function->name);
  bool is_parsed =
      variable && at != drafter->subject && name_has(step->function->name, "parse loads");
  const char *source = is_parsed ? printed_text(&drafter->printer, "%s_text", variable) : NULL;
  VEC_EACH (argument, &drafter->printer.arguments) {
    const struct api_slot *slot = argument->slot;
    bool is_content = kind && name_has_only(slot->name, "value val num");
    const char *name = is_content ? kind : slot->name;
    if (source && slot->slot.kind == SLOT_TEXT) name = source;
    draft_name_datum(drafter->draft, argument->text, name)->is_size =
        !(slot->slot.flags & SLOT_SIGNED) && slot->slot.size >= sizeof(int) &&
        slot->slot.kind != SLOT_CHOICE;
  }
  free(kind);
  drafter->printer.arguments.count = 0;
}

static bool is_made_without_failure(const struct drafter *drafter, size_t step) {
  return step_end_in(&drafter->plain_log, step) > STEP_PASSED_OVER;
}

static void set_round(struct draft *draft, size_t first, enum line_round round) {
  for (size_t i = first; i < draft->lines.count; i++)
    draft->lines.items[i].round = round;
}

/* For what the subject gives in the loop's last round: the release at `at`, or with the subject's
 * own number a text. */
static void release_last_result(struct drafter *drafter, size_t at) {
  const struct api_function *function = drafter->sequence.items[at].function;
  size_t first = drafter->draft->lines.count;
  if (!drafter->loops || !drafter->subject_result || !is_made_without_failure(drafter, at)) return;
  if (at != drafter->subject)
    draft_add(drafter->draft, LINE_CODE, "%s(%s);", function->name, drafter->subject_result);
  else if (may_give_own_text(function) && !drafter->log.steps[at].result)
    interface_free_text(drafter->request->interface, drafter->draft, drafter->subject_result);
  set_round(drafter->draft, first, ROUND_LAST);
}

static void add_step(struct drafter *drafter, size_t at) {
  struct draft *draft = drafter->draft;
  const struct step *step = &drafter->sequence.items[at];
  if (at >= drafter->own_count && drafter->is_automatic[step->arguments->step]) return;
  size_t first = draft->lines.count;
  const char *variable = add_call(drafter, at);
  if (at >= drafter->own_count && draft->lines.items[draft->lines.count - 1].kind == LINE_RESULT)
    draft->lines.items[draft->lines.count - 1].is_unchecked = true;
  if (at == drafter->subject) draft->subject_line = draft->lines.count - 1;
  if (fails_in(drafter, at))
    refusal_take(&drafter->refusal,
                 injection_add(draft, draft->lines.count - 1, drafter->injection));
  if (at == drafter->subject) first = draft->lines.count, drafter->subject_result = variable;
  note_arguments(drafter, at, variable);
  if (variable) check_result(drafter, at, variable);
  if (at == drafter->subject && !drafter->request->faults) show_effects(drafter, at);
  if (drafter->loops && (at == drafter->subject || !is_made_without_failure(drafter, at)))
    set_round(draft, first, ROUND_FAILED);
  if (drafter->loops && at == drafter->subject && variable) {
    first = draft->lines.count;
    check_result(drafter, at, variable);
    set_round(draft, first, ROUND_LAST);
  }
  /* Accessors name variables of their own. */
  VEC_EACH (line, &draft->lines)
    if (line->name) table_add(&drafter->printer.names, hash_text(line->name, 0));
}

static bool mentions_function_in(const struct drafter *drafter, const char *header) {
  for (size_t at = 0; at < drafter->sequence.count; at++)
    if (was_made(drafter, at) && !strcmp(drafter->sequence.items[at].function->header, header))
      return true;
  return false;
}

/* A header may count on others, so the second attempt has them all. */
static void add_context(struct drafter *drafter) {
  const struct api *api = drafter->printer.api;
  for (size_t i = 0; i < api->headers.count; i++)
    if (drafter->request->attempt || mentions_function_in(drafter, api->headers.items[i]))
      draft_add_header(drafter->draft,
                       printed_text(&drafter->printer, "\"%s\"", api->include_names.items[i]));
  VEC_EACH (definition, &drafter->printer.definitions) {
    char *quiet = arguments_quiet_stub(*definition);
    draft_add_definition(drafter->draft, quiet);
    free(quiet);
  }
}

/* The failed call, or else the last that is no release, or else the last. */
static size_t find_subject(const struct drafter *drafter) {
  size_t last = 0, last_own = SIZE_MAX;
  for (size_t at = 0; at < drafter->own_count; at++) {
    if (!was_made(drafter, at)) continue;
    if (fails_in(drafter, at) && !drafter->request->faults) return at;
    last = at;
    if (!step_releases(&drafter->sequence.items[at])) last_own = at;
  }
  return last_own == SIZE_MAX || drafter->request->faults ? last : last_own;
}

static bool run_with_releases(struct drafter *drafter) {
  const struct sequence_request *request = drafter->request;
  struct target_candidate candidate = request->candidate;
  const struct api *api = candidate.target->input->invocation->api;
  bool is_valid = sequence_decode(api, candidate.bytes, &drafter->sequence);
  drafter->own_count = drafter->sequence.count;
  sequence_free(&drafter->sequence);
  if (!is_valid || !drafter->own_count) return false;
  struct bytes bytes = bytes_copy(candidate.bytes->data, candidate.bytes->size);
  sequence_add_releases(api, &bytes);
  sequence_decode(api, &bytes, &drafter->sequence);
  struct run run = executor_run(request->executor, candidate.target,
                                request->faults ? MODE_SANITIZER : MODE_COVERAGE, &bytes,
                                (struct run_options){.failure = candidate.failure});
  drafter->log = *run.sequence;
  if (candidate.failure.place) {
    drafter->injection = injection_of_run(&run, candidate.failure);
    drafter->plain_log = *executor_run(request->executor, candidate.target, MODE_COVERAGE, &bytes,
                                       (struct run_options){0})
                              .sequence;
  }
  if (request->faults)
    endings_add_after_fault(request->executor, candidate.target, &drafter->sequence,
                            drafter->own_count, &drafter->log);
  bytes_free(&bytes);
  return true;
}

/* Whether the subject gives 0, and would not if its buffer were as large as can be. */
static bool lacks_room(const struct drafter *drafter) {
  const struct sequence_request *request = drafter->request;
  size_t at = drafter->subject;
  if (request->faults || request->candidate.failure.place || drafter->log.steps[at].result)
    return false;
  sequence_t roomy = sequence_copy(&(sequence_t){drafter->sequence.items, at + 1, 0});
  struct bytes bytes = {0};
  for (size_t i = 0; i < roomy.items[at].function->slots.count; i++) {
    struct sequence_argument *argument = &roomy.items[at].arguments[i];
    if (roomy.items[at].function->slots.items[i].slot.kind != SLOT_BUFFER) continue;
    bytes_free(&argument->data);
    argument->data = bytes_copy(&(uint16_t){EXPORT_MAX_QUOTED_BYTES}, sizeof(uint16_t));
    sequence_encode(&roomy, &bytes);
  }
  bool lacks = bytes.size && executor_run(request->executor, request->candidate.target,
                                          MODE_COVERAGE, &bytes, (struct run_options){0})
                                 .sequence->steps[at]
                                 .result;
  bytes_free(&bytes);
  sequence_free(&roomy);
  return lacks;
}

/* For a call with no result, or null. */
static char *effect_of(const struct drafter *drafter) {
  const struct step *step = &drafter->sequence.items[drafter->subject];
  const struct api_slot *first = step->function->slots.items;
  if (step->function->text->use || !step->function->slots.count || first->slot.flags & SLOT_CONST ||
      drafter->log.steps[drafter->subject].end != STEP_RETURNED)
    return NULL;
  if (first->slot.kind == SLOT_UNSIZED) return xstrdup("rewrites_input");
  if (!step_passes_object(step, 0) || step_releases(step) ||
      !(drafter->log.steps[drafter->subject].effects & STEP_CHANGES_OBJECT))
    return NULL;
  bool is_method = strcmp(first->name, "self") == 0;
  strings_t words = name_words(is_method ? drafter->printer.api->types.items[first->slot.type].name
                                         : first->name);
  char *effect = words.count && strlen(words.items[words.count - 1]) > 2
                     ? xformat("updates_%s", words.items[words.count - 1])
                     : NULL;
  strings_free(&words);
  return effect;
}

static void describe_subject(struct drafter *drafter) {
  struct draft *draft = drafter->draft;
  const struct api *api = drafter->printer.api;
  const struct api_function *function = drafter->sequence.items[drafter->subject].function;
  const char *name = name_without_scopes(function->name);
  bool is_method = function->slots.count && strcmp(function->slots.items->name, "self") == 0;
  bool constructs =
      function->result_flags & RESULT_IS_NEW &&
      !strcmp(name, name_without_scopes(api->types.items[function->result_type].name));
  draft->subject = xstrdup(function->name);
  if ((is_method || constructs) && name > function->name + strlen("::"))
    draft->class_name = xmemdup(function->name, name - function->name - strlen("::"));
  api_add_parameter_names(function, &draft->parameters);
  draft->effect = effect_of(drafter);
  if (lacks_room(drafter)) draft->circumstance = xstrdup("buffer_is_too_small");
}

struct refusal draft_sequence(const struct sequence_request *request, struct draft *draft) {
  struct drafter *drafter = xmemdup(&(struct drafter){request, .draft = draft}, sizeof *drafter);
  const struct api *api = request->candidate.target->input->invocation->api;
  if (run_with_releases(drafter)) {
    drafter->printer = call_printer_create(api, &drafter->sequence, &drafter->log);
    drafter->printer.casts_objects = request->attempt;
    drafter->printer.omits_defaults = request->attempt < 2;
    arguments_print_for_tests(&drafter->printer, request->faults);
    drafter->subject = find_subject(drafter);
    draft->is_cxx = api->is_cxx;
    drafter->loops = !request->faults && drafter->subject + 1 == drafter->own_count &&
                     fails_in(drafter, drafter->subject) &&
                     endings_allow_loop(&drafter->sequence, drafter->own_count, api->is_cxx,
                                        &drafter->log, &drafter->plain_log);
    describe_subject(drafter);
    for (size_t at = 0; at < drafter->sequence.count; at++) {
      for (size_t i = 0; at == drafter->own_count && i < drafter->texts.count; i++)
        interface_free_text(request->interface, draft, drafter->texts.items[i]);
      if (at == drafter->own_count) drafter->texts.count = 0;
      if (was_made(drafter, at)) add_step(drafter, at);
      if (at == drafter->subject || !was_made(drafter, at)) release_last_result(drafter, at);
    }
    VEC_EACH (text, &drafter->texts)
      interface_free_text(request->interface, draft, *text);
    VEC_EACH (closing, &drafter->closings)
      draft_add(draft, LINE_CODE, "%s", *closing);
    if (drafter->loops && draft->failing_function)
      injection_loop(draft, drafter->injection.ordinal);
    add_context(drafter);
    interface_polish(request->interface, draft);
    call_printer_free(&drafter->printer);
  }
  if (!draft->lines.count) refusal_set(&drafter->refusal, REFUSAL_DOES_NOT_FIT, NULL);
  struct refusal refusal = drafter->refusal;
  sequence_free(&drafter->sequence);
  strings_free(&drafter->closings);
  VEC_FREE(&drafter->texts);
  free(drafter);
  return refusal;
}
