#include "engine/export/recorded/source/steps.h"

struct scope *route_add_scope(struct route *route, const struct source_excerpt *function,
                              struct scope *caller) {
  struct scope scope = {function, .caller = caller};
  VEC_PUSH(&route->scopes, xmemdup(&scope, sizeof scope));
  return route->scopes.items[route->scopes.count - 1];
}

struct local *route_add_value(struct route *route, const char *type, const char *wish) {
  struct local local = {.type = type, .wish = wish};
  return writer_keep(route->writer, xmemdup(&local, sizeof local));
}

struct binding *route_binding(struct route *route, struct scope *scope,
                              const struct variable *variable) {
  bool is_global = variable->kind == VARIABLE_OF_SOURCE || variable->kind == VARIABLE_OUTER;
  uint64_t *known = table_at(is_global ? &route->globals : &scope->bindings, variable->number + 1);
  if (*known) return (struct binding *)*known;
  struct binding binding = {.local = route_add_value(route, variable->type, variable->name)};
  binding.local->variable = variable;
  *known = (uintptr_t)writer_keep(route->writer, xmemdup(&binding, sizeof binding));
  return (struct binding *)*known;
}

const struct match *step_own_match(const struct route_step *step) {
  const struct match *last =
      step->matches.count ? &step->matches.items[step->matches.count - 1] : NULL;
  return last && step->kind == STEP_VALUE &&
                 span_equal(last->expression->span,
                            excerpt_strip(step->scope->function, step->code))
             ? last
             : NULL;
}

const struct replacement *step_replacement_at(const struct route_step *step, uint32_t token) {
  const struct replacement *widest = NULL;
  VEC_EACH (replacement, &step->replacements)
    if (span_has(replacement->span, token) &&
        (!widest || span_covers(replacement->span, widest->span)))
      widest = replacement;
  return widest;
}

bool step_has_token(const struct route_step *step, uint32_t token) {
  const struct statement *own = step->statement;
  bool declares = step->target && step->target->declaration == own && own->declared &&
                  (span_has(own->base, token) || span_has(own->declarator, token));
  return (declares || span_has(step->code, token)) && !step_replacement_at(step, token);
}

void route_free(struct route *route) {
  VEC_EACH (step, &route->steps) {
    VEC_FREE(&step->matches);
    VEC_FREE(&step->replacements);
  }
  VEC_EACH (scope, &route->scopes) {
    table_free(&(*scope)->bindings);
    free(*scope);
  }
  VEC_FREE(&route->steps);
  VEC_FREE(&route->scopes);
  table_free(&route->globals);
}
