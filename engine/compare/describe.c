#include "engine/compare/describe.h"

#include "engine/debuginfo/symbolizer.h"
#include "support/c_string.h"
#include "support/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { SHOWN_BYTES = 64, SHOWN_ELEMENTS = 12 };

char *describe_callee(const struct observables *observables, uint32_t callee) {
  const struct known_function *known = observables_function(observables, callee);
  if (known) return symbolizer_demangle(known->linkage_name);
  return xstrdup(!callee                                ? "main"
                 : callee == debuginfo_callee_hash("~") ? "a destructor"
                                                        : "a function");
}

static size_t size_of(const struct outcome_item *item) {
  return item ? MIN(item->record.size, OUTCOME_VALUE_BYTES) : 0;
}

/* A long value is shown from a little before where it differs from `other`, which may be null. */
static size_t first_shown(const struct outcome_item *item, const struct outcome_item *other,
                          size_t shown) {
  size_t same = 0;
  while (other && same < size_of(item) && same < size_of(other) &&
         item->payload[same] == other->payload[same])
    same++;
  return same < shown * 3 / 4 || MAX(size_of(item), size_of(other)) <= shown ? 0 : same - shown / 4;
}

static void append_text(struct bytes *sink, const uint8_t *text, size_t size) {
  bytes_printf(sink, "\"");
  for (size_t i = 0; i < size; i++) {
    char *quoted = c_string_of(text + i, 1);
    bytes_append(sink, quoted + 1, strlen(quoted) - 2);
    free(quoted);
  }
  bytes_printf(sink, "\"");
}

static void append_excerpt(struct bytes *sink, const struct outcome_item *item,
                           const struct outcome_item *other) {
  size_t start = first_shown(item, other, SHOWN_BYTES),
         end = MIN(size_of(item), start + SHOWN_BYTES);
  bytes_printf(sink, "%s", start ? "..." : "");
  append_text(sink, item->payload + start, end - start);
  if (end < size_of(item) || item->record.flags & VALUE_IS_CUT) bytes_printf(sink, "...");
  if (item->record.flags & VALUE_IS_CUT && end == size_of(item))
    bytes_printf(sink, " (the rest has the hash %02x%02x)", item->payload[item->record.size - 1],
                 item->payload[item->record.size - 2]);
}

static void append_number(struct bytes *sink, const struct named_observable *named,
                          const uint8_t *bytes, size_t size) {
  const struct type *type = named->type;
  union {
    uint64_t word;
    float narrow;
    double wide;
  } value = {0};
  memcpy(&value, bytes, size = MIN(size, sizeof value));
  if (named->observable.kind == OBSERVE_FLOATING || (type && type->kind == TYPE_FLOATING)) {
    char *real = text_real(size == sizeof(float) ? value.narrow : value.wide, false);
    bytes_printf(sink, "%s", real);
    free(real);
    return;
  }
  if (named->observable.is_signed && size)
    value.word = (int64_t)(value.word << (64 - 8 * size)) >> (64 - 8 * size);
  const char *name = type && type->kind == TYPE_BOOL ? value.word ? "true" : "false" : NULL;
  if (type && type->kind == TYPE_ENUM)
    VEC_EACH (enumerator, type->members)
      if (!name && (uint32_t)enumerator->offset == (uint32_t)value.word) name = enumerator->name;
  if (name)
    bytes_printf(sink, "%s", name);
  else
    bytes_printf(sink, named->observable.is_signed ? "%" PRId64 : "%" PRIu64, value.word);
}

static void append_elements(struct bytes *sink, const struct named_observable *named,
                            const struct outcome_item *item, const struct outcome_item *other) {
  size_t size = named->observable.size, count = size_of(item) / size;
  size_t first = first_shown(item, other, SHOWN_ELEMENTS * size) / size;
  bytes_printf(sink, first ? "{..." : "{");
  for (size_t i = first; i < count && i < first + SHOWN_ELEMENTS; i++) {
    bytes_printf(sink, "%s", i ? ", " : "");
    append_number(sink, named, item->payload + i * size, size);
  }
  bytes_printf(sink, count > first + SHOWN_ELEMENTS ? ", ...}" : "}");
}

static void append_strings(struct bytes *sink, const struct outcome_item *item) {
  bytes_printf(sink, "{");
  for (size_t at = 0, size = 0; at < size_of(item); at += size + 1) {
    size = strnlen((const char *)item->payload + at, size_of(item) - at);
    bytes_printf(sink, "%s", at ? ", " : "");
    append_text(sink, item->payload + at, size);
  }
  bytes_printf(sink, "}");
}

static void append_value(struct bytes *sink, const struct named_observable *named,
                         const struct outcome_item *item, const struct outcome_item *other) {
  enum observable_kind kind = named->observable.kind;
  if (item->record.flags & VALUE_IS_NULL)
    bytes_printf(sink, named->observable.flag_offset ? "std::nullopt" : "NULL");
  else if (kind == OBSERVE_PRESENCE)
    bytes_printf(sink, "not NULL");
  else if (kind == OBSERVE_INTEGER || kind == OBSERVE_FLOATING)
    append_number(sink, named, item->payload, item->record.size);
  else if ((kind == OBSERVE_ARRAY || kind == OBSERVE_VECTOR) && named->observable.size > 1)
    append_elements(sink, named, item, other);
  else if (kind == OBSERVE_STRINGS)
    append_strings(sink, item);
  else
    append_excerpt(sink, item, other);
}

