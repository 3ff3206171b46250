#include "engine/api/driver_source.h"

#include "engine/api/call_text.h"
#include "engine/api/uncallable.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char prelude[] = {
#include <prelude.inc> /* made by CMake from templates/driver/ */
};

/* Function number n has the one line FIRST_LINE + n, by which a compiler's message names it. */
enum { FIRST_LINE = 100000 };
#define THUNK_PREFIX "symsan_thunk_"

struct thunk {
  const struct api *api;
  const struct api_function *function;
  struct bytes *sink;
  char **texts; /* of the values so far */
};

static const char *value_text(void *context, int index);

static char *expand(struct thunk *thunk, const char *form) {
  struct bytes text = bytes_copy("", 0);
  form_expand(&text, form, value_text, thunk);
  return (char *)text.data;
}

/* A variable is never destroyed, since the library may keep a pointer to it. */
static char *write_variable(struct thunk *thunk, int index) {
  const struct call_value *value = &thunk->function->text->values.items[index];
  char *first = value->form ? expand(thunk, value->form) : NULL;
  char *name = xformat(value->count ? "symsan_v%d" : "(*symsan_v%d)", index);
  unsigned count = value->count ? value->count : 1;
  bytes_printf(thunk->sink,
               "typedef __typeof__(%s) symsan_t%d; symsan_t%d *symsan_v%d = "
               "(symsan_t%d *)__symsan_storage(%u * sizeof(symsan_t%d)); ",
               value->type, index, index, index, index, count, index);
  for (unsigned i = 0; thunk->api->is_cxx && i < count; i++)
    bytes_printf(thunk->sink, "::new ((void *)(symsan_v%d + %u)) symsan_t%d(%s); ", index, i, index,
                 text_or(first, ""));
  if (first && !thunk->api->is_cxx) bytes_printf(thunk->sink, "%s = %s; ", name, first);
  free(first);
  VEC_EACH (assignment, &value->assignments) {
    append_assignment(thunk->sink, name, assignment, value_text(thunk, assignment->value));
    bytes_printf(thunk->sink, " ");
  }
  return name;
}

static char *write_value(struct thunk *thunk, int index) {
  const struct call_value *value = &thunk->function->text->values.items[index];
  if (value->kind == VALUE_VARIABLE) return write_variable(thunk, index);
  if (value->slot == NO_SLOT) return expand(thunk, value->form);
  const struct api_slot *slot = &thunk->function->slots.items[value->slot];
  if (value->kind == VALUE_SLOT) return xformat("SYMSAN_SLOT(%d, %s)", value->slot, slot->type);
  if (value->kind == VALUE_STUB && !(slot->slot.flags & SLOT_NULLABLE))
    return xformat("symsan_stub_%u", slot->slot.of);
  if (value->kind == VALUE_STUB)
    return xformat("(symsan_slots[%d] ? symsan_stub_%u : 0)", value->slot, slot->slot.of);
  char *present = expand(thunk, value->form);
  char *text = xformat("(symsan_slots[%d] ? %s : %s)", value->slot, present, value->absent);
  free(present);
  return text;
}

static const char *value_text(void *context, int index) {
  struct thunk *thunk = context;
  if (!thunk->texts[index]) thunk->texts[index] = write_value(thunk, index);
  return thunk->texts[index];
}

static void write_thunk(struct bytes *sink, const struct api *api,
                        const struct api_function *function) {
  static const char *const uses[] = {
      [USE_NOTHING] = "(void)",
      [USE_INTEGER] = "*symsan_result = (uint64_t)",
      [USE_FLOATING] = "*(double *)symsan_result = ",
      [USE_POINTER] = "*symsan_result = (uintptr_t)",
  };
  const struct call_text *text = function->text;
  struct thunk thunk = {api, function, sink, xcalloc(text->values.count, sizeof(char *))};
  bytes_printf(sink, "SYMSAN_THUNK(" THUNK_PREFIX "%08" PRIx32 ") { ", function->id);
  const char *call = value_text(&thunk, text->result);
  if (text->use == USE_STRUCT)
    bytes_printf(sink,
                 "%s symsan_made = %s; *symsan_result = (uintptr_t)memcpy("
                 "__symsan_storage(sizeof symsan_made), &symsan_made, sizeof symsan_made);",
                 text->result_type, call);
  else
    bytes_printf(sink, "%s(%s);", uses[text->use], call);
  bytes_printf(sink, " }\n");
  for (size_t i = 0; i < text->values.count; i++)
    free(thunk.texts[i]);
  free(thunk.texts);
}

/* A stub is on the line of the first function that needs it. */
static void write_stubs(struct bytes *sink, const struct api *api,
                        const struct api_function *function, bool *written) {
  VEC_EACH (each, &function->slots) {
    unsigned number = each->slot.of;
    if (each->slot.kind != SLOT_CALLBACK || written[number]) continue;
    written[number] = true;
    char *name = xformat("symsan_stub_%u", number), *feed = xformat("__symsan_feed(%u, ", number);
    append_stub(sink, &api->stubs.items[number], name, feed);
    bytes_printf(sink, " ");
    free(name);
    free(feed);
  }
}

