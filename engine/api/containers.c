#include "engine/api/containers.h"

#include "engine/api/names.h"
#include "engine/api/parameters.h"
#include "engine/api/stubs.h"

#include <string.h>

enum { MAP_ENTRIES = 2, MAX_ARRAY_ELEMENTS = 8 };

struct container {
  struct builder *builder;
  const char *name, *text; /* the parameter's name, and its type as source */
  CXType type;
};

static int value_for_argument(const struct container *container, unsigned index) {
  return value_for(container->builder, container->name, type_argument(container->type, index));
}

/* For types that are made from a pointer and a length. */
static int make_view(const struct container *container) {
  struct builder *builder = container->builder;
  CXType element = type_argument(container->type, 0);
  if (type_is_char(element) && names_a_file(builder, container->name))
    return add_form(builder, "%s($%d)", container->text,
                    add_slot(builder, container->name, "const char *",
                             (struct slot){SLOT_PATH, .flags = SLOT_CONST}));
  struct elements elements = values_for_elements(builder, container->name, element, "size_t");
  if (elements.first == NO_VALUE) return NO_VALUE;
  builder_value(builder, elements.first)->is_copied = !strcmp(container->text, "std::string");
  return add_form(builder, "%s($%d, $%d)", container->text, elements.first, elements.count);
}

static int make_from_range(const struct container *container) {
  struct builder *builder = container->builder;
  CXType element = type_argument(container->type, 0);
  struct elements elements;
  if (!strcmp(type_plain_text(builder->reader, element), "std::string")) {
    builder->location = (struct location){0}; /* a test's strings are no array of pointers */
    elements.first = add_slot(builder, container->name, "const char **",
                              (struct slot){SLOT_TEXTS, .size = sizeof(char *)});
    builder_value(builder, elements.first)->type = "const char *";
    elements.count = add_length(builder, "count", "size_t", elements.first);
  } else {
    elements = values_for_elements(builder, container->name, element, "size_t");
  }
  if (elements.first == NO_VALUE) return NO_VALUE;
  return add_form(builder, "%s($%d, $%d + $%d)", container->text, elements.first, elements.first,
                  elements.count);
}

static int make_map(const struct container *container) {
  struct builder *builder = container->builder;
  struct reader *reader = builder->reader;
  const char *pair = reader_format(reader, "std::pair<%s, %s >",
                                   type_text(reader, type_argument(container->type, 0)),
                                   type_text(reader, type_argument(container->type, 1)));
  int entries = add_variable(builder, "entries", pair, NULL);
  builder_value(builder, entries)->count = MAP_ENTRIES;
  for (unsigned i = 0; i < 2 * MAP_ENTRIES; i++) {
    int value = value_for_argument(container, i % 2);
    if (value == NO_VALUE) return NO_VALUE;
    add_assignment(builder, entries,
                   reader_format(reader, "[%u].%s", i / 2, i % 2 ? "second" : "first"), value);
  }
  return add_form(builder, "%s($%d, $%d + $%d)", container->text, entries, entries,
                  value_for_count(builder, "count", "size_t", MAP_ENTRIES));
}

/* The elements in braces: for a pair or a tuple one of each type, and otherwise `count`. */
static int make_from_list(const struct container *container, long long count, bool types_differ) {
  struct reader *reader = container->builder->reader;
  const char *list = "";
  for (long long i = 0; i < count && i < MAX_ARRAY_ELEMENTS; i++) {
    int value = value_for_argument(container, types_differ ? i : 0);
    if (value == NO_VALUE) return NO_VALUE;
    list = reader_format(reader, "%s%s$%d", list, i ? ", " : "", value);
  }
  return add_form(container->builder, "%s{%s}", container->text, list);
}

static int make_tuple(const struct container *container) {
  return make_from_list(
      container, clang_Type_getNumTemplateArguments(clang_getCanonicalType(container->type)), true);
}

/* An array that no code has used yet has no size, so the count is read from its name. */
static int make_array(const struct container *container) {
  const char *comma = strrchr(container->text, ',');
  return comma ? make_from_list(container, strtol(comma + 1, NULL, 10), false) : NO_VALUE;
}

