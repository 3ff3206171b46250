#include "engine/export/recorded/source/visits.h"

#include "engine/export/recorded/checks.h"
#include "engine/export/recorded/reach.h"
#include "roles/names.h"

#include <string.h>

static const char expectations[] =
    "EXPECT_CALL ON_CALL REQUIRE_CALL ALLOW_CALL will_return* will_set_* expect_value* "
    "expect_string* expect_memory* expect_any* expect_check* expect_in_* expect_not_* "
    "expect_function_call* expect_int_* expect_uint_* *_Expect *_ExpectAndReturn *_Ignore*";

bool name_asserts(const char *name) {
  return part_in(name, strlen(name),
                 "*assert* expect* *_expect* check* *_check *_check_* require* *_require* verify* "
                 "fail* *_fail *test test_* ok is warn* ensure*");
}

static const struct source_excerpt *function_of(const struct visit *visit) {
  return visit->whole.scope->function;
}

static bool has_call(const struct match *match, size_t call) {
  return call >= match->first && call < match->end;
}

/* Whether a call's result has to have a variable, though the test passes it straight on. */
static bool must_be_named(const struct visit *visit, const struct match *inner,
                          const struct match *outer) {
  struct writer *writer = visit->route->writer;
  const struct recording *recording = writer->recording;
  if (inner->is_helper || outer->is_helper) return false;
  const struct call *call = recording_call(recording, outer->first);
  const struct call_result *result = &recording->results[outer->first];
  uint64_t value = recording->results[inner->first].value;
  bool is_first = call->arguments.count && call->arguments.items->words[0] == value;
  if (has_call(outer, writer->selection->subject) &&
      (recording->injection.function ||
       (value && is_first && call_changes_memory(recording, outer->first))))
    return true;
  if (!writer->selection->calls[outer->first].use || !check_needs_variable(writer, inner->first))
    return false;
  memory_seek(writer->memory, result->after);
  const struct object *object = memory_object_at(writer->memory, value);
  return object && !reach_leads_to(writer->memory, result->value, object) &&
         (is_first || !reach_leads_to(writer->memory, call->arguments.items->words[0], object));
}

static void name_inner_results(struct visit *visit, struct token_span code) {
  struct route_step *whole = &visit->whole;
  struct match outer = {0};
  VEC_EACH (match, &whole->matches)
    if (span_covers(code, match->expression->span)) outer = *match;
  for (size_t i = whole->matches.count; outer.expression && i-- > 0;) {
    if (i >= whole->matches.count) continue;
    struct match inner = whole->matches.items[i];
    struct token_span span = inner.expression->span;
    bool is_direct = span_equal(outer.expression->object, span);
    VEC_EACH (argument, &outer.expression->arguments)
      is_direct |= span_equal(excerpt_strip(function_of(visit), argument->span), span);
    if (!is_direct || !must_be_named(visit, &inner, &outer)) continue;
    struct writer *writer = visit->route->writer;
    const char *wish = writer_last_word(writer, inner.expression->name);
    if (name_in(wish, "new create make copy duplicate get parse"))
      wish = writer_last_word(writer, inner.expression->type);
    struct local *local = route_add_value(visit->route, inner.expression->type, wish);
    visit_add_step(visit, STEP_VALUE, span, local);
    VEC_PUSH(&whole->replacements, (struct replacement){span, .local = local});
  }
}

struct route_step *visit_add_step(struct visit *visit, enum step_kind kind, struct token_span code,
                                  struct local *target) {
  struct route_step *whole = &visit->whole;
  if (kind == STEP_VALUE) name_inner_results(visit, code);
  struct route_step step = {
      kind,   whole->scope,    whole->statement,    code,
      target, .call = NO_CALL, .jump = whole->jump, .jump_scope = whole->jump_scope};
  size_t kept = 0;
  VEC_EACH (match, &whole->matches)
    if (kind != STEP_LOSS && step_has_token(&step, match->expression->token) &&
        (match->expression->span.to <= code.to || !span_has(code, match->expression->token)))
      VEC_PUSH(&step.matches, *match);
    else
      whole->matches.items[kept++] = *match;
  whole->matches.count = kept;
  VEC_EACH (replacement, &whole->replacements)
    VEC_PUSH(&step.replacements, *replacement);
  const struct match *own = step_own_match(&step);
  if (own && !own->is_helper) step.call = own->first;
  VEC_PUSH(&visit->route->steps, step);
  return &visit->route->steps.items[visit->route->steps.count - 1];
}

static bool is_made(const struct visit *visit, const struct call_expression *call) {
  VEC_EACH (match, &visit->whole.matches)
    if (match->expression == call) return true;
  return false;
}

/* Such as `pipe(ends)` or `(file = tmpfile())`, which the test checks as it makes them. */
static bool prepares(const struct visit *visit, const struct call_expression *call) {
  const struct source_excerpt *function = function_of(visit);
  struct token_span span = call->span;
  if (!call->is_of_system || name_asserts(lexeme_text(function->lexemes, span.from)) ||
      part_in(call->name, strlen(call->name), "*setjmp operator* *printf"))
    return false;
  VEC_EACH (match, &visit->whole.matches)
    if (span_covers(span, match->expression->span)) return false;
  if (excerpt_assigned(function, &span)) return true;
  VEC_EACH (mention, &function->mentions)
    if (span_has(span, mention->token) && mention->access == ACCESS_PASSES) return true;
  return false;
}

