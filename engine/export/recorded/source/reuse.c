#include "engine/export/recorded/source/reuse.h"

#include "engine/export/recorded/checks.h"
#include "engine/export/recorded/releases.h"
#include "engine/export/recorded/source/fixtures.h"
#include "engine/export/recorded/source/habits.h"
#include "engine/export/recorded/source/relation.h"
#include "engine/export/recorded/source/slice.h"
#include "engine/export/recorded/source/spelling.h"
#include "engine/export/recorded/source/walk.h"
#include "support/text.h"
#include "support/tuning.h"

#include <string.h>

enum { MAX_DEFINITION_DEPTH = 4 }; /* globals may point to each other */

static const struct source_excerpt *function_of(const struct route_step *step) {
  return step->scope->function;
}

/* ---- Declarations ---- */

static bool has_fixed_value(const struct route_step *step) {
  return source_lexeme_is(function_of(step)->lexemes, step->code.from, "{") ||
         (step->target->variable && step->target->variable->shape == SHAPE_ARRAY);
}

/* In C a declaration may be parted from its value, so the variable cannot be const. */
static const char *spell_declarator(struct route *route, const struct local *local,
                                    const struct route_step *step, bool is_static) {
  struct writer *writer = route->writer;
  if (!local->declaration) return writer_declarator(writer, local->type, local->name);
  struct route_step own = {.scope = local->scope, .statement = local->declaration};
  if (step->statement != own.statement) step = &own;
  const lexemes_t *lexemes = function_of(step)->lexemes;
  struct token_span base = own.statement->base, rest = own.statement->declarator;
  bool is_parted = !writer->draft->is_cxx && (step == &own || !has_fixed_value(step));
  base.from += source_lexeme_is(lexemes, base.from, "static");
  base.from += is_parted && own.statement->declared->shape != SHAPE_POINTER && !is_static &&
               source_lexeme_is(lexemes, base.from, "const");
  const char *name = spell(route, step, rest);
  if (is_parted && !is_static && source_lexeme_is(lexemes, rest.to - 2, "const"))
    name =
        writer_text(writer, "%s%s", spell(route, step, (struct token_span){rest.from, rest.to - 2}),
                    local->name);
  bool leans_left = !lexeme_is_word(lexemes, rest.from) && !lexemes->items[rest.from].is_spaced;
  return writer_text(writer, "%s%s%s%s", is_static ? "static " : "", spell(route, step, base),
                     leans_left ? "" : " ", name);
}

static void declare(struct route *route, const struct route_step *step, const char *value,
                    bool is_static) {
  struct writer *writer = route->writer;
  struct local *local = step->target;
  if (!local->declaration) writer_reserve_type(writer, local->type);
  bool takes_own = local->owns_name && (step->use == CALL_NEEDED || step == local->waiting);
  local->name =
      takes_own || (local->variable && writer_reserve(writer, local->wish))
          ? local->wish
          : writer_name(writer, local->wish, writer_last_word(writer, local->type), "result");
  local->owns_name &= !takes_own;
  local->is_optional = step->use == CALL_OPTIONAL;
  local->waiting = NULL;
  const char *declarator = spell_declarator(route, local, step, is_static);
  bool is_late = false;
  for (uint32_t at = step->code.from; at < step->code.to; at++)
    is_late |= excerpt_variable_at(function_of(step), at) ||
               source_lexeme_is(function_of(step)->lexemes, at, "(");
  /* The declaration of an array or a struct would take such a value with it to the top. */
  if (!writer->draft->is_cxx && !is_static && value && has_fixed_value(step) && is_late) {
    draft_begin_group(writer->draft, GROUP_NONE);
    draft_add(writer->draft, LINE_CODE, "%s = %s;", declarator, value)->name = xstrdup(local->name);
  } else {
    draft_declare(writer->draft, declarator, local->name, value);
  }
}

static void declare_globals(struct route *route, const struct route_step *user, bool is_static);

