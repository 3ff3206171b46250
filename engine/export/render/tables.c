#include "engine/export/render/tables.h"

#include "engine/export/draft/calls.h"
#include "engine/export/draft/tokens.h"
#include "engine/export/traits.h"
#include "support/c_string.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

/* A literal in a body, or what an assertion expects. */
struct cell {
  size_t statement;
  const char *start;
  size_t length;
  const char *type; /* "" for that of an enumerator, in C++ */
  bool is_expected;
};

typedef VEC(struct cell) cells_t;

/* Null for a literal that no column can hold without changing its type. */
static const char *type_of(struct code_token token) {
  if (token.kind == TOKEN_STRING) return "const char *";
  if (token.kind == TOKEN_CHARACTER) return "char";
  if (token.kind != TOKEN_NUMBER) return NULL;
  char *end = NULL;
  if (strtoull(token.start, &end, 0) <= INT32_MAX && end == token.start + token.length)
    return "int";
  strtod(token.start, &end);
  bool has_point = strcspn(token.start, ".e") < token.length;
  return has_point && end == token.start + token.length ? "double" : NULL;
}

static void add_cells(const body_t *body, size_t index, cells_t *cells) {
  const struct body_statement *statement = &body->items[index];
  if (!statement->text || statement_is_constant(statement)) return;
  const char *expected = statement->expected_type ? statement->text + statement->expected_at : NULL;
  for (struct code_token token = token_at(statement->text); token.kind;
       token = token_after(token)) {
    const char *type = type_of(token);
    if (token.start == expected) {
      token.length = statement->expected_size;
      VEC_PUSH(cells, (struct cell){index, expected, token.length, statement->expected_type, true});
    } else if (type) {
      bool is_negative =
          token.kind == TOKEN_NUMBER && token.start > statement->text && token.start[-1] == '-';
      VEC_PUSH(cells, (struct cell){index, token.start - is_negative, token.length + is_negative,
                                    .type = type});
    }
  }
}

static cells_t cells_of(const body_t *body) {
  cells_t cells = {0};
  for (size_t i = 0; i < body->count; i++)
    add_cells(body, i, &cells);
  return cells;
}

/* A copy in which each cell is replaced by its text, if that is not null. */
static body_t with_cells_replaced(const body_t *body, const cells_t *cells, char *const *texts) {
  body_t copy = {0};
  size_t next = 0;
  for (size_t i = 0; i < body->count; i++) {
    const struct body_statement *each = &body->items[i];
    struct bytes text = {0};
    const char *rest = each->text;
    for (; next < cells->count && cells->items[next].statement == i; next++) {
      const struct cell *cell = &cells->items[next];
      if (!texts[next]) continue;
      bytes_printf(&text, "%.*s%s", (int)(cell->start - rest), rest, texts[next]);
      rest = cell->start + cell->length;
    }
    if (rest) bytes_printf(&text, "%s", rest);
    VEC_PUSH(&copy, (struct body_statement){each->declarator ? xstrdup(each->declarator) : NULL,
                                            each->name ? xstrdup(each->name) : NULL,
                                            .text = (char *)text.data, .round = each->round,
                                            .is_looped = each->is_looped});
  }
  return copy;
}

uint64_t table_shape(const body_t *body) {
  cells_t cells = cells_of(body);
  strings_t types = {0};
  VEC_EACH (cell, &cells)
    strings_addf(&types, "\1%s\1", cell->type);
  body_t blank = with_cells_replaced(body, &cells, types.items);
  uint64_t shape = 0;
  VEC_EACH (each, &blank)
    shape = hash_text(text_or(each->text, ""),
                      hash_text(text_or(each->declarator, ""), shape + each->round));
  body_free(&blank);
  strings_free(&types);
  VEC_FREE(&cells);
  return shape;
}

struct layout {
  const struct table_row *rows;
  size_t row_count;
  cells_t *cells;         /* for each row */
  VEC(size_t) columns;    /* for each, the first cell that has it */
  strings_t names, types; /* likewise */
  char *list;             /* the array's name, if it has one column and so needs no struct */
};

