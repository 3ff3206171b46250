#include "engine/export/draft/allocator.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/helpers.h"
#include "support/text.h"

#include <string.h>

#define COUNTED "counted_"

/* The C library's functions, and how a stub ends that takes just the same parameters. */
static const struct {
  const char *name, *stub;
} usual[] = {
    {"malloc", "a0) { return malloc(a0); }"},
    {"calloc", "a1) { return calloc(a0, a1); }"},
    {"realloc", "a1) { return realloc((void *)a0, a1); }"},
    {"free", "a0) { free((void *)a0); }"},
};

bool allocator_is_set_by(const struct api_function *function) {
  return name_has(function->name, "set init install register") &&
         name_has(function->name, "hooks alloc allocs allocator allocators mem memory");
}

/* The C library's functions, as the parameters' names ask for them; or a null for a struct of them.
 */
char *allocator_restoring(const struct api_function *setter) {
  strings_t parameters = {0};
  struct bytes list = {0};
  size_t known = 0;
  api_add_parameter_names(setter, &parameters);
  VEC_EACH (parameter, &parameters)
    for (size_t i = 0; i < COUNT_OF(usual); i++)
      if (name_has(*parameter, usual[i].name))
        bytes_printf(&list, "%s%s", known++ ? ", " : "", usual[i].name);
  const char *arguments = known && known == parameters.count ? bytes_text(&list)
                          : !known && parameters.count == 1  ? "NULL"
                                                             : NULL;
  char *code = arguments ? xformat("%s(%s);", setter->name, arguments) : NULL;
  bytes_free(&list);
  strings_free(&parameters);
  return code;
}

static const char *usual_like(const struct api *api, const struct api_slot *callback) {
  for (size_t i = 0; i < COUNT_OF(usual); i++)
    if (strstr(api->stubs.items[callback->slot.of].definition, usual[i].stub)) return usual[i].name;
  return NULL;
}

struct installer {
  const struct api *api;
  const struct api_function *setter;
  struct bytes statements;
  strings_t texts; /* owns those of the values */
  bool is_stuck;   /* it takes something other than usual functions, or one struct of them */
};

static const char *write_value(void *context, int index) {
  struct installer *installer = context;
  const struct call_value *value = &installer->setter->text->values.items[index];
  const char *name = value->kind == VALUE_STUB
                         ? usual_like(installer->api, &installer->setter->slots.items[value->slot])
                         : NULL;
  struct bytes text = bytes_copy("", 0);
  if (name) {
    bytes_printf(&text, COUNTED "%s", name);
  } else if (value->kind == VALUE_FORM) {
    form_expand(&text, value->form, write_value, installer);
  } else if (value->kind == VALUE_VARIABLE && !value->form && !value->count &&
             !installer->statements.size) {
    /* The library may keep the pointer. */
    bytes_printf(&installer->statements, "  static %s hooks;\n\n", value->type);
    VEC_EACH (assignment, &value->assignments) {
      const char *function = write_value(installer, assignment->value);
      bytes_printf(&installer->statements, "  hooks%s = %s;\n", assignment->member, function);
    }
    bytes_printf(&text, "hooks");
  } else {
    installer->is_stuck = true;
  }
  VEC_PUSH(&installer->texts, (char *)text.data);
  return bytes_text(&text);
}

/* The statements that give it the counted functions; empty unless those can allocate and free. */
static struct bytes installing(const struct api *api, const struct api_function *setter) {
  struct installer installer = {api, .setter = setter};
  const char *call = write_value(&installer, setter->text->call);
  bytes_printf(&installer.statements, "  %s;\n", call);
  const char *code = bytes_text(&installer.statements);
  if (installer.is_stuck || !code_mentions(code, COUNTED "malloc") ||
      !code_mentions(code, COUNTED "free"))
    bytes_free(&installer.statements);
  strings_free(&installer.texts);
  return installer.statements;
}

/* Of several, the one that takes most functions, since it changes least of what the library does.
 */
static const struct api_function *best_setter(const struct api *api) {
  const struct api_function *best = NULL;
  VEC_EACH (function, &api->functions) {
    if (api->is_cxx || function->uncallable || !allocator_is_set_by(function)) continue;
    struct bytes statements = installing(api, function);
    char *restoring = allocator_restoring(function);
    if (statements.size && restoring && (!best || function->slots.count > best->slots.count))
      best = function;
    free(restoring);
    bytes_free(&statements);
  }
  return best;
}

bool allocator_can_be_counted(const struct api *api) { return best_setter(api); }

static bool sets_its_own(const struct draft *draft, const struct api *api) {
  VEC_EACH (function, &api->functions) {
    if (!allocator_is_set_by(function)) continue;
    VEC_EACH (line, &draft->lines)
      if (code_mentions(line->code, function->name)) return true;
  }
  return false;
}

/* A block of the library's that the test frees must be counted too. */
static void rename_calls(struct draft *draft, const char *from, const char *to) {
  VEC_EACH (line, &draft->lines) {
    const char *rest = line->kind == LINE_CODE ? text_after(line->code, from) : NULL;
    if (!rest) continue;
    char *code = xformat("%s%s", to, rest);
    free(line->code);
    line->code = code;
  }
}

/* Each function is a definition by itself, so that a source has only those that it calls. */
static void define(struct draft *draft, const char *statements) {
  char *all = helper_definition("counted_allocator");
  for (const char *at = all, *end; *at; at = end + strspn(end, "\n")) {
    end = text_or(strstr(at, "\n\n"), at + strlen(at));
    VEC_PUSH(&draft->allocator, xmemdup(at, end - at));
  }
  strings_addf(&draft->allocator,
               "static void use_counted_allocator(void) {\n%s  counted.blocks = 0;\n"
               "  counted.is_failing = 0;\n}",
               statements);
  free(all);
}

void allocator_count(struct draft *draft, const struct api *api) {
  const struct api_function *setter = best_setter(api);
  if (!setter || sets_its_own(draft, api)) return;
  struct bytes statements = installing(api, setter);
  char *failing = xformat(COUNTED "%s", text_or(draft->failing_function, "malloc"));
  if (code_mentions(bytes_text(&statements), failing)) {
    enum group_use use = draft->failing_function ? GROUP_NONE : GROUP_LEAK_CHECK;
    char *restoring = allocator_restoring(setter);
    define(draft, bytes_text(&statements));
    rename_calls(draft, "free(", COUNTED "free(");
    draft_begin_group(draft, use);
    draft_add(draft, LINE_CODE, "use_counted_allocator();");
    draft_move_last(draft, 0);
    draft_begin_group(draft, use);
    draft_add(draft, LINE_CODE, "%s", restoring);
    draft_begin_group(draft, GROUP_NONE);
    free(restoring);
  }
  free(failing);
  bytes_free(&statements);
}

void allocator_forget(struct draft *draft) {
  rename_calls(draft, COUNTED "free(", "free(");
  strings_free(&draft->allocator);
}
