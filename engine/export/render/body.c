#include "engine/export/render/body.h"

#include "engine/api/literals.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/injection.h"
#include "engine/export/draft/tokens.h"
#include "support/c_string.h"
#include "support/text.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What ASSERT_TRUE is given, where a framework has no assertion of that kind. */
static const char *const conditions[ASSERTION_COUNT] = {
    [ASSERT_FALSE] = "!$0",
    [ASSERT_EQUAL] = "$0 == $1",
    [ASSERT_NULL] = "$0 == NULL",
    [ASSERT_NOT_NULL] = "$0 != NULL",
    [ASSERT_TEXT] = "strcmp($0, $1) == 0",
    [ASSERT_BYTES] = "memcmp($0, $1, $2) == 0",
    [ASSERT_FLOAT] = "is_near($0, $1)",
    [ASSERT_DOUBLE] = "is_near($0, $1)",
};

struct check {
  enum assertion assertion;
  char *expected, *extra; /* $1 and $2 */
  const char *type;       /* of a variable that could hold `expected` */
  bool is_unusual;        /* the framework's own assertion might not take it */
  bool is_exact;          /* `expected` has the very type of what is checked */
};

const char *line_label(const struct draft_line *line, const struct probed_value *value) {
  VEC_EACH (label, &line->labels)
    if (label->value == value->number || (uint32_t)label->value == value->number)
      return label->name;
  return NULL;
}

static char *number_text(const struct probed_value *value, bool is_cxx) {
  struct slot slot = {.size = sizeof(int64_t), .flags = SLOT_SIGNED};
  uint64_t bits = value->number;
  float narrow = (float)value->real;
  if (value->form == FORM_UNSIGNED) slot.flags = 0;
  if (value->form == FORM_CHARACTER) slot.size = 1;
  if (value->form == FORM_FLOAT || value->form == FORM_DOUBLE) {
    slot = (struct slot){.size = value->form == FORM_FLOAT ? sizeof narrow : sizeof value->real,
                         .flags = SLOT_FLOATING};
    memcpy(&bits, value->form == FORM_FLOAT ? (const void *)&narrow : &value->real, slot.size);
  }
  struct bytes text = {0};
  append_number(&text, &slot, bits);
  if (is_cxx && value->form == FORM_UNSIGNED && bits <= INT32_MAX) bytes_printf(&text, "u");
  return (char *)text.data;
}

static char *string_text(const struct bytes *bytes) {
  char *literal = c_string_of(bytes->data, bytes->size);
  if (strlen(bytes_text(bytes)) == bytes->size) return literal;
  char *sized = xformat("std::string(%s, %zu)", literal, bytes->size);
  free(literal);
  return sized;
}

static char *vector_text(const struct probed_value *value) {
  struct bytes text = {0};
  bytes_printf(&text, "(std::vector<%s>{", bytes_text(&value->bytes));
  for (size_t i = 0; i < value->element_count; i++) {
    const struct probed_value *element = &value->elements[i];
    char *each =
        element->form == FORM_STRING ? string_text(&element->bytes) : number_text(element, false);
    bytes_printf(&text, element->form == FORM_ENUM ? "%s%s(%s)" : "%s%.0s%s", i ? ", " : "",
                 bytes_text(&value->bytes), each);
    free(each);
  }
  bytes_printf(&text, "})");
  return (char *)text.data;
}

static struct check check_real(const struct probed_value *value, bool is_cxx) {
  bool is_float = value->form == FORM_FLOAT;
  if (isinf(value->real))
    return (struct check){ASSERT_EQUAL, xstrdup(value->real < 0 ? "-HUGE_VAL" : "HUGE_VAL"),
                          .is_unusual = true};
  return (struct check){is_float ? ASSERT_FLOAT : ASSERT_DOUBLE, number_text(value, is_cxx),
                        .type = is_float ? "float" : "double"};
}

static struct check check_integer(const struct draft_line *line, const struct probed_value *value,
                                  bool is_cxx) {
  const char *label = line_label(line, value);
  if (label)
    return (struct check){ASSERT_EQUAL, xstrdup(label),
                          .type = is_cxx ? text_or(line->enum_type, "") : "int", .is_exact = true};
  bool is_small = value->number == (int32_t)value->number;
  bool is_unsigned = value->form == FORM_UNSIGNED;
  return (struct check){ASSERT_EQUAL, number_text(value, is_cxx),
                        .type = !is_small     ? NULL
                                : is_unsigned ? "unsigned"
                                              : "int",
                        .is_unusual = !is_small || (is_unsigned && value->number < 0),
                        .is_exact = line->is_int};
}

