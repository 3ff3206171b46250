#include "engine/export/recorded/source/slice.h"

#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/source/habits.h"
#include "engine/export/recorded/streams.h"
#include "support/files.h"

#include <string.h>
#include <sys/param.h>

#define EACH_MENTION(mention, step)                                                                \
  VEC_EACH (mention, &(step)->scope->function->mentions)                                           \
    for (bool is_own = step_has_token(step, (mention)->token); is_own; is_own = false)

static struct local *local_of(struct route *route, const struct route_step *step,
                              const struct mention *mention) {
  return route_binding(route, step->scope, mention->variable)->local;
}

static bool declares_target(const struct route_step *step, const struct mention *mention) {
  return step->target && step->target->variable == mention->variable &&
         !span_has(step->code, mention->token);
}

/* ---- Forwards: what has to come from the recording ---- */

static bool needs_unknown(struct route *route, const struct route_step *step,
                          struct token_span span) {
  EACH_MENTION (mention, step) {
    /* A loop that is taken whole sets its own counter. */
    bool is_set_here = false;
    if (!span_has(span, mention->token) || declares_target(step, mention) ||
        !local_of(route, step, mention)->is_unknown)
      continue;
    for (const struct mention *earlier = step->scope->function->mentions.items; earlier <= mention;
         earlier++)
      is_set_here |= earlier->variable == mention->variable && earlier->access == ACCESS_SETS &&
                     span_has(step->code, earlier->token);
    if (!is_set_here) return true;
  }
  VEC_EACH (replacement, &step->replacements)
    if (replacement->local && replacement->local->is_unknown &&
        span_covers(span, replacement->span) &&
        step_replacement_at(step, replacement->span.from) == replacement)
      return true;
  return false;
}

/* A draft should not have a whole table for the sake of one cell. */
static bool reads_table(const struct route_step *step, struct token_span span,
                        const struct value *value) {
  const struct source_excerpt *function = step->scope->function;
  span = excerpt_strip(function, span);
  const struct variable *variable = excerpt_variable_at(function, span.from);
  bool is_text = value->kind == VALUE_BYTES && value->type->target && value->type->target->is_const;
  return variable && variable->shape == SHAPE_ARRAY &&
         source_lexeme_is(function->lexemes, span.from + 1, "[") &&
         (is_text || value->kind == VALUE_NUMBER || value->kind == VALUE_ENUMERATOR);
}

/* Whether the draft will have the literal that the input takes the place of. */
static bool has_literal(const struct route *route, const struct route_step *step,
                        struct token_span span) {
  const struct recording *recording = route->writer->recording;
  const struct input *input = recording_input(recording);
  if (!input->kind->in_source) return false;
  char *file = path_absolute(recording->root, input->file);
  bool has = false;
  VEC_EACH (scope, &route->scopes)
    has |= excerpt_has_line((*scope)->function, file, input->line);
  EACH_MENTION (mention, step) {
    const struct source_excerpt *definition =
        span_has(span, mention->token) ? syntax_definition(recording->syntax, mention->variable)
                                       : NULL;
    has |= definition && excerpt_has_line(definition, file, input->line);
  }
  free(file);
  return has;
}

static bool is_input_text(const struct writer *writer, const struct value *value) {
  return value->kind == VALUE_BYTES && value->type->kind == TYPE_POINTER &&
         value->type->target->is_const && value->words[0] == value->object->address &&
         bytes_are_input(writer, value->object->bytes, value->object->size);
}

static bool is_from_outside(const struct route *route, const struct route_step *step, size_t call,
                            const struct value *value, struct token_span span) {
  struct writer *writer = route->writer;
  const struct input_kind *kind = recording_input(writer->recording)->kind;
  if (!writer->selection->calls[call].use || !value->type || !value->words[0]) return false;
  if (type_is_stdio_file(value->type)) return value->name || kind->is_stream;
  memory_seek(writer->memory, recording_call(writer->recording, call)->before);
  const char *text =
      value->kind == VALUE_BYTES ? text_in_memory(writer->memory, value->words[0]) : NULL;
  if (text && stream_is_input_path(writer, text)) return true;
  if (call >= writer->recording->program->input_call && is_input_text(writer, value))
    return !has_literal(route, step, span);
  /* A text on the heap has most likely been read from a file, which the draft will not have. */
  bool is_address = false;
  const struct variable *variable = excerpt_sole_variable(step->scope->function, span, &is_address);
  return text && variable && variable->shape == SHAPE_POINTER && !kind->in_source &&
         value->type->kind == TYPE_POINTER && value->type->target->is_const &&
         value->object->storage == STORAGE_HEAP && strlen(text) + 1 == value->object->size;
}

