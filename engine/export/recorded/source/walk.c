#include "engine/export/recorded/source/walk.h"

#include "engine/export/recorded/source/relation.h"
#include "engine/export/recorded/source/visits.h"
#include "support/files.h"

#include <string.h>

struct walk {
  struct route *route;
  const struct recording *recording;
  size_t end; /* of the recorded calls that are followed */
  const char *input_file;
  struct token_span jump; /* the last setjmp */
  struct scope *jump_scope;
  bool has_claim, is_lost;
};

/* The walk through one scope. */
struct walker {
  struct walk *walk;
  struct scope *scope;
  size_t depth;    /* of its frame */
  size_t position; /* the index of the last statement that has been dealt with */
};

static const struct test_frame *frame_of(const struct walk *walk, size_t call, size_t depth) {
  const struct call *recorded = recording_call(walk->recording, call);
  return depth < recorded->frames.count ? &recorded->frames.items[depth] : NULL;
}

static const struct statement *statement_at(const struct walker *walker, size_t index) {
  return &walker->scope->function->statements.items[index];
}

static struct visit begin_visit(const struct walker *walker, const struct statement *statement) {
  struct walk *walk = walker->walk;
  const lexemes_t *lexemes = walker->scope->function->lexemes;
  for (uint32_t at = statement->head.from; at < statement->head.to; at++) {
    if (!lexeme_is_among(lexemes, at, "setjmp _setjmp sigsetjmp")) continue;
    walk->jump = (struct token_span){at, lexeme_skip(lexemes, at + 1)};
    walk->jump_scope = walker->scope;
  }
  return (struct visit){walk->route, .whole = {.scope = walker->scope,
                                               .statement = statement,
                                               .jump = walk->jump,
                                               .jump_scope = walk->jump_scope}};
}

static void end_visit(struct visit *visit) {
  VEC_FREE(&visit->whole.matches);
  VEC_FREE(&visit->whole.replacements);
}

/* ---- Statements that make no recorded call ---- */

static void forget_head(const struct walker *walker, size_t index) {
  struct visit visit = begin_visit(walker, statement_at(walker, index));
  visit_add_step(&visit, STEP_LOSS, statement_at(walker, index)->head, NULL);
}

/* Adds the statements after the present one and before `end` that lie on the way to `goal`. */
static void pass_statements(struct walker *walker, size_t end, size_t goal) {
  for (size_t i = walker->position + 1; i < end;) {
    const struct statement *statement = statement_at(walker, i);
    struct visit visit = begin_visit(walker, statement);
    bool is_entered = goal > i && goal < statement->end;
    if (!is_entered && statement_at(walker, statement->parent)->kind == STATEMENT_BRANCH) {
      i = statement->end;
    } else if (is_entered || statement->kind <= STATEMENT_BLOCK) {
      if (statement->kind == STATEMENT_LOOP)
        forget_head(walker, i);
      else if (statement->kind != STATEMENT_BLOCK)
        visit_add_steps(&visit);
      i++;
    } else {
      visit_add_whole(&visit);
      i = statement->end;
    }
    end_visit(&visit);
  }
}

static void go_to(struct walker *walker, const struct statement *statement) {
  size_t goal = statement - walker->scope->function->statements.items, loop = goal;
  if (goal <= walker->position) {
    while (loop && (statement_at(walker, loop)->kind != STATEMENT_LOOP ||
                    statement_at(walker, loop)->end <= walker->position))
      loop = statement_at(walker, loop)->parent;
    /* With no loop, a goto or a longjmp has led here. */
    if (loop) pass_statements(walker, statement_at(walker, loop)->end, 0);
    if (loop && loop != goal) forget_head(walker, loop);
    walker->position = loop ? loop : goal;
  } else if (statement->kind == STATEMENT_LOOP) {
    pass_statements(walker, goal, goal);
    forget_head(walker, goal);
    walker->position = goal;
  }
  pass_statements(walker, goal, goal);
  walker->position = goal;
}

/* ---- Helpers ---- */

static void walk_scope(struct walker *walker, size_t first, size_t end);

static bool is_assigned(const struct source_excerpt *function, const struct variable *variable) {
  VEC_EACH (mention, &function->mentions)
    if (mention->variable == variable &&
        (mention->access == ACCESS_SETS ||
         lexeme_is_among(function->lexemes, mention->token - 1, "++ --") ||
         (mention->access == ACCESS_CHANGES &&
          !lexeme_is_among(function->lexemes, mention->token + 1, "-> . [") &&
          !source_lexeme_is(function->lexemes, mention->token - 1, "*"))))
      return true;
  return false;
}