static struct check check_of(const struct draft_line *line, const struct probed_value *value,
                             bool is_cxx) {
  const struct bytes *bytes = &value->bytes;
  switch (value->form) {
  case FORM_BOOL:
    return (struct check){.assertion = !value->number   ? ASSERT_FALSE
                                       : line->is_vital ? ASSERT_VITAL_TRUE
                                                        : ASSERT_TRUE};
  case FORM_POINTER:
    return (struct check){.assertion = !value->number   ? ASSERT_NULL
                                       : line->is_vital ? ASSERT_VITAL
                                                        : ASSERT_NOT_NULL};
  case FORM_FLOAT:
  case FORM_DOUBLE:
    return check_real(value, is_cxx);
  case FORM_TEXT:
    return (struct check){ASSERT_TEXT, c_string_of(bytes->data, bytes->size),
                          .type = "const char *"};
  case FORM_STRING:
    return (struct check){ASSERT_EQUAL, string_text(bytes),
                          .type =
                              memchr(bytes_text(bytes), 0, bytes->size) ? NULL : "const char *"};
  case FORM_BYTES:
    return (struct check){ASSERT_BYTES, c_string_of(bytes->data, bytes->size),
                          xformat("%zu", bytes->size), .type = "const char *"};
  case FORM_VECTOR:
    return (struct check){ASSERT_EQUAL, .expected = vector_text(value)};
  case FORM_EXCEPTION:
    return (struct check){ASSERT_THROWS, .expected = xstrdup(bytes_text(bytes))};
  default:
    return check_integer(line, value, is_cxx);
  }
}

/* Whether it has an operator, or a comma that would split a macro's argument, outside brackets. */
static bool needs_brackets(const char *code, bool is_operand) {
  int depth = 0;
  for (struct code_token token = token_at(code); token.kind; token = token_after(token)) {
    if (token.kind != TOKEN_MARK) continue;
    depth += (*token.start == '(') - (*token.start == ')');
    bool is_infix = token.start > code && token.start[-1] == ' ';
    if (!depth && (*token.start == ',' || (is_operand && is_infix))) return true;
  }
  return false;
}

static void add_text(body_t *body, char *text) {
  VEC_PUSH(body, (struct body_statement){.text = text});
}

/* The function whose result the code is, or a variable has; a TOKEN_END if there is none. */
static struct code_token origin_of(const struct draft *draft, const char *code) {
  const struct draft_line *declaration =
      draft_declaration_of(draft, (struct code_span){code, strlen(code)});
  return call_in(declaration ? declaration->code : code, NULL);
}

static struct code_token last_word_of(const char *code) {
  struct code_token last = token_at("value");
  for (struct code_token token = token_at(code); token.kind; token = token_after(token))
    if (token.kind == TOKEN_WORD) last = token;
  return last;
}

/* For a message: "result of parse", "error.line". A label names the test's function too, since the
 * project's assertion may not say where it is. */
static char *description_of(const struct draft *draft, const char *code, bool is_label) {
  struct code_token origin = origin_of(draft, code),
                    word = origin.kind ? origin : last_word_of(code);
  const char *subject = name_without_scopes(text_or(draft->subject, ""));
  if (!is_label && token_is(origin, "leaked_blocks")) return xstrdup("number of leaked blocks");
  if (!is_label && !origin.kind && !strpbrk(code, "\"\\")) return xstrdup(code);
  if (!is_label)
    return xformat("%s%.*s", origin.kind ? "result of " : "", (int)word.length, word.start);
  const char *class = draft->class_name ? name_without_scopes(draft->class_name) : NULL;
  if (token_is(word, subject)) word = token_at("result");
  return xformat("%s%s%s: %.*s", text_or(class, ""), class ? "::" : "", subject, (int)word.length,
                 word.start);
}

/* Null where ASSERT_TRUE must do. A project's own may want both its values to have one type. */
static const char *own_form(const struct framework *framework, const struct check *check) {
  enum assertion_style style = framework->convention ? framework->convention->style : STYLE_NONE;
  if ((check->is_unusual && !framework->registers_tests && style != STYLE_FAILURE) ||
      (style == STYLE_LABELLED && check->assertion == ASSERT_EQUAL && !check->is_exact))
    return NULL;
  return framework->assertions[check->assertion];
}

static bool is_pointer_variable(const struct draft *draft, const char *code) {
  const struct draft_line *line =
      draft_declaration_of(draft, (struct code_span){code, strlen(code)});
  return line && strchr(line->declarator, '*');
}