static void replace_arguments(struct route *route, struct route_step *step,
                              const struct match *match) {
  const struct call_expression *expression = match->expression;
  const struct call *call = recording_call(route->writer->recording, match->first);
  if (match->is_helper || !call->function || call->is_incomplete) return;
  size_t skipped = call->function->kind == FUNCTION_METHOD;
  if (skipped && needs_unknown(route, step, expression->object) &&
      source_lexeme_is(step->scope->function->lexemes, expression->object.to, "->"))
    VEC_PUSH(&step->replacements, (struct replacement){expression->object, .call = match->first});
  bool follows_text = false;
  for (size_t i = 0; i < expression->arguments.count && i + skipped < call->arguments.count; i++) {
    const struct written_argument *argument = &expression->arguments.items[i];
    const struct value *value = &call->arguments.items[i + skipped];
    bool is_number = value->kind == VALUE_NUMBER || value->kind == VALUE_ENUMERATOR;
    bool is_replaced = argument->is_constant && is_number
                           ? !argument_has_value(argument, *value)
                           : (follows_text && value->kind == VALUE_NUMBER) ||
                                 needs_unknown(route, step, argument->span) ||
                                 reads_table(step, argument->span, value) ||
                                 is_from_outside(route, step, match->first, value, argument->span);
    follows_text = is_replaced && value->kind == VALUE_BYTES;
    if (is_replaced)
      VEC_PUSH(&step->replacements,
               (struct replacement){argument->span, NULL, match->first, .argument = i + skipped});
  }
}

static void find_unknown(struct route *route, struct route_step *step) {
  VEC_EACH (match, &step->matches)
    replace_arguments(route, step, match);
  step->is_broken = step->kind == STEP_LOSS || needs_unknown(route, step, step->statement->span);
  EACH_MENTION (mention, step) {
    struct local *local = local_of(route, step, mention);
    if (mention->access == ACCESS_SETS)
      local->is_unknown = step->is_broken;
    else if (mention->access == ACCESS_CHANGES ||
             (mention->access == ACCESS_PASSES && !step->matches.count && step->kind != STEP_LOSS &&
              mention->variable->kind == VARIABLE_LOCAL))
      local->is_unknown |= step->is_broken;
  }
  if (step->target) step->target->is_unknown = step->is_broken;
}

/* ---- Backwards: what is needed ---- */

bool step_has_call(const struct route_step *step, size_t call) {
  VEC_EACH (match, &step->matches)
    if (call >= match->first && call < match->end) return true;
  return call >= step->first && call < step->end;
}

static enum call_use use_of_calls(const struct selection *selection, size_t first, size_t end) {
  enum call_use use = CALL_UNUSED;
  for (size_t i = first; i < end; i++)
    if (!selection->calls[i].only_finds) use = MAX(use, selection->calls[i].use);
  return use;
}

/* The call of the library that gets the variable itself or its address, or null. */
static const struct match *receiver_of(const struct route_step *step,
                                       const struct mention *mention) {
  bool is_address = false;
  VEC_EACH (match, &step->matches) {
    const struct call_expression *call = match->expression;
    if (match->is_helper) continue;
    if (span_has(call->object, mention->token)) return match;
    VEC_EACH (argument, &call->arguments)
      if (span_has(argument->span, mention->token) &&
          excerpt_sole_variable(step->scope->function, argument->span, &is_address) &&
          (is_address || mention->variable->shape != SHAPE_NUMBER))
        return match;
  }
  return NULL;
}

static bool is_in_match(const struct route_step *step, const struct mention *mention) {
  VEC_EACH (match, &step->matches)
    if (!match->is_helper && span_has(match->expression->span, mention->token)) return true;
  return false;
}

static bool is_passed_pointer(const struct route_step *step, const struct mention *mention) {
  return mention->variable->shape == SHAPE_POINTER &&
         !source_lexeme_is(step->scope->function->lexemes, mention->token - 1, "&");
}

static bool calls_helper(const struct route_step *step) {
  VEC_EACH (call, &step->scope->function->calls)
    if (span_has(step->code, call->token) && !call->is_of_system) return true;
  return false;
}

/* What the library does to objects is for the selection to judge. Here it counts only if the test
 * goes on to read a variable that the library has filled. */