/* A global of the test's becomes a variable of the draft's, so that it starts afresh. */
static void declare_global(struct route *route, struct local *local, bool is_static) {
  struct writer *writer = route->writer;
  const struct source_excerpt *definition =
      syntax_definition(writer->recording->syntax, local->variable);
  if (!definition) return;
  const struct statement *statement = definition->statements.items;
  struct route_step step = {STEP_VALUE, route_add_scope(route, definition, NULL),
                            statement,  statement->value,
                            local,      .call = NO_CALL};
  bool has_value = statement->value.from < statement->value.to;
  local->scope = step.scope;
  local->declaration = statement;
  local->name = local->wish;
  declare_globals(route, &step, true);
  enum variable_shape shape = local->variable->shape;
  const char *value = has_value                ? spell(route, &step, step.code)
                      : is_static              ? NULL
                      : shape == SHAPE_NUMBER  ? "0"
                      : shape == SHAPE_POINTER ? "NULL"
                                               : NULL;
  is_static |= has_value ? has_fixed_value(&step) : !value && writer->draft->is_cxx;
  declare(route, &step, value, is_static);
  if (value || is_static) return;
  writer_include(writer, "string.h");
  draft_add(writer->draft, LINE_CODE, "memset(%s%s, 0, sizeof(%s));",
            shape == SHAPE_ARRAY ? "" : "&", local->name, local->name);
}

static void declare_globals(struct route *route, const struct route_step *user, bool is_static) {
  VEC_EACH (mention, &function_of(user)->mentions) {
    if (!step_has_token(user, mention->token)) continue;
    struct local *local = route_binding(route, user->scope, mention->variable)->local;
    if (local->name || !local->variable || local->variable->kind != VARIABLE_OF_SOURCE) continue;
    writer_begin_step(route->writer, CALL_NEEDED);
    declare_global(route, local, is_static);
  }
}

/* Whether the step names a function or a type that only the test's source has. */
static bool needs_source(struct route *route, const struct route_step *step, unsigned depth) {
  struct syntax *syntax = route->writer->recording->syntax;
  const struct source_excerpt *function = function_of(step);
  bool needs = false;
  for (uint32_t at = step->statement->span.from; at < step->statement->span.to && !needs; at++) {
    if (!step_has_token(step, at) || lexeme_is_among(function->lexemes, at - 1, ". ->")) continue;
    const struct variable *variable = excerpt_variable_at(function, at);
    const struct source_excerpt *definition = variable ? syntax_definition(syntax, variable) : NULL;
    needs =
        !variable && syntax_name_kind(syntax, lexeme_text(function->lexemes, at)) == NAME_OF_OTHER;
    if (!definition || definition == function || depth > MAX_DEFINITION_DEPTH) continue;
    struct scope scope = {.function = definition};
    needs = needs_source(route,
                         &(struct route_step){.scope = &scope,
                                              .statement = definition->statements.items,
                                              .code = definition->statements.items->span},
                         depth + 1);
  }
  return needs;
}

/* ---- Releases ---- */

static size_t depth_of(const struct scope *scope) {
  return scope ? 1 + depth_of(scope->caller) : 0;
}

static bool sets(const struct source_excerpt *function, const struct statement *statement,
                 const struct variable *variable) {
  VEC_EACH (mention, &function->mentions)
    if (mention->variable == variable && mention->access == ACCESS_SETS &&
        span_has(statement->head, mention->token))
      return true;
  return false;
}

/* Looks for the statement that frees the variable's present value. A helper's come first. */
static void find_release(struct route *route, const struct route_step *step,
                         const struct variable *variable) {
  const struct source_excerpt *function = function_of(step);
  struct local *local = route_binding(route, step->scope, variable)->local;
  const struct statement *end = function->statements.items + function->statements.count;
  if (local->release || !local->name || variable->kind == VARIABLE_OUTER) return;
  for (const struct statement *later = step->statement + 1; later < end; later++) {
    if (sets(function, later, variable)) return;
    if (habits_released_by(function, later) != variable) continue;
    struct route_step release = {.scope = step->scope, .statement = later};
    local->release = later;
    releases_hold(route->writer,
                  (struct holding){local->name, .release = spell(route, &release, later->span),
                                   .order = (UINT32_MAX - depth_of(step->scope)) * UINT32_MAX +
                                            later->span.from});
    return;
  }
}

static void find_releases(struct route *route, const struct route_step *step) {
  VEC_EACH (mention, &function_of(step)->mentions) {
    if (!span_has(step->statement->head, mention->token)) continue;
    struct local *local = route_binding(route, step->scope, mention->variable)->local;
    if (local->release == step->statement)
      releases_forget(route->writer, local->name);
    else if (local == step->target || step_has_token(step, mention->token))
      find_release(route, step, mention->variable);
  }
}

/* ---- Calls ---- */

/* Null if the expression does more than name something. */
static const char *spell_place(struct route *route, const struct route_step *step,
                               struct token_span span) {
  const struct replacement *replacement = step_replacement_at(step, span.from);
  struct token_span inner = excerpt_strip(function_of(step), span);
  bool is_replaced = replacement && span_covers(replacement->span, inner);
  if (span.from == span.to || (is_replaced && !replacement->local)) return NULL;
  for (uint32_t at = inner.from; at < inner.to && !is_replaced; at++)
    if (!lexeme_is_word(function_of(step)->lexemes, at) &&
        !lexeme_is_among(function_of(step)->lexemes, at, "& * . -> :: [ ] 0"))
      return NULL;
  const char *text = spell(route, step, inner);
  return strchr(text, '"') ? NULL : text;
}

