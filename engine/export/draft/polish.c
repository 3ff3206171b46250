#include "engine/export/draft/polish.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "engine/export/draft/allocator.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/flags.h"
#include "support/text.h"

#include <string.h>

static void name_flags(struct draft *draft, struct draft_line *line, const struct api *api,
                       const struct api_function *function) {
  strings_t parameters = {0};
  api_add_parameter_names(function, &parameters);
  code_spans_t arguments = call_arguments(call_in(line->code, function->name));
  char *code = NULL;
  for (size_t i = 0; !code && i < arguments.count && i < parameters.count; i++) {
    const char *start = arguments.items[i].start;
    char *end = NULL;
    uint64_t bits = strtoull(start, &end, 0);
    if (!name_says_flags(parameters.items[i]) || end != start + arguments.items[i].length ||
        !bits || bits > INT32_MAX)
      continue;
    char *flags = flags_text(api, function, bits, draft);
    if (flags) code = xformat("%.*s%s%s", (int)(start - line->code), line->code, flags, end);
    free(flags);
  }
  if (code) free(line->code), line->code = code;
  VEC_FREE(&arguments);
  strings_free(&parameters);
}

static void restore_allocator(struct draft *draft, const struct api_function *function) {
  char *code = allocator_restoring(function);
  bool is_restored = !code;
  VEC_EACH (line, &draft->lines)
    is_restored |= code && line->code && strcmp(line->code, code) == 0;
  if (!is_restored) {
    draft_begin_group(draft, GROUP_RELEASE);
    draft_add(draft, LINE_CODE, "%s", code);
    draft_begin_group(draft, GROUP_NONE);
  }
  free(code);
}

static const struct api_slot *slot_named(const struct api_function *function, const char *name) {
  VEC_EACH (slot, &function->slots)
    if (strcmp(slot->name, name) == 0) return slot;
  return NULL;
}

/* Of the arguments, the one that is a null although a later one gives it a negative length. */
static const struct code_span *null_block_in(const struct api_function *function,
                                             const code_spans_t *arguments,
                                             const strings_t *parameters) {
  for (size_t i = 1; i < arguments->count && i < parameters->count; i++) {
    const struct api_slot *length = slot_named(function, parameters->items[i]);
    if (length && length->slot.kind == SLOT_LENGTH && *arguments->items[i].start == '-' &&
        slot_named(function, parameters->items[i - 1]) == &function->slots.items[length->slot.of] &&
        token_is(token_at(arguments->items[i - 1].start), "NULL"))
      return &arguments->items[i - 1];
  }
  return NULL;
}

void draft_isolate_length(struct draft *draft, const struct api_function *function) {
  struct draft_line *line = &draft->lines.items[draft->subject_line];
  struct code_token call = call_in(line->code, function->name);
  code_spans_t arguments = call.kind ? call_arguments(call) : (code_spans_t){0};
  strings_t parameters = {0};
  api_add_parameter_names(function, &parameters);
  const struct code_span *null = null_block_in(function, &arguments, &parameters);
  const struct api_slot *block =
      null ? slot_named(function, parameters.items[null - arguments.items]) : NULL;
  const char *star = block ? strrchr(block->type, '*') : NULL;
  if (star && !strstr(block->type, "void")) {
    char *name = draft_new_name(draft, block->name);
    char *element = xmemdup(block->type, star - block->type - (star[-1] == ' '));
    struct bytes declarator = {0};
    append_declaration(&declarator, element, name);
    bytes_printf(&declarator, "[1]");
    char *code = xformat("%.*s%s%s", (int)(null->start - line->code), line->code, name,
                         null->start + null->length);
    free(line->code);
    line->code = code;
    draft_declare(draft, bytes_text(&declarator), name, "{0}");
    draft_move_last(draft, draft->subject_line);
    bytes_free(&declarator);
    free(element), free(name);
  }
  strings_free(&parameters);
  VEC_FREE(&arguments);
}

void draft_polish(struct draft *draft, const struct api *api) {
  VEC_EACH (function, &api->functions) {
    if (function->uncallable) continue;
    const char *name = name_without_scopes(function->name);
    bool is_needed = false;
    VEC_EACH (line, &draft->lines) {
      if (!line->code || !strstr(line->code, name) || !call_in(line->code, name).kind) continue;
      is_needed |= line->use == GROUP_NONE || line->use == GROUP_SETUP;
      name_flags(draft, line, api, function);
    }
    if (!is_needed || !allocator_is_set_by(function)) continue;
    restore_allocator(draft, function);
    if (!draft->allocator_setter && draft->subject && strcmp(draft->subject, function->name) != 0)
      draft->allocator_setter = xstrdup(name);
  }
}