static bool cells_equal(const struct cell *a, const struct cell *b) {
  return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

static bool varies(const struct layout *layout, size_t cell) {
  for (size_t row = 1; row < layout->row_count; row++)
    if (!cells_equal(&layout->cells[row].items[cell], &layout->cells->items[cell])) return true;
  return false;
}

static bool go_together(const struct layout *layout, size_t a, size_t b) {
  for (size_t row = 0; row < layout->row_count; row++)
    if (!cells_equal(&layout->cells[row].items[a], &layout->cells[row].items[b])) return false;
  return strcmp(layout->cells->items[a].type, layout->cells->items[b].type) == 0;
}

/* What this row's draft says of the cell's value, or null. */
static const struct datum *datum_of(const struct layout *layout, size_t row, size_t index) {
  const struct cell *cell = &layout->cells[row].items[index];
  const struct datum *found = NULL;
  VEC_EACH (datum, &layout->rows[row].draft->data) {
    if (strlen(datum->spelling) != cell->length ||
        memcmp(datum->spelling, cell->start, cell->length) != 0)
      continue;
    if (found && strcmp(found->name, datum->name) != 0) return NULL;
    found = datum;
  }
  return found && isalpha((uint8_t)*found->name) ? found : NULL;
}

/* That of the subject's parameter which gets the cell, or null. */
static const char *parameter_of(const struct layout *layout, const struct cell *cell) {
  const struct draft *draft = layout->rows->draft;
  struct code_token name =
      call_in(layout->rows->body->items[cell->statement].text, text_or(draft->subject, ""));
  code_spans_t arguments = name.kind ? call_arguments(name) : (code_spans_t){0};
  const char *parameter = NULL;
  for (size_t i = 0; i < arguments.count && i < draft->parameters.count; i++)
    if (arguments.items[i].start == cell->start && isalpha((uint8_t)*draft->parameters.items[i]))
      parameter = draft->parameters.items[i];
  VEC_FREE(&arguments);
  return parameter;
}

/* The cell after a text, if it has the length of that text in all rows. */
static bool is_length(const struct layout *layout, size_t index) {
  bool is = index && !layout->cells->items[index].is_expected;
  for (size_t row = 0; is && row < layout->row_count; row++) {
    const struct cell *cell = &layout->cells[row].items[index], *text = cell - 1;
    struct bytes bytes = {0};
    is = *text->start == '"' && text->start + text->length + strlen(", ") == cell->start;
    if (is) c_string_decode(&bytes, text->start + 1);
    is = is && isdigit((uint8_t)*cell->start) && strtoul(cell->start, NULL, 0) == bytes.size &&
         strlen(bytes_text(&bytes)) == bytes.size;
    bytes_free(&bytes);
  }
  return is;
}

/* One that is not the only one says what it is expected of. The caller frees it. */
static char *expectation_name(const struct layout *layout, const struct cell *cell) {
  size_t count = 0;
  for (size_t i = 0; i < layout->cells->count; i++)
    count += layout->cells->items[i].is_expected && varies(layout, i);
  char *topic = snake_of(layout->rows->body->items[cell->statement].topic);
  char *name = count > 1 && *topic ? xformat("expected_%s", topic) : xstrdup("expected");
  free(topic);
  return name;
}

static void add_column(struct layout *layout, size_t index) {
  const struct cell *cell = &layout->cells->items[index];
  const struct datum *datum = NULL;
  const struct body_statement *statement = &layout->rows->body->items[cell->statement];
  char *expectation = cell->is_expected ? expectation_name(layout, cell) : NULL;
  const char *wish = expectation;
  if (text_after(statement->text, "fail_") || text_after(statement->text, "shorten_"))
    wish = "failing_call";
  for (size_t row = 0; !wish && !datum && row < layout->row_count; row++)
    datum = datum_of(layout, row, index);
  if (datum) wish = datum->name;
  bool is_size = datum && datum->is_size && !strcmp(cell->type, "int");
  for (size_t row = 0; row < layout->row_count; row++)
    is_size &= *layout->cells[row].items[index].start != '-';
  strings_add(&layout->types, is_size ? "unsigned" : cell->type);
  if (!wish) wish = parameter_of(layout, cell);
  if (!wish && cell->start == statement->text) wish = statement->name;
  if (!wish) wish = strchr(cell->type, '*') ? "text" : "number";
  unsigned namesakes = 0;
  VEC_EACH (name, &layout->names) {
    const char *rest = text_after(*name, wish);
    namesakes += rest && (!*rest || isdigit((uint8_t)*rest));
  }
  strings_addf(&layout->names, namesakes ? "%s%u" : "%s", wish, namesakes + 1);
  VEC_PUSH(&layout->columns, index);
  free(expectation);
}

/* Returns what stands for the cell in the loop; null if it stays as it is. */
static char *place_cell(struct layout *layout, size_t cell) {
  if (!varies(layout, cell)) return NULL;
  const struct datum *datum = datum_of(layout, 0, cell);
  if (datum && datum->is_size && is_length(layout, cell)) {
    char *text = place_cell(layout, cell - 1), *length = xformat("strlen(%s)", text);
    free(text);
    return length;
  }
  size_t column = 0;
  while (column < layout->columns.count &&
         !go_together(layout, layout->columns.items[column], cell))
    column++;
  if (column == layout->columns.count) add_column(layout, cell);
  return layout->list ? xformat("%s[i]", layout->list)
                      : xformat("rows[i].%s", layout->names.items[column]);
}

/* The plural of the only column's name; or null if it has none that is free. */
static char *name_for_list(const struct layout *layout) {
  if (layout->columns.count != 1 || !*layout->types.items[0]) return NULL;
  const char *column = layout->names.items[0];
  char *name = xformat(strchr("sxy", column[strlen(column) - 1]) ? "%s_values" : "%ss", column);
  bool is_taken = false;
  VEC_EACH (statement, layout->rows->body)
    is_taken |= code_mentions(statement->text, name) || code_mentions(statement->declarator, name);
  if (!is_taken) return name;
  free(name);
  return NULL;
}

static void write_struct(const struct layout *layout, strings_t *lines) {
  strings_add(lines, "  static const struct {");
  for (size_t i = 0; i < layout->columns.count; i++) {
    const struct cell *cell = &layout->cells->items[layout->columns.items[i]];
    const char *name = layout->names.items[i];
    if (*cell->type)
      strings_addf(lines, "    %s%s%s;", layout->types.items[i], strchr(cell->type, '*') ? "" : " ",
                   name);
    else
      strings_addf(lines, "    decltype(%.*s) %s;", (int)cell->length, cell->start, name);
  }
  strings_add(lines, "  } rows[] = {");
}

static void write_rows(const struct layout *layout, strings_t *lines) {
  const char *type = layout->types.items[0];
  if (layout->list)
    strings_addf(lines,
                 strchr(type, '*') ? "  static %sconst %s[] = {" : "  static const %s %s[] = {",
                 type, layout->list);
  else
    write_struct(layout, lines);
  for (size_t row = 0; row < layout->row_count; row++) {
    struct bytes text = {0};
    VEC_EACH (column, &layout->columns) {
      const struct cell *cell = &layout->cells[row].items[*column];
      bytes_printf(&text, "%s%.*s", text.size ? ", " : "", (int)cell->length, cell->start);
    }
    strings_addf(lines, "    /* %s */", layout->rows[row].comment);
    strings_addf(lines, layout->list ? "    %s," : "    {%s},", bytes_text(&text));
    bytes_free(&text);
  }
  strings_add(lines, "  };");
}

char *table_write(const struct table_row *rows, size_t count, const struct framework *framework,
                  strings_t *lines) {
  struct layout layout = {rows, count, .cells = xcalloc(count, sizeof(cells_t))};
  for (size_t row = 0; row < count; row++)
    layout.cells[row] = cells_of(rows[row].body);
  /* What is given comes before what is expected, whatever an assertion's order is. */
  for (int is_expected = 0; is_expected < 2; is_expected++)
    for (size_t cell = 0; cell < layout.cells->count; cell++)
      if (layout.cells->items[cell].is_expected == is_expected) free(place_cell(&layout, cell));
  layout.list = name_for_list(&layout);
  strings_t texts = {0};
  for (size_t cell = 0; cell < layout.cells->count; cell++)
    VEC_PUSH(&texts, place_cell(&layout, cell));
  char *first = layout.names.count ? xstrdup(layout.names.items[0]) : NULL;
  if (first) {
    bool is_cxx = rows->draft->is_cxx;
    body_t loop = with_cells_replaced(rows->body, layout.cells, texts.items);
    write_rows(&layout, lines);
    if (!is_cxx) strings_add(lines, "  size_t i;");
    strings_add(lines, "");
    strings_addf(lines, "  for (%si = 0; i < sizeof %s / sizeof %s[0]; i++) {",
                 is_cxx ? "size_t " : "", text_or(layout.list, "rows"),
                 text_or(layout.list, "rows"));
    if (framework->trace) strings_addf(lines, "    %s", framework->trace);
    body_write(&loop, !is_cxx, "    ", lines);
    strings_add(lines, "  }");
    body_free(&loop);
  }
  for (size_t row = 0; row < count; row++)
    VEC_FREE(&layout.cells[row]);
  free(layout.cells), free(layout.list);
  VEC_FREE(&layout.columns);
  strings_free(&layout.names);
  strings_free(&layout.types);
  strings_free(&texts);
  return first;
}