static const char *address_of(struct writer *writer, const char *object) {
  return !object ? NULL : *object == '*' ? object + 1 : writer_text(writer, "&%s", object);
}

static void check_match(struct route *route, const struct route_step *step,
                        const struct match *match) {
  struct writer *writer = route->writer;
  const struct call *call = recording_call(writer->recording, match->first);
  const struct call_expression *expression = match->expression;
  if (match->is_helper || !call->function || step_replacement_at(step, expression->span.to - 1))
    return;
  const char **addresses = writer_keep(writer, xcalloc(call->arguments.count + 1, sizeof(char *)));
  size_t skipped = call->function->kind == FUNCTION_METHOD;
  if (skipped) addresses[0] = spell_place(route, step, expression->object);
  if (skipped && source_lexeme_is(function_of(step)->lexemes, expression->object.to, "."))
    addresses[0] = address_of(writer, addresses[0]);
  for (size_t i = 0; i < expression->arguments.count && i + skipped < call->arguments.count; i++) {
    const struct value *value = &call->arguments.items[i + skipped];
    const char *place = spell_place(route, step, expression->arguments.items[i].span);
    const char *stream = (const char *)table_get(&writer->streams, value->words[0]);
    addresses[i + skipped] = stream ? stream
                             : value->type && type_is_reference(value->type)
                                 ? address_of(writer, place)
                                 : place;
  }
  check_arguments(writer, match->first, addresses);
}

static void write_jump(struct route *route, const struct route_step *step, const char *code) {
  struct writer *writer = route->writer;
  if (!step->jump_scope) {
    writer_refuse(writer, REFUSAL_NOT_FROM_SOURCE, NULL);
    return;
  }
  struct route_step place = {
      .scope = step->jump_scope, .statement = step->statement, .code = step->jump};
  if (!writer->draft->needs_source) declare_globals(route, &place, false);
  const char *name = writer_name(writer, "jumped");
  draft_declare(writer->draft, writer_text(writer, "volatile int %s", name), name, "0");
  if (step->call == writer->selection->subject)
    writer->draft->subject_line = writer->draft->lines.count;
  draft_add(writer->draft, LINE_CODE, "if (%s == 0) { %s; } else { %s = 1; }",
            spell(route, &place, step->jump), code, name);
  draft_add(writer->draft, LINE_OBSERVATION, "%s", name);
}

/* The last constructor that the step calls, or NO_CALL. */
static size_t construction_of(const struct writer *writer, const struct route_step *step) {
  for (size_t i = step->end; i-- > step->first;) {
    const struct function *function = recording_call(writer->recording, i)->function;
    if (function && function->kind == FUNCTION_CONSTRUCTOR) return i;
  }
  return NO_CALL;
}

/* A parameter that is given a short constant, or a variable that is given a helper's result, needs
 * no declaration. */
static bool stands_for(struct route *route, const struct route_step *step, const char *value) {
  const struct local *target = step->target;
  const struct source_excerpt *function = function_of(step);
  const struct replacement *replacement = step_replacement_at(step, step->code.from);
  bool is_address = false, is_one = step->code.from + 1 == step->code.to;
  if (target->name || step->matches.count) return false;
  if (replacement && replacement->local) return span_equal(replacement->span, step->code);
  if (!target->variable) return is_one && excerpt_sole_variable(function, step->code, &is_address);
  if (target->variable->kind != VARIABLE_PARAMETER || !is_one ||
      excerpt_variable_at(function, step->code.from))
    return false;
  VEC_EACH (scope, &route->scopes)
    VEC_EACH (mention, &(*scope)->function->mentions)
      if (mention->variable == target->variable && mention->access >= ACCESS_CHANGES) return false;
  return target->variable->shape == SHAPE_NUMBER ||
         (target->variable->shape == SHAPE_POINTER &&
          (*value != '"' || (target->uses == 1 && strlen(value) <= EXPORT_MAX_INLINE_TEXT)));
}

