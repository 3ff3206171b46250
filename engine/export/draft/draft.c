#include "engine/export/draft/draft.h"

#include "engine/export/draft/tokens.h"

#include <string.h>

static struct draft_line *add_line(struct draft *draft, enum line_kind kind, char *code) {
  VEC_PUSH(&draft->lines, (struct draft_line){kind, code, .use = draft->use,
                                              .group = draft->use ? draft->group : 0});
  return &draft->lines.items[draft->lines.count - 1];
}

struct draft_line *draft_add(struct draft *draft, enum line_kind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *code = xvformat(format, arguments);
  va_end(arguments);
  return add_line(draft, kind, code);
}

struct draft_line *draft_declare(struct draft *draft, const char *declarator, const char *name,
                                 const char *value) {
  struct draft_line *line = add_line(draft, LINE_DECLARATION, value ? xstrdup(value) : NULL);
  line->declarator = xstrdup(declarator);
  line->name = xstrdup(name);
  return line;
}

void draft_move_last(struct draft *draft, size_t index) {
  size_t last = draft->lines.count - 1;
  struct draft_line *lines = draft->lines.items, moved = lines[last];
  memmove(lines + index + 1, lines + index, (last - index) * sizeof moved);
  lines[index] = moved;
  if (draft->subject_line == last)
    draft->subject_line = index;
  else if (draft->subject_line >= index)
    draft->subject_line++;
}

void draft_begin_group(struct draft *draft, enum group_use use) {
  draft->use = use;
  draft->group++;
}

static void add_once(strings_t *list, const char *text) {
  VEC_EACH (item, list)
    if (strcmp(*item, text) == 0) return;
  strings_add(list, text);
}

void draft_add_header(struct draft *draft, const char *header) {
  add_once(&draft->headers, header);
}

void draft_add_definition(struct draft *draft, const char *definition) {
  add_once(&draft->definitions, definition);
}

struct datum *draft_name_datum(struct draft *draft, const char *spelling, const char *name) {
  VEC_PUSH(&draft->data, (struct datum){xstrdup(spelling), .name = xstrdup(name)});
  return &draft->data.items[draft->data.count - 1];
}

void draft_line_add_label(struct draft_line *line, const char *name, int64_t value) {
  VEC_PUSH(&line->labels, (struct value_label){xstrdup(name), value});
}

bool code_mentions(const char *code, const char *identifier) {
  for (struct code_token token = token_at(code ? code : ""); token.kind; token = token_after(token))
    if (token.kind == TOKEN_WORD && token_is(token, identifier)) return true;
  return false;
}

static bool is_taken(const struct draft *draft, const char *name) {
  VEC_EACH (line, &draft->lines)
    if (code_mentions(line->code, name) || code_mentions(line->declarator, name)) return true;
  return false;
}

char *draft_new_name(const struct draft *draft, const char *wish) {
  for (unsigned number = 1;; number++) {
    char *name = number > 1 ? xformat("%s%u", wish, number) : xstrdup(wish);
    if (!is_taken(draft, name)) return name;
    free(name);
  }
}

void draft_line_free(struct draft_line *line) {
  VEC_EACH (label, &line->labels)
    free(label->name);
  VEC_FREE(&line->labels);
  free(line->code);
  free(line->declarator);
  free(line->name);
  free(line->enum_type), free(line->guard);
  free(line->size);
}

void draft_free(struct draft *draft) {
  VEC_EACH (line, &draft->lines)
    draft_line_free(line);
  VEC_FREE(&draft->lines);
  VEC_EACH (datum, &draft->data)
    free(datum->spelling), free(datum->name);
  VEC_FREE(&draft->data);
  strings_free(&draft->headers);
  strings_free(&draft->definitions);
  strings_free(&draft->allocator);
  free(draft->subject);
  free(draft->class_name);
  strings_free(&draft->parameters);
  free(draft->allocator_setter), free(draft->effect), free(draft->circumstance);
  free(draft->source);
  free(draft->suite);
  free(draft->fixture);
  free(draft->setup);
  free(draft->teardown);
  *draft = (struct draft){0};
}