/* Adds a step for each outermost call that has an effect. */
static void add_calls(struct visit *visit) {
  const struct source_excerpt *function = function_of(visit);
  struct token_span head = visit->whole.statement->head;
  spans_t outermost = {0};
  VEC_EACH (call, &function->calls) {
    if (call->span.from == call->span.to || !span_covers(head, call->span) ||
        step_replacement_at(&visit->whole, call->token) ||
        !(is_made(visit, call) || prepares(visit, call)))
      continue;
    while (outermost.count && span_covers(call->span, outermost.items[outermost.count - 1]))
      outermost.count--;
    VEC_PUSH(&outermost, call->span);
  }
  VEC_EACH (span, &outermost) {
    const struct variable *variable = excerpt_assigned(function, span);
    visit_add_step(visit, STEP_VALUE, *span,
                   variable ? route_binding(visit->route, visit->whole.scope, variable)->local
                            : NULL);
  }
  VEC_FREE(&outermost);
}

/* Whether an expression is just a call that was made, or a helper's result; or has neither. */
static bool is_plain(const struct visit *visit, struct token_span value) {
  struct token_span inner = excerpt_strip(function_of(visit), value);
  bool has_calls = false;
  VEC_EACH (match, &visit->whole.matches) {
    if (span_equal(match->expression->span, inner)) return true;
    has_calls |= span_has(value, match->expression->token);
  }
  return !has_calls;
}

/* `int bad = parse(text) != 0` is an assertion too. */
static void add_assignment(struct visit *visit, struct local *target, struct token_span value,
                           bool is_number) {
  struct route_step *whole = &visit->whole;
  bool constructs = whole->first < whole->end && !is_number;
  if (is_plain(visit, value) || (!is_number && (!visit->is_cut || constructs))) {
    struct route_step *step = visit_add_step(visit, STEP_VALUE, value, target);
    step->first = whole->first, step->end = whole->end;
    return;
  }
  add_calls(visit);
  visit_add_step(visit, STEP_LOSS, (struct token_span){0}, target);
}

/* Whether it changes more than numbers and standard streams, outside the calls that were made. */
static bool changes_objects(const struct visit *visit) {
  const struct route_step *whole = &visit->whole;
  VEC_EACH (mention, &function_of(visit)->mentions) {
    bool counts = span_has(whole->statement->head, mention->token) && mention->access &&
                  mention->variable->shape != SHAPE_NUMBER &&
                  !name_in(mention->variable->name, "cout cerr clog stdout stderr");
    VEC_EACH (match, &whole->matches)
      counts &= !span_has(match->expression->span, mention->token);
    if (counts) return true;
  }
  return false;
}

static void add_simple(struct visit *visit) {
  struct route_step *whole = &visit->whole;
  const struct source_excerpt *function = function_of(visit);
  struct token_span head = whole->statement->head, value = {head.from + 2, head.to};
  const char *word = lexeme_text(function->lexemes, head.from);
  const struct variable *first = excerpt_variable_at(function, head.from);
  const struct variable *assigned = first ? excerpt_assigned(function, &value) : NULL;
  bool has_calls = whole->matches.count || whole->replacements.count;
  if (assigned) {
    add_assignment(visit, route_binding(visit->route, whole->scope, assigned)->local, value,
                   assigned->shape == SHAPE_NUMBER);
  } else if (strcmp(word, "return") == 0 && whole->scope->result && !visit->is_cut) {
    add_assignment(visit, whole->scope->result, (struct token_span){head.from + 1, head.to}, false);
  } else if (name_in(word, expectations)) {
    visit_add_step(visit, STEP_EXPECTATION, whole->statement->span, NULL);
  } else if (name_in(word, "return throw goto break continue") || (!first && name_asserts(word)) ||
             (has_calls && (visit->is_cut || !changes_objects(visit)))) {
    add_calls(visit);
    if (first && first->shape == SHAPE_NUMBER)
      visit_add_step(visit, STEP_LOSS, (struct token_span){head.from, head.from + 1}, NULL);
  } else {
    struct route_step *step = visit_add_step(visit, STEP_STATEMENT, whole->statement->span, NULL);
    step->first = whole->first, step->end = whole->end;
  }
}

void visit_add_steps(struct visit *visit) {
  struct route_step *whole = &visit->whole;
  const struct statement *statement = whole->statement;
  if (statement->kind == STATEMENT_DECLARATION) {
    struct local *local = route_binding(visit->route, whole->scope, statement->declared)->local;
    local->scope = whole->scope;
    local->declaration = statement;
    add_assignment(visit, local, statement->value, statement->declared->shape == SHAPE_NUMBER);
  } else if (statement->kind == STATEMENT_SIMPLE) {
    add_simple(visit);
  } else {
    add_calls(visit);
  }
}

/* If it had called the library or given up, we would know. */
static bool has_not_run(const struct source_excerpt *function, const struct statement *statement) {
  VEC_EACH (call, &function->calls)
    if (span_has(statement->span, call->token) && !call->is_of_system) return true;
  for (const struct statement *inner = statement + 1;
       inner < function->statements.items + statement->end; inner++) {
    const char *word = lexeme_text(function->lexemes, inner->span.from);
    if (name_in(word, "return throw goto exit _exit abort") ||
        (name_asserts(word) && !excerpt_variable_at(function, inner->span.from)))
      return true;
  }
  return false;
}

void visit_add_whole(struct visit *visit) {
  const struct statement *statement = visit->whole.statement;
  if (has_not_run(function_of(visit), statement))
    add_calls(visit);
  else
    visit_add_step(visit, STEP_STATEMENT, statement->span, NULL);
}