static void write_assignment(struct route *route, const struct route_step *step,
                             const char *value) {
  struct writer *writer = route->writer;
  struct local *target = step->target;
  const struct variable *variable = target->variable;
  if (variable && (variable->kind == VARIABLE_OUTER || variable->kind == VARIABLE_OF_SOURCE) &&
      !target->name && (writer->draft->needs_source || variable->kind == VARIABLE_OUTER))
    target->name = variable->name;
  if (target->name && !(value && code_mentions(value, target->name)))
    releases_write_one(writer, target->name);
  if (target->name) releases_forget(writer, target->name);
  target->release = NULL;
  /* Steps that may be left out must not share a variable with others. */
  if (variable && variable->kind == VARIABLE_LOCAL && target->declaration && target->name &&
      value && (target->is_optional || step->use == CALL_OPTIONAL) &&
      !code_mentions(value, target->name))
    target->name = NULL;
  if (target->name && (step->statement->declared != variable || !variable) && value) {
    draft_begin_group(writer->draft, GROUP_NONE);
    draft_add(writer->draft, LINE_CODE, "%s = %s;", target->name, value);
  } else {
    declare(route, step, value, false);
  }
}

static void write_construction(struct route *route, const struct route_step *step, size_t call,
                               const char *value) {
  struct writer *writer = route->writer;
  const struct statement *statement = step->statement;
  const struct variable *variable = step->target->variable;
  if (writer->recording->results[call].end == CALL_UNWOUND) {
    uint32_t opening = statement->declarator.from + 1;
    check_call(
        writer, call,
        value ? value
              : writer_text(writer, "%s%s", variable->target,
                            text_or(spell(route, step,
                                          (struct token_span){opening, statement->declarator.to}),
                                    "()")));
    return;
  }
  write_assignment(route, step, value);
  const char *class = recording_call(writer->recording, call)->function->name;
  bool is_direct = variable && variable->shape == SHAPE_OTHER && !strstr(variable->type, "_ptr");
  if (variable && strstr(variable->type, class))
    check_result(writer, call, writer_text(writer, is_direct ? "%s" : "*%s", step->target->name));
}

/* An integer is spelt by the like of a constant that the test compares it with. */
static void write_call(struct route *route, const struct route_step *step) {
  struct writer *writer = route->writer;
  struct token_span call = step_own_match(step)->expression->span, head = step->statement->head;
  check_call(writer, step->call, spell(route, step, call));
  struct draft_line *line = &writer->draft->lines.items[writer->draft->lines.count - 1];
  if (line->kind != LINE_RESULT) return;
  line->is_unchecked =
      span_equal(call, head) && step->call < writer->recording->program->input_call;
  for (uint32_t at = head.from; at < head.to && !line->labels.count; at++) {
    if (span_has(call, at)) continue;
    labels_t like = interface_constants_like(writer->recording->interface,
                                             lexeme_text(function_of(step)->lexemes, at));
    VEC_EACH (label, &like)
      draft_line_add_label(line, label->name, label->value);
    VEC_FREE(&like);
  }
}

static void write_value(struct route *route, struct route_step *step, bool is_used) {
  struct writer *writer = route->writer;
  const char *value = step->code.from < step->code.to ? spell(route, step, step->code) : NULL;
  size_t call = step->call, construction = construction_of(writer, step);
  enum call_end end = call == NO_CALL ? CALL_RETURNED : writer->recording->results[call].end;
  if (end == CALL_UNWOUND && (!writer->draft->is_cxx || step->jump_scope)) {
    write_jump(route, step, value);
  } else if (call != NO_CALL &&
             (end == CALL_UNWOUND || (!is_used && !check_needs_variable(writer, call)))) {
    write_call(route, step);
  } else if (call != NO_CALL) {
    const char *type = step_own_match(step)->expression->type;
    const struct function *function = recording_call(writer->recording, call)->function;
    if (function && type_is_reference(function->result)) type = writer_text(writer, "%s &", type);
    if (!step->target) step->target = route_add_value(route, type, NULL);
    if (!step->target->wish)
      step->target->wish = strstr(type, "char") ? "text"
                           : strchr(type, '*')  ? writer_last_word(writer, type)
                                                : "result";
    write_assignment(route, step, value);
    check_result(writer, call, step->target->name);
  } else if (!step->target) {
    draft_add(writer->draft, LINE_RESULT, "%s", value);
  } else if (construction != NO_CALL) {
    write_construction(route, step, construction, value);
  } else if (!value && !step->target->name &&
             step->statement->declarator.from + 1 == step->statement->declarator.to &&
             step->target->variable->shape == SHAPE_NUMBER) {
    step->target->waiting = step;
  } else if (value && stands_for(route, step, value)) {
    step->target->name = value;
  } else {
    write_assignment(route, step, value);
  }
}