static int make_list(const struct container *container) {
  return make_from_list(container, 2, false);
}

static int make_variant(const struct container *container) {
  return make_from_list(container, 1, true);
}

static int make_maybe(const struct container *container) {
  struct builder *builder = container->builder;
  int value = value_for_argument(container, 0);
  if (value == NO_VALUE) return NO_VALUE;
  make_optional(builder, value = add_form(builder, "%s($%d)", container->text, value),
                container->name, reader_format(builder->reader, "%s()", container->text));
  return value;
}

static int make_unique(const struct container *container) {
  struct builder *builder = container->builder;
  CXType held = type_argument(container->type, 0);
  struct record *record = record_of(builder->reader, held);
  if (record && record_is_state(record))
    return add_form(
        builder, "%s($%d)", container->text,
        value_for_object(builder, container->name, record, held, SLOT_MOVES | SLOT_NULLABLE));
  builder->location = location_behind(builder->location);
  int value = type_is_pointer(held) ? NO_VALUE : value_for_argument(container, 0);
  if (value == NO_VALUE) return NO_VALUE;
  return add_form(builder, "%s(new %s($%d))", container->text, type_text(builder->reader, held),
                  value);
}

static int make_function(const struct container *container) {
  CXType signature = type_argument(container->type, 0);
  int stub = value_for_callback(container->builder, container->name, signature, signature);
  return stub == NO_VALUE ? NO_VALUE
                          : add_form(container->builder, "%s($%d)", container->text, stub);
}

static int make_path(const struct container *container) {
  return add_form(container->builder, "%s($%d)", container->text,
                  add_slot(container->builder, container->name, "const char *",
                           (struct slot){SLOT_PATH, .flags = SLOT_CONST}));
}

static int make_input_stream(const struct container *container) {
  struct builder *builder = container->builder;
  struct elements text =
      values_for_elements(builder, "text", type_argument(container->type, 0), "size_t");
  builder_value(builder, text.first)->is_copied = true;
  return add_variable(
      builder, container->name, "std::istringstream",
      reader_format(builder->reader, "std::string($%d, $%d)", text.first, text.count));
}

static int make_output_stream(const struct container *container) {
  return add_variable(container->builder, container->name, "std::ostringstream", NULL);
}

static const struct {
  const char *classes;
  int (*make)(const struct container *container);
} makers[] = {
    {"basic_string basic_string_view span", make_view},
    {"vector deque list forward_list set multiset unordered_set", make_from_range},
    {"map multimap unordered_map", make_map},
    {"pair tuple", make_tuple},
    {"array", make_array},
    {"initializer_list", make_list},
    {"variant", make_variant},
    {"optional", make_maybe},
    {"unique_ptr", make_unique},
    {"function", make_function},
    {"path", make_path},
    {"basic_istream", make_input_stream},
    {"basic_ostream", make_output_stream},
};

/* Where libstdc++ keeps the pointer to the content, and its length or its end; -1 for nowhere. */
static const struct {
  const char *classes;
  int pointer, length;
} layouts[] = {
    {"basic_string span vector", 0, 8},
    {"basic_string_view", 8, 0},
    {"unique_ptr", 0, -1},
};

static void locate_content(struct builder *builder, const char *class) {
  struct location start = builder->location;
  builder->location = builder->length_location = (struct location){0};
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    if (!word_in(class, layouts[i].classes)) continue;
    builder->location = location_plus(start, layouts[i].pointer);
    builder->length_location = location_plus(start, layouts[i].length);
  }
}

int value_for_container(struct builder *builder, const char *name, CXType type, bool is_kept) {
  struct container container = {builder, name, type_plain_text(builder->reader, type), type};
  const char *class = type_std_name(builder->reader, type);
  int value = NO_VALUE;
  locate_content(builder, class);
  for (size_t i = 0; i < COUNT_OF(makers); i++)
    if (word_in(class, makers[i].classes)) value = makers[i].make(&container);
  if (value == NO_VALUE || !is_kept || builder_value(builder, value)->kind == VALUE_VARIABLE)
    return value;
  return add_variable(builder, name, container.text, reader_format(builder->reader, "$%d", value));
}