/* Takes the check's texts. */
static void add_assertion(body_t *body, const struct framework *framework,
                          const struct draft *draft, const char *code, struct check check) {
  const struct convention *convention = framework->convention;
  if (check.assertion == ASSERT_VITAL_TRUE && !framework->assertions[ASSERT_VITAL_TRUE])
    check.assertion = ASSERT_TRUE;
  if (check.assertion == ASSERT_VITAL && !framework->assertions[ASSERT_VITAL])
    check.assertion = ASSERT_NOT_NULL;
  const char *own = own_form(framework, &check);
  struct bytes form = {0}, text = {0};
  if (own && own == framework->assertions[ASSERT_TEXT] && text_after(own, "if (") &&
      is_pointer_variable(draft, code))
    bytes_printf(&form, "if (!$0 || %s", text_after(own, "if ("));
  else if (own)
    bytes_printf(&form, "%s", own);
  else
    form_fill(&form, framework->assertions[ASSERT_TRUE],
              (const char *[]){conditions[check.assertion], "", "", "$3", "$4"});
  bool is_operand = !own || strpbrk(own, "=!") || framework->naming == NAMING_SENTENCE;
  char *actual = xformat(needs_brackets(code, is_operand) ? "(%s)" : "%s", code);
  char *description =
      description_of(draft, code, convention && convention->style == STYLE_LABELLED);
  size_t at = form_fill(&text, bytes_text(&form),
                        (const char *[]){actual, check.expected, check.extra, description,
                                         convention ? convention->assertion : NULL});
  struct code_token topic = call_in(code, NULL).kind ? call_in(code, NULL) : last_word_of(code);
  if (token_is(topic, name_without_scopes(text_or(draft->subject, "")))) topic = token_at("result");
  VEC_PUSH(body, (struct body_statement){.text = (char *)text.data,
                                         .expected_at = at,
                                         .expected_size = check.type ? strlen(check.expected) : 0,
                                         .expected_type = check.type,
                                         .topic = xmemdup(topic.start, topic.length)});
  free(description);
  free(actual);
  free(check.expected);
  free(check.extra);
  bytes_free(&form);
}

static void add_line(body_t *body, const struct draft_line *line) {
  if (line->kind == LINE_DECLARATION)
    VEC_PUSH(body, (struct body_statement){xstrdup(line->declarator), xstrdup(line->name),
                                           .text = line->code ? xstrdup(line->code) : NULL});
  else
    add_text(body, xformat(line->kind == LINE_CODE ? "%s" : "%s;", line->code));
}

static bool is_used_after(const body_t *body, size_t index) {
  for (size_t i = index + 1; i < body->count; i++)
    if (code_mentions(body->items[i].text, body->items[index].name) ||
        code_mentions(body->items[i].declarator, body->items[index].name))
      return true;
  return false;
}

/* A variable may have lost its readers. The call that gave it its value stays. */
static void drop_unused_variables(body_t *body) {
  for (size_t i = body->count; i-- > 0;) {
    struct body_statement *each = &body->items[i];
    if (!each->declarator || !each->text || is_used_after(body, i)) continue;
    bool calls = !statement_is_constant(each) && *each->text != '"' && strchr(each->text, '(');
    char *text = calls ? xformat("%s;", each->text) : NULL;
    free(each->declarator), free(each->name), free(each->text);
    *each = (struct body_statement){.text = text, .round = each->round};
    if (!calls) memmove(each, each + 1, (--body->count - i) * sizeof *each);
  }
}

/* The same statement many times over becomes a loop. */
static void roll_up(body_t *body, bool is_cxx) {
  bool has_counter = is_cxx;
  for (size_t i = 0; i < body->count; i++) {
    struct body_statement *first = &body->items[i];
    size_t count = 1;
    while (!first->declarator && i + count < body->count && !first[count].declarator &&
           strcmp(first[count].text, first->text) == 0)
      count++;
    if (count < EXPORT_LOOP_REPEATS) continue;
    char *loop = xformat("for (%srepeat = 0; repeat < %zu; repeat++) %s", is_cxx ? "int " : "",
                         count, first->text);
    for (size_t j = 0; j < count; j++)
      free(first[j].text), free(first[j].topic);
    if (!has_counter)
      *first++ = (struct body_statement){xstrdup("int repeat"), .name = xstrdup("repeat")};
    *first++ = (struct body_statement){.text = loop};
    size_t rest = body->count - i - count;
    memmove(first, &body->items[i + count], rest * sizeof *first);
    body->count = first - body->items + rest;
    has_counter = true;
  }
}