static void write_claim(struct route *route, const struct route_step *step) {
  struct relation_form relation = relation_of(function_of(step), step->statement);
  struct bytes text = {0};
  for (const char *at = relation.form; *at; at++)
    if (*at == '$')
      bytes_printf(&text, "%s", spell(route, step, relation.parts[*++at - '0']));
    else
      bytes_append(&text, at, 1);
  if (strstr(relation.form, "cmp(")) writer_include(route->writer, "string.h");
  route->writer->draft->subject_line = route->writer->draft->lines.count;
  draft_add(route->writer->draft, LINE_CLAIM, "%s", bytes_text(&text));
  bytes_free(&text);
}

/* Whether a later step needs the value that this one gives its target. */
static bool is_used(const struct route *route, const struct route_step *step) {
  return step->target && (step->is_target_used ||
                          (route->writer->recording->request->faults && step->target->variable &&
                           step->target->variable->shape == SHAPE_POINTER));
}

static void declare_waiting(struct route *route, const struct route_step *step) {
  VEC_EACH (mention, &function_of(step)->mentions) {
    if (!step_has_token(step, mention->token)) continue;
    const struct route_step *waiting =
        route_binding(route, step->scope, mention->variable)->local->waiting;
    if (!waiting) continue;
    writer_begin_step(route->writer, waiting->use);
    declare(route, waiting, NULL, false);
  }
}

static void write_step(struct route *route, struct route_step *step) {
  struct writer *writer = route->writer;
  if (!writer->draft->needs_source) declare_globals(route, step, false);
  declare_waiting(route, step);
  writer_begin_step(writer, step->use);
  if (step->kind == STEP_VALUE)
    write_value(route, step, is_used(route, step));
  else if (step->kind == STEP_CLAIM)
    write_claim(route, step);
  else
    draft_add(writer->draft, LINE_CODE, "%s", spell(route, step, step->code));
  if (step->call != writer->selection->subject && step_has_call(step, writer->selection->subject) &&
      !writer->draft->subject_line && writer->draft->lines.count)
    writer->draft->subject_line = writer->draft->lines.count - 1;
  VEC_EACH (match, &step->matches)
    check_match(route, step, match);
  find_releases(route, step);
  const struct statement *undoing = step_undoing(route, step);
  if (undoing) VEC_PUSH(&writer->closing, spell(route, step, undoing->span));
}

/* No variable may hide a function, a type or a macro. */
static void reserve_words(struct writer *writer, const struct route_step *step) {
  const struct source_excerpt *function = function_of(step);
  for (uint32_t at = step->statement->span.from; at < step->statement->span.to; at++)
    if (lexeme_is_word(function->lexemes, at) && step_has_token(step, at) &&
        !lexeme_is_among(function->lexemes, at - 1, ". -> :: struct union enum") &&
        !excerpt_variable_at(function, at))
      writer_reserve(writer, lexeme_text(function->lexemes, at));
}

/* A variable keeps its name unless that is taken, as it is if two functions have one. */
static void prepare(struct route *route) {
  struct writer *writer = route->writer;
  bool has_subject = false;
  fixture_describe(writer->recording->syntax, route->scopes.items[0]->function, writer->draft);
  VEC_EACH (step, &route->steps) {
    if (!step->use) continue;
    has_subject |= step_has_call(step, writer->selection->subject);
    writer->draft->needs_source |= needs_source(route, step, 0);
    reserve_words(writer, step);
    VEC_EACH (mention, &function_of(step)->mentions)
      if (step_has_token(step, mention->token) && mention->variable->kind == VARIABLE_OUTER)
        writer_reserve(writer, mention->variable->name);
  }
  /* The variables that are sure to stay come first. */
  VEC_EACH (step, &route->steps)
    if (step->use == CALL_NEEDED && step->target && step->target->declaration &&
        step->is_target_used)
      step->target->owns_name |= writer_reserve(writer, step->target->wish);
  /* What was made before the test began, its globals or its fixture must have. */
  for (size_t i = 0; i < route->first_call; i++)
    writer->draft->needs_source |=
        writer->selection->calls[i].use == CALL_NEEDED && !writer->draft->fixture;
  if (!has_subject) writer_refuse(writer, REFUSAL_NOT_FROM_SOURCE, NULL);
}

void reuse_write(struct writer *writer) {
  struct route route = {.writer = writer};
  if (writer->recording->syntax && route_find(&route) && route_slice(&route))
    prepare(&route);
  else
    writer_refuse(writer, REFUSAL_NOT_FROM_SOURCE, NULL);
  VEC_EACH (step, &route.steps)
    if (step->use && !writer->refusal.reason) write_step(&route, step);
  route_free(&route);
}