static void write_slots(struct bytes *sink, const struct api_function *function) {
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct slot *slot = &function->slots.items[i].slot;
    if (!slot->value_count) continue;
    bytes_printf(sink, "static const int64_t symsan_values_%08" PRIx32 "_%zu[] = {", function->id,
                 i);
    for (size_t value = 0; value < slot->value_count; value++)
      bytes_printf(sink, "(int64_t)%#" PRIx64 "u, ", (uint64_t)slot->values[value]);
    bytes_printf(sink, "};\n");
  }
  bytes_printf(sink, "static const struct symsan_slot symsan_slots_%08" PRIx32 "[] = {",
               function->id);
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct slot *slot = &function->slots.items[i].slot;
    bytes_printf(sink, "{%u, %u, %u, %u, %u, ", slot->kind, slot->of, slot->flags, slot->type,
                 slot->value_count);
    /* With the headers of the base revision, the type may be larger. */
    if (slot->size && (slot->kind == SLOT_OBJECT || slot->kind == SLOT_OUT))
      bytes_printf(sink, "SYMSAN_ROOM(%" PRIu32 ", %s)", slot->size, function->slots.items[i].type);
    else
      bytes_printf(sink, "%" PRIu32, slot->size);
    if (slot->value_count) bytes_printf(sink, ", symsan_values_%08" PRIx32 "_%zu", function->id, i);
    bytes_printf(sink, "}, ");
  }
  bytes_printf(sink, "{0}};\n");
}

static size_t write_function_table(struct bytes *sink, const struct api *api) {
  size_t count = 0;
  VEC_EACH (function, &api->functions)
    if (!function->uncallable) write_slots(sink, function);
  bytes_printf(sink, "static const struct symsan_driver_function symsan_functions[] = {\n");
  VEC_EACH (function, &api->functions) {
    if (function->uncallable) continue;
    bytes_printf(sink,
                 "{0x%08" PRIx32 "u, %u, %u, %zu, symsan_slots_%08" PRIx32 ", " THUNK_PREFIX
                 "%08" PRIx32 "},\n",
                 function->id, function->result_type, function->result_flags, function->slots.count,
                 function->id, function->id);
    count++;
  }
  bytes_printf(sink, "{0}};\n");
  return count;
}

static void write_type_table(struct bytes *sink, const struct api *api) {
  for (size_t i = 0; i < api->types.count; i++) {
    bytes_printf(sink, "static const uint32_t symsan_pointers_%zu[] = {", i);
    VEC_EACH (offset, &api->types.items[i].pointers)
      bytes_printf(sink, "%" PRIu32 ", ", *offset);
    bytes_printf(sink, "0};\n");
  }
  bytes_printf(sink, "static const struct symsan_driver_type symsan_types[] = {\n");
  for (size_t i = 0; i < api->types.count; i++)
    bytes_printf(sink, "{%d, %zu, symsan_pointers_%zu},\n", api->types.items[i].is_polymorphic,
                 api->types.items[i].pointers.count, i);
  bytes_printf(sink, "};\n");
}

static size_t write_cast_table(struct bytes *sink, const struct api *api) {
  struct bytes rows = {0};
  size_t count = 0;
  for (size_t from = 0; from < api->types.count; from++)
    VEC_EACH (to, &api->types.items[from].bases) {
      bytes_printf(sink,
                   "typedef %s symsan_from_%zu; typedef %s symsan_to_%zu; "
                   "SYMSAN_CAST(symsan_cast_%zu, symsan_from_%zu, symsan_to_%zu)\n",
                   api->types.items[from].name, count, api->types.items[*to].name, count, count,
                   count, count);
      bytes_printf(&rows, "{%zu, %u, symsan_cast_%zu},\n", from, *to, count++);
    }
  bytes_printf(sink, "static const struct symsan_driver_cast symsan_casts[] = {\n%s{0}};\n",
               bytes_text(&rows));
  bytes_free(&rows);
  return count;
}

struct bytes driver_source(const struct api *api) {
  struct bytes thunks = {0}, source = {0};
  bool written[UINT8_MAX + 1] = {0};
  VEC_EACH (function, &api->functions)
    if (function->uncallable) {
      bytes_printf(&thunks, "\n");
    } else {
      write_stubs(&thunks, api, function, written);
      write_thunk(&thunks, api, function);
    }
  bytes_printf(&source, "%s%s", prelude, common_includes);
  VEC_EACH (header, &api->headers)
    bytes_printf(&source, "#include \"%s\"\n", *header);
  append_system_includes(&source, bytes_text(&thunks), api->is_cxx);
  bytes_printf(&source, "#line %d\n%s", FIRST_LINE, bytes_text(&thunks));
  bytes_free(&thunks);
  size_t function_count = write_function_table(&source, api);
  write_type_table(&source, api);
  size_t cast_count = write_cast_table(&source, api);
  bytes_printf(&source, "SYMSAN_MAIN(%zu, %zu, %zu)\n", function_count, api->types.count,
               cast_count);
  return source;
}

static size_t drop(struct api_function *function) {
  if (!function || function->uncallable) return 0;
  function->uncallable = UNCALLABLE_DOES_NOT_COMPILE;
  return 1;
}

/* The compiler gives "FILE:LINE:", in an error or in a note to one. The linker gives the thunk's
 * name, or the line if there is debug information. */
size_t api_drop_failed_thunks(struct api *api, const char *compiler_output) {
  size_t count = 0;
  for (const char *at = compiler_output; (at = strchr(at, ':')); at++) {
    if (!isdigit((uint8_t)at[1])) continue;
    char *end;
    unsigned long index = strtoul(at + 1, &end, 10) - FIRST_LINE;
    if (*end == ':' && index < api->functions.count) count += drop(&api->functions.items[index]);
  }
  for (const char *at = compiler_output; (at = strstr(at, THUNK_PREFIX)); at++)
    count +=
        drop((struct api_function *)api_find(api, strtoul(at + strlen(THUNK_PREFIX), NULL, 16)));
  api_mark_unreachable(api);
  return count;
}