static void bind_parameter(struct visit *visit, struct scope *inner,
                           const struct variable *parameter, struct token_span value) {
  struct binding *binding = route_binding(visit->route, inner, parameter);
  struct scope *outer = visit->whole.scope;
  bool is_address = false;
  const struct variable *given = excerpt_sole_variable(outer->function, value, &is_address);
  struct binding source = given ? *route_binding(visit->route, outer, given) : (struct binding){0};
  bool is_same = given && !is_assigned(inner->function, parameter) &&
                 !(is_address && source.is_address) &&
                 (strcmp(given->target, parameter->target) == 0 || strchr(parameter->type, '&'));
  if (is_same)
    *binding = (struct binding){source.local, is_address || source.is_address};
  else
    visit_add_step(visit, value.from < value.to ? STEP_VALUE : STEP_LOSS, value, binding->local);
}

static void follow_helper(struct walker *walker, struct visit *visit,
                          const struct source_excerpt *helper, struct match match) {
  struct route *route = visit->route;
  const struct call_expression *call = match.expression;
  struct walker inner = {walker->walk, route_add_scope(route, helper, walker->scope),
                         .depth = walker->depth + 1};
  for (size_t i = 0; i < helper->parameters.count; i++)
    bind_parameter(visit, inner.scope, helper->parameters.items[i],
                   i < call->arguments.count ? call->arguments.items[i].span
                                             : (struct token_span){0});
  inner.scope->result =
      route_add_value(route, helper->result_type, writer_last_word(route->writer, helper->name));
  visit_add_step(visit, STEP_LOSS, (struct token_span){0}, inner.scope->result);
  walk_scope(&inner, match.first, match.end);
  VEC_PUSH(&visit->whole.replacements,
           (struct replacement){call->span, .local = inner.scope->result});
}

/* One that only builds or frees something is reused. */
static bool must_follow(const struct walker *walker, const struct source_excerpt *helper,
                        struct match match) {
  const struct walk *walk = walker->walk;
  const struct input *input = recording_input(walk->recording);
  size_t input_call = walk->recording->program->input_call;
  if (match.end > walk->route->writer->selection->subject || name_asserts(helper->name))
    return true;
  if (input_call < match.first || input_call >= match.end || input->kind->is_argument) return false;
  for (const struct scope *scope = walker->scope; scope; scope = scope->caller)
    if (excerpt_has_line(scope->function, walk->input_file, input->line)) return false;
  return input->kind->in_source || input->kind->is_stream;
}

/* ---- Statements that make calls ---- */

static bool is_matched(const struct visit *visit, const struct call_expression *expression) {
  VEC_EACH (match, &visit->whole.matches)
    if (match->expression == expression) return true;
  return step_replacement_at(&visit->whole, expression->token) &&
         span_covers(step_replacement_at(&visit->whole, expression->token)->span, expression->span);
}

/* `name` is null for a function of the library's. */
static const struct call_expression *find_expression(const struct visit *visit,
                                                     const struct call *call, const char *name) {
  const struct source_excerpt *function = visit->whole.scope->function;
  const struct statement *statement = visit->whole.statement;
  VEC_EACH (expression, &function->calls) {
    if (!span_has(statement->head, expression->token) ||
        expression->span.from == expression->span.to || is_matched(visit, expression))
      continue;
    bool is_own = name ? strcmp(expression->name, name) == 0
                       : expression_calls(expression, call->function) ||
                             (call->function && call->pointer && expression->is_indirect);
    /* One that an assertion's own text makes has that assertion's span. */
    const char *word = lexeme_text(function->lexemes, expression->token);
    if (is_own &&
        (strcmp(word, expression->name) == 0 || !name_asserts(word) ||
         expression->object.from < expression->object.to) &&
        !(statement->declared && span_has(statement->declarator, expression->span.from) &&
          excerpt_variable_at(function, expression->token) == statement->declared))
      return expression;
  }
  return NULL;
}

static size_t end_of_frame(const struct walk *walk, size_t call, size_t depth) {
  uint32_t serial = frame_of(walk, call, depth)->serial;
  while (call < walk->end && frame_of(walk, call, depth) &&
         frame_of(walk, call, depth)->serial == serial)
    call++;
  return call;
}

/* Returns the index after the calls that it has dealt with. */
static size_t add_call(struct walker *walker, struct visit *visit, size_t index) {
  struct walk *walk = walker->walk;
  const struct call *call = recording_call(walk->recording, index);
  const struct test_frame *inner = frame_of(walk, index, walker->depth + 1);
  const struct source_excerpt *helper =
      inner ? place_of_frame(walk->recording, inner).function : NULL;
  struct match match = {
      NULL, index, inner ? end_of_frame(walk, index, walker->depth + 1) : index + 1, inner != NULL};
  if (!inner || helper)
    match.expression = find_expression(visit, call, helper ? helper->name : NULL);
  if (!match.expression) {
    if (visit->whole.first == visit->whole.end) visit->whole.first = index;
    visit->whole.end = match.end;
  } else if (helper && must_follow(walker, helper, match)) {
    walk->is_lost |= match.expression->object.from < match.expression->object.to;
    follow_helper(walker, visit, helper, match);
  } else {
    VEC_PUSH(&visit->whole.matches, match);
  }
  return match.end;
}