body_t body_with_assertions(const struct test *test, const struct framework *framework) {
  body_t body = {0};
  if (test->draft.failing_function && injection_is_needed(&test->draft))
    add_text(&body, xstrdup("skip_unless_calls_can_fail();"));
  for (size_t i = 0; i < test->draft.lines.count; i++) {
    const struct draft_line *line = &test->draft.lines.items[i];
    const struct probed_value *value = &test->values.of_line[i];
    size_t first = body.count;
    if (line->kind == LINE_CLAIM) {
      add_assertion(&body, framework, &test->draft, line->code,
                    (struct check){.assertion = ASSERT_TRUE});
    } else if (line->kind == LINE_THROWS && !value_is_known(value)) {
      add_text(&body, xformat("try { %s; } catch (...) {}", line->code));
    } else if (value->form == FORM_ENUM && !line_label(line, value)) {
      char *code = xformat("static_cast<int>(%s)", line->code);
      add_assertion(&body, framework, &test->draft, code, check_of(line, value, true));
      free(code);
    } else if (value_is_known(value)) {
      add_assertion(&body, framework, &test->draft, line->code,
                    check_of(line, value, test->draft.is_cxx));
    } else if (line->kind != LINE_RESULT || strpbrk(line->code, "(= +[")) {
      add_line(&body, line); /* a name by itself does nothing */
    }
    if (body.count > first) body.items[first].round = line->round;
  }
  drop_unused_variables(&body);
  roll_up(&body, test->draft.is_cxx);
  VEC_EACH (each, &body)
    each->is_looped = test->draft.looped_ordinal;
  return body;
}

body_t body_of_canary(const struct framework *framework, bool is_of_text, bool holds) {
  body_t body = {0};
  if (is_of_text)
    add_assertion(&body, framework, &(struct draft){0}, "\"a\"",
                  (struct check){ASSERT_TEXT, .expected = xstrdup(holds ? "\"a\"" : "\"b\"")});
  else
    add_assertion(&body, framework, &(struct draft){0}, holds ? "1 == 1" : "1 == 2",
                  (struct check){.assertion = ASSERT_TRUE});
  return body;
}

static void add_probe(body_t *body, const struct draft *draft, size_t index) {
  const struct draft_line *line = &draft->lines.items[index];
  if (draft->looped_ordinal && line == injection_start(draft)) {
    char *persisting = injection_persisting(draft);
    add_text(body, xformat("if (probe_plan[%zu] == %d) %s else", draft->lines.count,
                           ROUNDS_ALL_PERSISTING, persisting));
    free(persisting);
  }
  if (line->kind == LINE_CODE || line->kind == LINE_DECLARATION) {
    add_line(body, line);
    return;
  }
  char *guard = line->guard ? xformat("if (%s) ", line->guard) : xstrdup("");
  if (line->size)
    add_text(body, xformat("%sprobe_bytes(%zu, %s, %s);", guard, index, line->code, line->size));
  else if (line->kind == LINE_THROWS)
    add_text(body, xformat("%stry { (void)(%s); } catch (...) { %sprobe_exception(%zu); }", guard,
                           line->code, draft->failing_function ? "stop_failing(); " : "", index));
  else
    add_text(body, xformat("%sPROBE(%zu, %s);", guard, index, line->code));
  free(guard);
}

static const char *const round_tests[] = {
    [ROUND_FAILED] = "if (" INJECTION_FLAG ")", [ROUND_LAST] = "if (!" INJECTION_FLAG ")"};

/* The plan's byte after those of the lines is an enum injection_rounds. */
body_t body_with_probes(const struct draft *draft) {
  body_t body = {0};
  size_t count = draft->lines.count;
  add_text(&body, xstrdup("probe_start();"));
  if (draft->looped_ordinal)
    add_text(&body, xformat("for (int " INJECTION_FLAG " = 1, " INJECTION_COUNTER
                            " = probe_plan[%zu] ? 1 : %" PRIu32 "; " INJECTION_FLAG
                            " && " INJECTION_COUNTER " <= (probe_plan[%zu] ? %d : %" PRIu32
                            "); " INJECTION_COUNTER "++) {",
                            count, draft->looped_ordinal, count, EXPORT_MAX_FAILING_CALLS + 1,
                            draft->looped_ordinal));
  for (size_t i = 0; i < count; i++) {
    const struct draft_line *line = &draft->lines.items[i];
    if (line->round && (!i || line[-1].round != line->round))
      add_text(&body, xformat("%s {", round_tests[line->round]));
    if (line->group && (!i || line[-1].group != line->group))
      add_text(&body, xformat("if (probe_plan[%zu]) {", i));
    add_text(&body, xformat("probe_begin(%zu);", i));
    if (line->kind == LINE_OBSERVATION) add_text(&body, xformat("if (probe_plan[%zu])", i));
    add_probe(&body, draft, i);
    if (line->group && (i + 1 == count || line[1].group != line->group))
      add_text(&body, xstrdup("}"));
    if (line->round && (i + 1 == count || line[1].round != line->round))
      add_text(&body, xstrdup("}"));
  }
  if (draft->looped_ordinal) add_text(&body, xstrdup("}"));
  add_text(&body, xformat("probe_begin(%zu);", count));
  return body;
}