static enum call_use use_as_writer(struct route *route, const struct route_step *step,
                                   const struct mention *mention) {
  const struct recording *recording = route->writer->recording;
  struct local *local = local_of(route, step, mention);
  if (mention->access != ACCESS_PASSES) return mention->access ? local->live : CALL_UNUSED;
  if (!is_in_match(step, mention))
    return habits_released_by(step->scope->function, step->statement) ? CALL_UNUSED
           : calls_helper(step) ? MIN(local->live, CALL_OPTIONAL)
                                : local->live;
  const struct match *match = receiver_of(step, mention);
  if (!match || is_passed_pointer(step, mention)) return CALL_UNUSED;
  bool writes = call_changes_memory(recording, match->first);
  enum call_use use =
      writes || mention->variable->shape <= SHAPE_POINTER ? local->read : CALL_UNUSED;
  if (use) local->read = CALL_UNUSED;
  return use;
}

static void require(struct local *local, enum call_use use, bool is_read) {
  local->live = MAX(local->live, use);
  if (is_read) local->read = MAX(local->read, use);
  local->uses++;
}

static void require_variables(struct route *route, const struct route_step *step) {
  if (step->target) step->target->live = step->target->read = CALL_UNUSED;
  EACH_MENTION (mention, step)
    if (!declares_target(step, mention))
      require(local_of(route, step, mention), step->use,
              !receiver_of(step, mention) || is_passed_pointer(step, mention));
  VEC_EACH (replacement, &step->replacements)
    if (replacement->local && span_covers(step->code, replacement->span) &&
        step_replacement_at(step, replacement->span.from) == replacement)
      require(replacement->local, step->use, true);
  if (!step->jump_scope || step->call == NO_CALL ||
      route->writer->recording->results[step->call].end != CALL_UNWOUND)
    return;
  VEC_EACH (mention, &step->jump_scope->function->mentions)
    if (span_has(step->jump, mention->token))
      require(route_binding(route, step->jump_scope, mention->variable)->local, step->use, false);
}

const struct statement *step_undoing(const struct route *route, const struct route_step *step) {
  const struct source_excerpt *function = step->scope->function;
  if (step->call == NO_CALL || !route->writer->selection->calls[step->call].sets_state) return NULL;
  const char *name = step_own_match(step)->expression->name;
  const struct statement *end = function->statements.items + function->statements.count;
  for (const struct statement *later = step->statement + 1; later < end; later++) {
    if (later->kind != STATEMENT_SIMPLE ||
        !source_lexeme_is(function->lexemes, later->span.from, name))
      continue;
    VEC_EACH (mention, &function->mentions)
      if (span_has(later->span, mention->token)) return NULL;
    return later;
  }
  return NULL;
}

static enum call_use use_of_step(struct route *route, const struct route_step *step,
                                 bool is_expected) {
  const struct selection *selection = route->writer->selection;
  if (step->kind == STEP_LOSS) return CALL_UNUSED;
  if (step->kind == STEP_CLAIM || step->kind == STEP_EXPECTATION ||
      (is_expected && step->matches.count) || step_undoing(route, step))
    return CALL_NEEDED;
  enum call_use use = use_of_calls(selection, step->first, step->end);
  VEC_EACH (match, &step->matches)
    use = MAX(use, use_of_calls(selection, match->first, match->end));
  if (step->target) use = MAX(use, step->target->live);
  EACH_MENTION (mention, step) {
    enum call_use as_writer = use_as_writer(route, step, mention);
    use = MAX(use, as_writer);
  }
  return use;
}

bool route_slice(struct route *route) {
  struct scope *test = route->scopes.items[0];
  VEC_EACH (parameter, &test->function->parameters) {
    struct local *local = route_binding(route, test, *parameter)->local;
    local->is_unknown = strcmp((*parameter)->type, "void **") != 0;
    if (!local->is_unknown) local->name = "state"; /* cmocka's */
  }
  /* A mock may expect any call that follows. */
  const struct route_step *expectation = NULL;
  VEC_EACH (step, &route->steps) {
    find_unknown(route, step);
    if (!expectation && step->kind == STEP_EXPECTATION) expectation = step;
  }
  for (size_t i = route->steps.count; i-- > 0;) {
    struct route_step *step = &route->steps.items[i];
    step->use = use_of_step(route, step, expectation && step > expectation);
    if (step->is_broken && step->use == CALL_NEEDED) return false;
    if (step->is_broken) step->use = CALL_UNUSED;
    step->is_target_used = step->target && step->target->live;
    if (step->use) require_variables(route, step);
  }
  return true;
}