static bool has_relation(const struct walker *walker, const struct statement *statement) {
  const struct recording *recording = walker->walk->recording;
  const struct source_excerpt *function = walker->scope->function;
  const struct source_lexeme *lexemes = function->lexemes->items;
  return recording->relation_file && !walker->walk->has_claim &&
         strcmp(function->file, recording->relation_file) == 0 &&
         lexemes[statement->head.from].line <= recording->relation_line &&
         lexemes[statement->head.to - 1].line >= recording->relation_line &&
         relation_of(function, statement).form;
}

static void add_claim(struct walker *walker, struct visit *visit) {
  struct route_step *step = visit_add_step(
      visit, STEP_CLAIM, relation_of(walker->scope->function, visit->whole.statement).span, NULL);
  step->first = visit->whole.first, step->end = visit->whole.end;
  walker->walk->has_claim = true;
}

/* A loop's next turn starts when a place comes again. Returns the index of the next call. */
static size_t visit_statement(struct walker *walker, const struct statement *statement,
                              size_t index, size_t end) {
  struct walk *walk = walker->walk;
  size_t first = index, subject = walk->route->writer->selection->subject;
  struct table places = {0};
  go_to(walker, statement);
  struct visit visit = begin_visit(walker, statement);
  while (index < end) {
    const struct test_frame *frame = frame_of(walk, index, walker->depth);
    if (call_is_destructor(recording_call(walk->recording, index)))
      index++;
    else if (place_of_frame(walk->recording, frame).statement == statement &&
             table_add(&places, frame->address))
      index = add_call(walker, &visit, index);
    else
      break;
  }
  visit.is_cut = index == walk->end || (subject >= first && subject < index);
  if (index == walk->end && has_relation(walker, statement))
    add_claim(walker, &visit);
  else
    visit_add_steps(&visit);
  end_visit(&visit);
  table_free(&places);
  return index;
}

/* The statements after the last call lead to the relation, or to a helper's result. */
static void finish_scope(struct walker *walker, bool is_last) {
  const struct source_excerpt *function = walker->scope->function;
  if (!is_last) pass_statements(walker, function->statements.count, 0);
  for (size_t i = walker->position + 1; is_last && i < function->statements.count; i++) {
    if (!has_relation(walker, statement_at(walker, i))) continue;
    go_to(walker, statement_at(walker, i));
    struct visit visit = begin_visit(walker, statement_at(walker, i));
    add_claim(walker, &visit);
  }
}

static void walk_scope(struct walker *walker, size_t first, size_t end) {
  struct walk *walk = walker->walk;
  for (size_t index = first; index < end;) {
    struct place place = place_of_frame(walk->recording, frame_of(walk, index, walker->depth));
    if (place.function != walker->scope->function ||
        call_is_destructor(recording_call(walk->recording, index)))
      index++;
    else
      index = visit_statement(walker, place.statement, index, end);
  }
  finish_scope(walker, end == walk->end && (!walk->recording->relation_file || walk->has_claim ||
                                            excerpt_has_line(walker->scope->function,
                                                             walk->recording->relation_file,
                                                             walk->recording->relation_line)));
}

/* The outermost function from which plain calls lead to the checked one. */
static size_t depth_of_test(const struct recording *recording, const struct call *call) {
  size_t depth = call->frames.count - 1;
  for (; depth; depth--) {
    struct place inner = place_of_frame(recording, &call->frames.items[depth]);
    struct place outer = place_of_frame(recording, &call->frames.items[depth - 1]);
    if (!inner.function || !outer.function || !place_find_call(outer, inner.function->name)) break;
  }
  return depth;
}

bool route_find(struct route *route) {
  const struct recording *recording = route->writer->recording;
  const struct selection *selection = route->writer->selection;
  const struct call *subject = recording_call(recording, selection->subject);
  if (!subject->frames.count) return false;
  struct walk walk = {
      route, recording, selection->last + 1,
      .input_file = writer_keep(route->writer,
                                path_absolute(recording->root, recording_input(recording)->file))};
  struct walker walker = {&walk, .depth = depth_of_test(recording, subject)};
  const struct test_frame *frame = &subject->frames.items[walker.depth];
  const struct source_excerpt *function = place_of_frame(recording, frame).function;
  if (!function) return false;
  walker.scope = route_add_scope(route, function, NULL);
  for (route->first_call = selection->subject; route->first_call; route->first_call--) {
    const struct test_frame *earlier = frame_of(&walk, route->first_call - 1, walker.depth);
    if (!earlier || earlier->serial != frame->serial) break;
  }
  walk.end = end_of_frame(&walk, selection->subject, walker.depth);
  walk_scope(&walker, route->first_call, walk.end);
  return !walk.is_lost && walk.has_claim == recording->request->breaks_property;
}