void body_free(body_t *body) {
  VEC_EACH (each, body)
    free(each->declarator), free(each->name), free(each->text), free(each->topic);
  VEC_FREE(body);
}

bool statement_is_constant(const struct body_statement *statement) {
  return statement->declarator &&
         (!statement->text || *statement->text == '{' || strchr(statement->declarator, '[') ||
          text_after(statement->declarator, "static "));
}

static void write_statement(const struct body_statement *each, const char *indent,
                            strings_t *lines) {
  const char *second = each->declarator ? NULL : strchr(each->text, '\v');
  if (second) {
    strings_addf(lines, "%s%.*s", indent, (int)(second - each->text), each->text);
    strings_addf(lines, "%s  %s", indent, second + 1);
  } else if (!each->declarator)
    strings_addf(lines, "%s%s", indent, each->text);
  else if (each->text)
    strings_addf(lines, "%s%s = %s;", indent, each->declarator, each->text);
  else
    strings_addf(lines, "%s%s;", indent, each->declarator);
}

/* Writes what is left of the statements from `first` on, once declarations have been hoisted. */
static void write_rest(const body_t *body, size_t first, bool hoists, const char *indent,
                       strings_t *lines) {
  char *deeper = xformat("%s  ", indent);
  for (size_t i = first; i < body->count; i++) {
    const struct body_statement *each = &body->items[i];
    const char *own = each->round ? deeper : indent;
    enum line_round before = i > first ? each[-1].round : ROUND_ANY;
    if (each->round && before && before != each->round)
      strings_addf(lines, "%s} else {", indent);
    else if (each->round && !before)
      strings_addf(lines, "%s%s {", indent, round_tests[each->round]);
    if (!hoists || !each->declarator)
      write_statement(each, own, lines);
    else if (!statement_is_constant(each))
      strings_addf(lines, "%s%s = %s;", own, each->name, each->text);
    if (each->round && (i + 1 == body->count || !each[1].round)) strings_addf(lines, "%s}", indent);
  }
  free(deeper);
}

static void write_block(const body_t *body, bool hoists, const char *indent, strings_t *lines) {
  size_t leading = 0, first = lines->count;
  while (hoists && leading < body->count && body->items[leading].declarator)
    write_statement(&body->items[leading++], indent, lines);
  for (size_t i = leading; hoists && i < body->count; i++) {
    const struct body_statement *each = &body->items[i];
    if (statement_is_constant(each))
      write_statement(each, indent, lines);
    else if (each->declarator && strchr(each->declarator, '*'))
      strings_addf(lines, "%s%s;", indent, each->declarator);
    else if (each->declarator)
      strings_addf(lines, "%s%s;", indent,
                   text_or(text_after(each->declarator, "const "), each->declarator));
  }
  if (lines->count > first && leading < body->count) strings_add(lines, "");
  write_rest(body, leading, hoists, indent, lines);
}

void body_write(const body_t *body, bool hoists, const char *indent, strings_t *lines) {
  if (!body->count || !body->items->is_looped) {
    write_block(body, hoists, indent, lines);
    return;
  }
  char *deeper = xformat("%s  ", indent);
  if (hoists) strings_addf(lines, "%sint " INJECTION_COUNTER ";", indent);
  strings_addf(lines, "%s%s " INJECTION_FLAG " = %s;", indent, hoists ? "int" : "bool",
               hoists ? "1" : "true");
  strings_add(lines, "");
  strings_addf(lines,
               "%sfor (%s" INJECTION_COUNTER " = 1; " INJECTION_FLAG "; " INJECTION_COUNTER "++) {",
               indent, hoists ? "" : "int ");
  write_block(body, hoists, deeper, lines);
  strings_addf(lines, "%s}", indent);
  free(deeper);
}
