#include "engine/triage/calls/formats.h"

#include "engine/api/names.h"
#include "engine/triage/source_text.h"

#include <string.h>

static const char format_words[] = "format fmt template pattern spec printf scanf";

static struct source_call call_at(const struct symbol *place, uint32_t line, const char *name) {
  char *text = source_from_line(place->file, line);
  struct source_call call = source_find_call(text, name);
  free(text);
  return call;
}

/* The same test as that of the compilers' -Wformat-security. The call is the innermost of a
 * variadic function, which may be the library's own wrapper around vprintf. */
static bool format_comes_last(const frames_t *stack) {
  static const struct {
    const char *name;
    size_t fixed_count;
  } functions[] = {{"printf", 1},   {"sprintf", 2},  {"fprintf", 2}, {"dprintf", 2},
                   {"asprintf", 2}, {"snprintf", 3}, {"sscanf", 2},  {"fscanf", 2}};
  size_t owner = stack_owner(stack);
  const struct symbol *place = stack->items[owner].symbol;
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    size_t count = call_at(place, place->line, functions[i].name).argument_count;
    if (count) return count == functions[i].fixed_count;
  }
  for (size_t i = owner; i + 1 < stack->count && stack->items[i + 1].role == ROLE_LIBRARY; i++) {
    const struct symbol *callee = stack->items[i].symbol, *caller = stack->items[i + 1].symbol;
    char *scoped = xmemdup(callee->function, strcspn(callee->function, "("));
    const char *name = strrchr(scoped, ':') ? strrchr(scoped, ':') + 1 : scoped;
    struct source_call declared = call_at(callee, callee->function_line, name);
    size_t count = declared.is_variadic ? call_at(caller, caller->line, name).argument_count : 0;
    free(scoped);
    if (declared.is_variadic) return count == declared.argument_count;
  }
  return false;
}

static bool is_in_formatting(const frames_t *stack) {
  for (size_t i = 0, owner = stack_owner(stack); i < owner; i++) {
    const char *function = stack->items[i].symbol->function;
    if (strstr(function, "printf") || strstr(function, "scanf")) return true;
  }
  return false;
}

static bool needs_percent_sign(struct trial *trial, struct argument_place place) {
  const struct bytes *data = &trial_argument(trial, place)->data;
  if (trial_slot(trial, place)->slot.kind == SLOT_NUMBER ||
      !memchr(bytes_text(data), '%', data->size))
    return false;
  struct bytes plain = bytes_copy(data->data, data->size);
  for (size_t at = 0; at < plain.size; at++)
    if (plain.data[at] == '%') plain.data[at] = 'a';
  sequence_t variation = trial_vary(trial, place, plain);
  bool stays = trial_shows(trial, &variation);
  sequence_free(&variation);
  return !stays;
}

bool formats_explain_fault(struct trial *trial) {
  frames_t stack = stack_resolve(trial->options, &trial->report->stack);
  bool formats = is_in_formatting(&stack), is_bare = formats && format_comes_last(&stack);
  VEC_FREE(&stack);
  if (!formats) return false;
  TRIAL_EACH_ARGUMENT (place, trial) {
    bool is_named = name_has(trial_slot(trial, place)->name, format_words) ||
                    name_ends_in(trial->sequence.items[place.step].function->name, format_words);
    if ((is_named || !is_bare) && needs_percent_sign(trial, place)) return true;
  }
  return !trial_shows(trial, &trial->sequence);
}
