#include "engine/export/draft/interface.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/long_texts.h"
#include "engine/export/draft/parts.h"
#include "engine/export/draft/polish.h"
#include "engine/export/draft/tokens.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char printer_words[] =
    "print dump dumps serialize serialise format str tostring describe render repr stringify";
static const char accessor_words[] = "get is has size length count type value name error empty";
/* They give what the library is free to change, or they do more than read. */
static const char unspecified_words[] = "capacity hash address user id pop next take read detach "
                                        "set remove delete create new add version";
/* A count of references is the library's own business, even where a test of that looks at it. */
static const char private_field_words[] = "refcount refcnt refs";

struct interface {
  VEC(const struct api *) apis;
  struct table used_fields; /* by the hash of their names */
  /* For a field such as `type`, the address of the name of a constant that a test has beside it. */
  struct table field_constants;
};

/* One of an API's types. */
struct known_type {
  const struct api *api;
  uint16_t number;
};

static const char *constant_named(const struct interface *interface, struct code_token word) {
  VEC_EACH (api, &interface->apis)
    VEC_EACH (constant, &(*api)->constants)
      if (token_is(word, constant->name)) return constant->name;
  return NULL;
}

/* `field` is in the source, which starts at `source`. */
static void note_constant(struct interface *interface, const char *source,
                          struct code_token field) {
  uint64_t *known = table_at(&interface->field_constants, hash_bytes(field.start, field.length, 0));
  const char *newline = memrchr(source, '\n', field.start - source);
  const char *end = strchrnul(field.start, '\n');
  for (struct code_token word = token_at(newline ? newline : source);
       !*known && word.kind && word.start < end; word = token_after(word))
    if (word.kind == TOKEN_WORD) *known = (uintptr_t)constant_named(interface, word);
}

static void note_fields(struct interface *interface, const char *source) {
  for (const char *at = source; (at = strpbrk(at, ".>")); at++) {
    struct code_token name = token_at(at + 1);
    if (name.kind != TOKEN_WORD || name.start != at + 1 ||
        (*at == '>' && (at == source || at[-1] != '-')))
      continue;
    table_add(&interface->used_fields, hash_bytes(name.start, name.length, 0));
    if (token_is(name, "type") || token_is(name, "kind") || token_is(name, "state"))
      note_constant(interface, source, name);
  }
}

struct interface *interface_create(const struct api *const *apis, size_t api_count,
                                   const strings_t *test_sources) {
  struct interface *interface = xcalloc(1, sizeof *interface);
  for (size_t i = 0; i < api_count; i++)
    VEC_PUSH(&interface->apis, apis[i]);
  VEC_EACH (path, test_sources) {
    struct bytes source = {0};
    file_read(*path, &source);
    note_fields(interface, bytes_text(&source));
    bytes_free(&source);
  }
  return interface;
}

void interface_destroy(struct interface *interface) {
  VEC_FREE(&interface->apis);
  table_free(&interface->used_fields);
  table_free(&interface->field_constants);
  free(interface);
}

bool interface_tests_use_field(const struct interface *interface, const char *field) {
  return table_get(&interface->used_fields, hash_bytes(field, strlen(field), 0));
}

static void label_field(const struct interface *interface, struct draft_line *line) {
  const char *field = line->code + strlen(line->code);
  while (field > line->code && islower((uint8_t)field[-1]))
    field--;
  if (field == line->code || !strchr(".>", field[-1]) || line->labels.count) return;
  const char *constant =
      (const char *)table_get(&interface->field_constants, hash_bytes(field, strlen(field), 0));
  labels_t like = constant ? interface_constants_like(interface, constant) : (labels_t){0};
  VEC_EACH (label, &like)
    draft_line_add_label(line, label->name, label->value);
  VEC_FREE(&like);
}