static const struct named_observable *observable_of(const struct observables *observables,
                                                    const struct outcome_item *item) {
  uint32_t index = item->record.subject;
  return index < observables->today.count ? &observables->today.items[index] : NULL;
}

/* An object, or anything else that has no value to show, stands as its parameter's name. */
static void append_argument(struct bytes *sink, const struct observables *observables,
                            const struct outcomes *outcomes, size_t call, size_t parameter,
                            const char *name) {
  const struct call_outcome *made = &outcomes->calls.items[call];
  for (size_t i = made->first_item; i < made->first_item + made->item_count; i++) {
    const struct outcome_item *item = &outcomes->items.items[i];
    const struct named_observable *named = observable_of(observables, item);
    if (item->record.kind != RECORD_ARGUMENT || !named || named->parameter != parameter ||
        item->record.flags & VALUE_IS_UNREADABLE ||
        (named->observable.kind == OBSERVE_PRESENCE && !(item->record.flags & VALUE_IS_NULL)))
      continue;
    append_value(sink, named, item, NULL);
    return;
  }
  bytes_printf(sink, "%s", text_or(name, "..."));
}

/* Where the list of parameters starts in a demangled name; its end if it has none. */
static size_t end_of_name(const char *name) {
  size_t at = strlen(name);
  for (int depth = 0; at > 0; at--) {
    depth += (name[at - 1] == ')') - (name[at - 1] == '(');
    if (name[at - 1] == '(' && !depth) return at - 1;
  }
  return strlen(name);
}

char *describe_call(const struct observables *observables, const struct outcomes *outcomes,
                    size_t call) {
  uint32_t callee = outcomes->calls.items[call].callee;
  const struct known_function *known = observables_function(observables, callee);
  char *name = describe_callee(observables, callee);
  if (!known || !known->function) return name;
  const members_t *parameters = &known->function->parameters;
  struct bytes text = bytes_copy(name, end_of_name(name));
  bytes_printf(&text, "(");
  for (size_t first = known->function->kind != FUNCTION_FREE, i = first; i < parameters->count;
       i++) {
    bytes_printf(&text, "%s", i > first ? ", " : "");
    append_argument(&text, observables, outcomes, call, i, parameters->items[i].name);
  }
  bytes_printf(&text, known->function->is_variadic ? ", ...)" : ")");
  free(name);
  return (char *)text.data;
}

static void append_item(struct bytes *sink, const struct observables *observables,
                        const struct outcome_item *item, const struct outcome_item *other) {
  const struct named_observable *named = observable_of(observables, item);
  if (item->record.kind == RECORD_OUTPUT) {
    bytes_printf(sink, item->record.subject ? "leaves the file with " : "prints ");
    append_excerpt(sink, item, other);
  } else if (named && item->record.flags & VALUE_IS_OLD) {
    bytes_printf(sink, "leaves %s as it was", named->name);
  } else if (named) {
    bool is_pointer = named->observable.kind == OBSERVE_PRESENCE;
    bytes_printf(sink, "%s%s", named->name, !*named->name ? "" : is_pointer ? " is " : " = ");
    append_value(sink, named, item, other);
  }
}

static void append_thrown(struct bytes *sink, const struct outcome_item *thrown) {
  char *mangled = xformat("_ZTS%.*s", (int)size_of(thrown), (const char *)thrown->payload);
  char *name = symbolizer_demangle(mangled);
  const char *type = text_after(name, "typeinfo name for ");
  bytes_printf(sink, type ? "throws %s" : "does not return%s", text_or(type, ""));
  free(name);
  free(mangled);
}

static void append_ending(struct bytes *sink, const struct observables *observables,
                          const struct outcomes *outcomes, size_t call) {
  const struct call_outcome *made = &outcomes->calls.items[call];
  const struct outcome_item *first = NULL;
  for (size_t i = made->first_item; !first && i < made->first_item + made->item_count; i++)
    if (outcomes->items.items[i].record.kind == RECORD_VALUE) first = &outcomes->items.items[i];
  const struct named_observable *named = first ? observable_of(observables, first) : NULL;
  const char *fault =
      text_or(outcomes->fault, text_or(sigabbrev_np(outcomes->result.status), "a fault"));
  if (made->ending == ENDING_THREW)
    append_thrown(sink, &made->thrown);
  else if (made->ending == ENDING_EXITED)
    bytes_printf(sink, "exits with %d", outcomes->result.status);
  else if (made->ending == ENDING_FAULT && strcmp(fault, "ABRT") == 0)
    bytes_printf(sink, "aborts");
  else if (made->ending == ENDING_FAULT)
    bytes_printf(sink, "crashes: %s", fault);
  else if (named && named->observable.role == OBSERVED_RESULT &&
           !(first->record.flags & VALUE_IS_UNREADABLE))
    append_item(sink, observables, first, NULL);
  else
    bytes_printf(sink, "returns");
}

char *describe_outcome(const struct observables *observables, const struct compared_runs *compared,
                       enum revision_number revision, struct divergence divergence) {
  struct bytes text = bytes_copy("", 0);
  const struct outcome_item *items[REVISION_COUNT];
  for (int each = 0; each < REVISION_COUNT; each++)
    items[each] =
        outcomes_item(&compared->runs[each], divergence.call, divergence.kind, divergence.subject);
  if (divergence.kind == RECORD_RETURNED)
    append_ending(&text, observables, outcomes_ending(compared, revision, divergence.call),
                  divergence.call);
  else if (items[revision])
    append_item(&text, observables, items[revision], items[!revision]);
  else
    bytes_printf(&text, "prints nothing");
  return (char *)text.data;
}