void interface_polish(const struct interface *interface, struct draft *draft) {
  VEC_EACH (line, &draft->lines)
    if (line->kind == LINE_OBSERVATION) label_field(interface, line);
  VEC_EACH (api, &interface->apis)
    if (draft->is_cxx || !(*api)->is_cxx) draft_polish(draft, *api);
  draft_shorten_long_text(draft);
}

void interface_isolate_length(const struct interface *interface, struct draft *draft) {
  VEC_EACH (api, &interface->apis)
    VEC_EACH (function, &(*api)->functions)
      if (!function->uncallable && strcmp(function->name, text_or(draft->subject, "")) == 0)
        draft_isolate_length(draft, function);
}

static void add_like(labels_t *like, const struct api *api, size_t index, int direction) {
  const char *name = like->items->name;
  size_t stem = strcspn(name, "_") + 1;
  while ((index += direction) < api->constants.count) {
    const struct api_constant *next = &api->constants.items[index];
    if (strncmp(next->name, name, stem) != 0) return;
    VEC_EACH (label, like)
      if (label->value == next->value) return;
    VEC_PUSH(like, (struct value_label){next->name, next->value});
  }
}

labels_t interface_constants_like(const struct interface *interface, const char *name) {
  labels_t like = {0};
  VEC_EACH (api, &interface->apis)
    for (size_t i = 0; !like.count && i < (*api)->constants.count; i++) {
      const struct api_constant *constant = &(*api)->constants.items[i];
      if (strcmp(constant->name, name) != 0) continue;
      VEC_PUSH(&like, (struct value_label){constant->name, constant->value});
      add_like(&like, *api, i, 1);
      add_like(&like, *api, i, -1);
    }
  return like;
}

/* `const struct node_s` and `node_t` are both "node". */
static char *stem_of(const char *type) {
  static const char *const prefixes[] = {"const ", "struct ", "class ", "_"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    type = text_or(text_after(type, prefixes[i]), type);
  size_t length = strlen(type);
  if (length > 2 && type[length - 2] == '_' && strchr("st", type[length - 1])) length -= 2;
  return xmemdup(type, length);
}

static struct known_type find_type(const struct interface *interface, const struct draft *draft,
                                   const char *type) {
  struct known_type found = {0};
  char *wanted = stem_of(type);
  VEC_EACH (api, &interface->apis)
    for (uint16_t i = 1; (draft->is_cxx || !(*api)->is_cxx) && i < (*api)->types.count; i++) {
      char *stem = stem_of((*api)->types.items[i].name);
      if (!found.api && strcmp(stem, wanted) == 0) found = (struct known_type){*api, i};
      free(stem);
    }
  free(wanted);
  return found;
}

static const char *short_name(const struct api_function *function) {
  return name_without_scopes(function->name);
}

static bool takes_first(const struct api_function *function, struct known_type type) {
  const struct api_slot *first = function->slots.items;
  return !function->uncallable && function->slots.count && first->slot.kind == SLOT_OBJECT &&
         api_converts(type.api, type.number, first->slot.type);
}

/* A call in which the first two slots may get objects, and all others get nothing much. */
struct plain_call {
  const struct api_function *function;
  const char *objects[2];
};

static const char *plain_value(void *context, int index) {
  const struct plain_call *call = context;
  int number = call->function->text->values.items[index].slot;
  const struct api_slot *slot = &call->function->slots.items[number];
  if (number < 2 && call->objects[number]) return call->objects[number];
  return slot->slot.kind == SLOT_CHOICE   ? slot->labels.items[0]
         : slot->slot.kind == SLOT_NUMBER ? "0"
                                          : "NULL";
}

/* Whether all its arguments are slots, and those from `first` on can do without a value. */
static bool is_plain_from(const struct api_function *function, size_t first) {
  for (int i = 0; i < function->text->call; i++)
    if (function->text->values.items[i].kind != VALUE_SLOT) return false;
  for (size_t i = first; i < function->slots.count; i++) {
    const struct api_slot *slot = &function->slots.items[i];
    if (!slot->is_optional && slot->slot.kind != SLOT_NUMBER && slot->slot.kind != SLOT_CHOICE)
      return false;
  }
  return true;
}

static char *plain_text(struct plain_call call) {
  struct bytes text = {0};
  const struct call_text *form = call.function->text;
  form_expand(&text, form->values.items[form->call].form, plain_value, &call);
  return (char *)text.data;
}

/* A test's own source has its includes, and may not find a header by this name. */
static void include_header_of(struct draft *draft, const struct api *api,
                              const struct api_function *function) {
  for (size_t i = 0; !draft->source && i < api->headers.count; i++) {
    if (strcmp(api->headers.items[i], function->header) != 0) continue;
    char *header = xformat("\"%s\"", api->include_names.items[i]);
    draft_add_header(draft, header);
    free(header);
  }
}

static bool is_printer(const struct api_function *function) {
  return name_has(short_name(function), printer_words) && is_plain_from(function, 1) &&
         parts_are_whole(&function->result_parts) && function->text->use != USE_INTEGER &&
         function->text->use != USE_FLOATING;
}

static bool is_accessor(const struct api_function *function) {
  uint16_t flags = function->slots.items->slot.flags;
  return function->slots.count == 1 && is_plain_from(function, 1) && !function->is_helper &&
         parts_are_whole(&function->result_parts) && !(flags & ~(SLOT_CONST | SLOT_NULLABLE)) &&
         (flags & SLOT_CONST || name_has(short_name(function), accessor_words)) &&
         !name_has(short_name(function), unspecified_words) &&
         !text_after(short_name(function), "operator");
}

/* The library's own, if it has one: its allocator may not be malloc. */
static const struct api_function *text_deallocator(const struct interface *interface,
                                                   const struct draft *draft) {
  VEC_EACH (api, &interface->apis)
    VEC_EACH (function, &(*api)->functions) {
      if (function->uncallable || function->slots.count != 1 || (*api)->is_cxx != draft->is_cxx)
        continue;
      if (function->slots.items->slot.kind == SLOT_OPAQUE && name_ends_in(function->name, "free"))
        return function;
    }
  return NULL;
}

static void add_free(const struct interface *interface, struct draft *draft, const char *name) {
  const struct api_function *own = text_deallocator(interface, draft);
  draft_add(draft, LINE_CODE, "%s(%s);", own ? own->name : "free", name);
}

void interface_free_text(const struct interface *interface, struct draft *draft, const char *name) {
  draft_begin_group(draft, GROUP_RELEASE);
  add_free(interface, draft, name);
  draft_begin_group(draft, GROUP_NONE);
}

/* A printer that returns a `char *` has most likely allocated it. If not, its group crashes.
 * All printers of an object can use one `name` for that, since at most one is kept. */
static void add_accessor(const struct interface *interface, struct draft *draft,
                         const struct api_function *function, const char *address,
                         const char *name) {
  char *call = plain_text((struct plain_call){function, {address}});
  draft_begin_group(draft, GROUP_ACCESSOR);
  if (is_printer(function) && function->result_flags & RESULT_IS_TEXT &&
      !text_after(function->text->result_type, "const ")) {
    char *declarator = xformat("char *%s", name);
    draft_declare(draft, declarator, name, call);
    draft_add(draft, LINE_OBSERVATION, "%s", name)->is_printout = true;
    add_free(interface, draft, name);
    free(declarator);
  } else {
    struct draft_line *line =
        draft_add_part(draft, LINE_OBSERVATION, function->result_parts.items, call, false);
    line->is_printout = is_printer(function);
    line->is_int = strcmp(function->text->result_type, "int") == 0;
  }
  free(call);
}

/* The second such variable is named after its object: "printed_root". The caller frees it. */
static char *name_for_showing(const struct draft *draft, const char *stem, const char *address) {
  struct code_token object = token_at(address + (*address == '&'));
  bool is_first = !draft_declaration_of(draft, (struct code_span){stem, strlen(stem)});
  if (is_first || object.kind != TOKEN_WORD) return draft_new_name(draft, stem);
  char *wish = strcmp(stem, "printed") == 0
                   ? xformat("%s_%.*s", stem, (int)object.length, object.start)
                   : xformat("%.*s_%s", (int)object.length, object.start, stem);
  char *name = draft_new_name(draft, wish);
  free(wish);
  return name;
}

/* The constructor of a class like a visitor that prints, which can be passed as type `wanted`. */
static bool makes_sink(const struct api *api, const struct api_function *maker, uint16_t wanted) {
  return !maker->uncallable && maker->result_flags & RESULT_IS_NEW &&
         maker->text->call == maker->text->result && is_plain_from(maker, 0) &&
         api_converts(api, maker->result_type, wanted) &&
         name_has(api->types.items[maker->result_type].name, "printer writer");
}

/* For `Printer printer; node->Accept(&printer); printer.CStr()`. */
static bool add_visit(struct draft *draft, const struct api *api, const struct api_function *visit,
                      const char *address) {
  if (visit->slots.count != 2 || visit->slots.items[1].slot.kind != SLOT_OBJECT ||
      !name_has(short_name(visit), "print accept write dump") || !is_plain_from(visit, 2))
    return false;
  VEC_EACH (maker, &api->functions) {
    if (!makes_sink(api, maker, visit->slots.items[1].slot.type)) continue;
    VEC_EACH (getter, &api->functions) {
      if (!takes_first(getter, (struct known_type){api, maker->result_type}) || !is_printer(getter))
        continue;
      char *name = name_for_showing(draft, "printer", address), *sink = xformat("&%s", name);
      char *declarator = xformat("%s %s", api->types.items[maker->result_type].name, name);
      char *call = plain_text((struct plain_call){visit, {address, sink}});
      char *text = plain_text((struct plain_call){getter, {sink}});
      draft_begin_group(draft, GROUP_ACCESSOR);
      draft_declare(draft, declarator, name, NULL);
      draft_add(draft, LINE_CODE, "%s;", call);
      draft_add(draft, LINE_OBSERVATION, "%s", text)->is_printout = true;
      free(text), free(call), free(declarator), free(sink), free(name);
      return true;
    }
  }
  return false;
}

/* For a class such as a handle, which shows only whether it leads somewhere. */
static bool leads_to_object(const struct api_function *function) {
  return function->slots.count == 1 && is_plain_from(function, 1) && function->result_type &&
         function->text->use == USE_POINTER && function->text->call == function->text->result &&
         !(function->result_flags & RESULT_IS_NEW) && name_has(short_name(function), "to get");
}

static void add_link(struct draft *draft, const struct api_function *function,
                     const char *address) {
  char *call = plain_text((struct plain_call){function, {address}});
  draft_begin_group(draft, GROUP_ACCESSOR);
  draft_add(draft, LINE_OBSERVATION, "%s", call);
  free(call);
}

static int in_header_order(const void *a, const void *b) {
  const struct api_function *first = *(void *const *)a, *second = *(void *const *)b;
  int order = strcmp(first->header, second->header);
  return order ? order : (first->line > second->line) - (first->line < second->line);
}

static bool is_made_or_ended_by_library(struct known_type type) {
  VEC_EACH (function, &type.api->functions)
    if ((function->result_type == type.number && !(function->result_flags & RESULT_IS_STORAGE)) ||
        (takes_first(function, type) &&
         function->slots.items->slot.flags & (SLOT_RELEASES | SLOT_INITIALISES)))
      return true;
  return false;
}

/* If the tests use half of a struct's fields, it is meant to be read. */
static bool is_read_directly(const struct interface *interface, struct known_type type) {
  const api_parts_t *parts = &type.api->types.items[type.number].parts;
  size_t used = 0;
  VEC_EACH (part, parts)
    used += interface_tests_use_field(interface, text_or(part->field, ""));
  return 2 * used >= parts->count;
}

/* The header with the most functions for the type, which a test that uses it is sure to include. */
static const char *home_of(struct known_type type) {
  struct table counts = {0};
  const char *home = NULL;
  uint64_t most = 0;
  VEC_EACH (function, &type.api->functions) {
    uint64_t count =
        takes_first(function, type) ? ++*table_at(&counts, hash_text(function->header, 0)) : 0;
    if (count > most) home = function->header, most = count;
  }
  table_free(&counts);
  return home;
}

/* A call may be given one object twice, or return the one that it is given. */
static bool is_just_shown(const struct draft *draft, const char *address) {
  const char *name = address + (*address == '&');
  for (size_t i = draft->lines.count; i && draft->lines.items[i - 1].use == GROUP_ACCESSOR; i--)
    if (code_mentions(draft->lines.items[i - 1].code, name)) return true;
  return false;
}

bool interface_show(const struct interface *interface, struct draft *draft, const char *type,
                    const char *address) {
  struct known_type known = find_type(interface, draft, type);
  if (!known.api) return false;
  if (is_just_shown(draft, address)) return true;
  VEC(const struct api_function *) takers = {0};
  const char *home = draft->source ? home_of(known) : NULL;
  VEC_EACH (function, &known.api->functions)
    if (takes_first(function, known) && (!home || strcmp(function->header, home) == 0))
      VEC_PUSH(&takers, function);
  VEC_SORT(&takers, in_header_order);
  size_t first = draft->lines.count;
  bool has_visit = false;
  char *printed = name_for_showing(draft, "printed", address);
  struct table names = {0};
  VEC_EACH (taker, &takers) {
    size_t before = draft->lines.count;
    if (is_printer(*taker) || is_accessor(*taker)) {
      if (table_add(&names, hash_text(short_name(*taker), 0)))
        add_accessor(interface, draft, *taker, address, printed);
    } else if (!has_visit) {
      has_visit = add_visit(draft, known.api, *taker, address);
    }
    if (draft->lines.count > before) include_header_of(draft, known.api, *taker);
  }
  for (size_t i = 0, none = draft->lines.count; none == first && i < takers.count; i++)
    if (leads_to_object(takers.items[i])) add_link(draft, takers.items[i], address);
  bool has_functions = draft->lines.count > first,
       is_state = is_made_or_ended_by_library(known) &&
                  (has_functions || !is_read_directly(interface, known));
  VEC_EACH (part, &known.api->types.items[known.number].parts) {
    const char *field = text_or(part->field, "");
    if (name_has(field, private_field_words) ||
        (is_state && !interface_tests_use_field(interface, field)))
      continue;
    draft_begin_group(draft, GROUP_ACCESSOR);
    draft_add_part(draft, LINE_OBSERVATION, part, address, true);
  }
  draft_begin_group(draft, GROUP_NONE);
  for (size_t i = first; i < draft->lines.count; i++)
    draft->lines.items[i].object = draft->group;
  free(printed);
  table_free(&names);
  VEC_FREE(&takers);
  return has_functions;
}

bool interface_release(const struct interface *interface, struct draft *draft, const char *type,
                       const char *address) {
  struct known_type known = find_type(interface, draft, type);
  const struct api_function *release = known.api ? api_find_release(known.api, known.number) : NULL;
  if (!release || !is_plain_from(release, 1)) return false;
  char *call = plain_text((struct plain_call){release, {address}});
  draft_begin_group(draft, GROUP_RELEASE);
  draft_add(draft, LINE_CODE, "%s;", call);
  draft_begin_group(draft, GROUP_NONE);
  include_header_of(draft, known.api, release);
  free(call);
  return true;
}
