#include "engine/export/render/source.h"

#include "engine/driver/built.h"
#include "engine/export/draft/injection.h"
#include "engine/export/draft/tokens.h"
#include "engine/export/escape.h"
#include "engine/export/render/includes.h"
#include "engine/export/render/namespaces.h"
#include "report/formats/template.h"
#include "report/formats/text.h"
#include "support/files.h"

#include <string.h>

static void render(const char *name, const json_t *view, struct bytes *sink) {
  char *path = xformat("export/%s.in", name);
  char *error = template_render(path, MARKUP_CODE, view, sink);
  if (error) die("%s", error);
  free(path);
}

static void append_opening(struct bytes *sink, const struct framework *framework,
                           const struct source_entry *entry) {
  const char *fixture = framework->fixture_opening ? entry->draft->fixture : NULL;
  const char *usual = fixture ? framework->fixture_opening : framework->opening;
  const char *held = fixture ? framework->held_fixture_opening : framework->held_opening;
  form_fill(sink, entry->is_held && held ? held : usual,
            (const char *[]){entry->name, text_or(fixture, entry->suite)});
}

static void append_entry(struct bytes *sink, const struct framework *framework,
                         const struct source_entry *entry) {
  bytes_printf(sink, "\n");
  if (entry->comment) bytes_printf(sink, "/* %s */\n", entry->comment);
  size_t start = sink->size;
  append_opening(sink, framework, entry);
  bool ignores_state = code_mentions(bytes_text(sink) + start, "state");
  VEC_EACH (line, &entry->lines) {
    bytes_printf(sink, "\n%s", *line);
    ignores_state &= !code_mentions(*line, "state");
  }
  if (ignores_state && !framework->registers_tests) bytes_printf(sink, "\n  (void)state;");
  bytes_printf(sink, "\n%s\n", framework->closing);
}

/* Whether it is one static function that the code does not name. */
static bool is_needless(const char *definition, const char *code) {
  struct code_token name = token_at(definition);
  if (!token_is(name, "static")) return false;
  while (name.kind && !token_is(token_after(name), "("))
    name = token_after(name);
  char *text = xmemdup(name.start, name.length);
  bool is_unnamed = name.kind && *text != '_' && !strchr(definition, '#') &&
                    !strstr(definition, "\nstruct ") && !strstr(code, text);
  free(text);
  return is_unnamed;
}

static struct bytes definitions_and_tests(const struct generated_source *source,
                                          const struct framework *framework) {
  struct bytes code = bytes_copy("", 0);
  VEC_EACH (entry, &source->entries)
    append_entry(&code, framework, entry);
  strings_t definitions = {0};
  VEC_EACH (draft, &source->drafts)
    VEC_EACH (definition, &(*draft)->allocator)
      strings_add_once(&definitions, *definition);
  VEC_EACH (draft, &source->drafts)
    VEC_EACH (definition, &(*draft)->definitions)
      strings_add_once(&definitions, *definition);
  for (size_t i = definitions.count; i-- > 0;) {
    if (is_needless(definitions.items[i], bytes_text(&code))) continue;
    struct bytes longer = {0};
    bytes_printf(&longer, "\n%s\n%s", definitions.items[i], bytes_text(&code));
    bytes_free(&code);
    code = longer;
  }
  strings_free(&definitions);
  return code;
}

static json_t *entry_view(const struct source_entry *entry) {
  return json_pack("{s:s, s:s?, s:s?, s:b}", "name", entry->name, "setup", entry->draft->setup,
                   "teardown", entry->draft->teardown, "fixed",
                   entry->draft->setup || entry->draft->teardown);
}

/* The function that a header's main calls, if the source includes such a header itself; or null.
 * The caller frees it. */
static char *entry_point_of(const struct generated_source *source) {
  const struct host *host = source->host;
  if (source->inclusion == INCLUDES_SOURCE) return NULL;
  if (source->inclusion == INCLUDES_DIRECTIVES && host->entry_point)
    return xstrdup(host->entry_point);
  return source->follows_convention ? convention_entry_point(host->convention.header) : NULL;
}

/* The convention's header as the original would include it, unless it is there already; or null. */
static char *convention_header(const struct generated_source *source) {
  const struct host *host = source->host;
  const char *header = source->follows_convention ? host->convention.header : NULL;
  if (!header || (source->inclusion > INCLUDES_HEADERS && strings_have(&host->headers, header)))
    return NULL;
  char *home = path_parent(host->source), *relative = path_between(home, header);
  char *quoted = xformat("\"%s\"", relative);
  free(relative), free(home);
  return quoted;
}

static json_t *status_view(const struct generated_source *source) {
  const char *status = source->follows_convention ? source->host->convention.status : NULL;
  if (!status) return json_string("EXIT_SUCCESS");
  return text_into_json(
      xformat(strpbrk(status, " (") ? "%s" : "%s ? EXIT_FAILURE : EXIT_SUCCESS", status));
}

static json_t *main_view(const struct generated_source *source, const char *entry_point) {
  json_t *usual = json_array(), *named = json_array();
  VEC_EACH (entry, &source->entries) {
    if (!entry->is_held) json_array_append_new(usual, entry_view(entry));
    if (entry->is_held || source->can_pick_any) json_array_append_new(named, entry_view(entry));
  }
  bool has_main = !entry_point || json_array_size(named);
  return json_pack("{s:b, s:o, s:o, s:s, s:b, s:s?, s:b, s:o}", "is_probe", source->is_probe,
                   "usual", usual, "named", named, "program", source->host->name, "whole",
                   source->inclusion == INCLUDES_SOURCE, "entry_point", entry_point, "has_main",
                   has_main, "status", status_view(source));
}

/* A framework that registers its tests may get its main from a library or another source. */
static bool needs_main(const struct host *host, const struct framework *framework,
                       const char *original) {
  if (!framework->registers_tests) return true;
  return !host->has_runner && (strstr(original, " main(") || strstr(original, "\nmain(") ||
                               strstr(original, " main (") ||
                               (framework->main_macro && strstr(original, framework->main_macro)));
}

/* C89 promises so little, and a pedantic compiler says so. */
static bool has_long_string(const char *code) {
  enum { LONGEST_IN_C89 = 509 };
  for (struct code_token token = token_at(code); token.kind; token = token_after(token))
    if (token.kind == TOKEN_STRING && token.length > LONGEST_IN_C89) return true;
  return false;
}

struct bytes source_render(const struct generated_source *source) {
  const struct host *host = source->host;
  const char *header = NULL;
  const struct framework *framework = framework_of(host, &header);
  struct bytes original = {0}, text = {0}, code = definitions_and_tests(source, framework);
  if (host->source) file_read(host->source, &original);
  bool has_main = needs_main(host, framework, bytes_text(&original));
  char *entry_point = entry_point_of(source);
  json_t *view = main_view(source, entry_point);
  bool hides_main = entry_point && json_is_true(json_object_get(view, "has_main"));
  free(entry_point);
  if (has_main && !framework->main_macro) render(framework->name, view, &code);
  json_decref(view);
  if (host->is_cxx)
    namespaces_follow(bytes_text(&original), source->inclusion != INCLUDES_SOURCE, &code);

  strings_t headers = {0};
  VEC_EACH (draft, &source->drafts)
    VEC_EACH (each, &(*draft)->headers)
      if (!strstr(*each, INJECTION_HEADER)) strings_add_once(&headers, *each);
  char *own = convention_header(source);
  if (own) strings_add_once(&headers, own);
  free(own);
  if (source->is_probe) strings_add(&headers, "\"probe_test.h\"");
  VEC_EACH (draft, &source->drafts)
    if (injection_is_needed(*draft)) strings_add_once(&headers, "\"" INJECTION_HEADER "\"");
  char *includes =
      includes_for(&(struct includes_request){host, bytes_text(&original), source->inclusion,
                                              framework, header, &headers, bytes_text(&code)});
  bool follows_test = source->drafts.count && source->drafts.items[0]->source;
  bool is_plain = !header && !source->follows_convention;
  view = json_pack("{s:s, s:b, s:o?, s:s?, s:o, s:b, s:b, s:b, s:o}", "truth",
                   host->is_cxx ? "bool" : "int", "hides_main", hides_main, "original",
                   follows_test ? text_into_json(escape_path(source->root, host->source)) : NULL,
                   "main_macro", has_main ? framework->main_macro : NULL, "includes",
                   json_string_nocheck(includes), "check",
                   is_plain && strstr(bytes_text(&code), "CHECK"), "check_throws",
                   !framework->registers_tests && strstr(bytes_text(&code), "CHECK_THROWS("),
                   "is_near", strstr(bytes_text(&code), "is_near(") != NULL, "code",
                   json_string_nocheck(bytes_text(&code)));
  json_object_set_new(view, "long_strings",
                      json_boolean(!host->is_cxx && has_long_string(bytes_text(&code))));
  render("calls.c", view, &text);
  json_decref(view);
  free(includes);
  strings_free(&headers);
  bytes_free(&code);
  bytes_free(&original);
  return text;
}

void source_free(struct generated_source *source) {
  VEC_EACH (entry, &source->entries) {
    free(entry->name), free(entry->suite), free(entry->comment);
    strings_free(&entry->lines);
  }
  VEC_FREE(&source->entries);
  VEC_FREE(&source->drafts);
}

static void add_selection(strings_t *arguments, const char *form,
                          const struct source_entry *entry) {
  struct bytes text = {0};
  form_fill(&text, form,
            (const char *[]){entry->name, text_or(entry->draft->fixture, entry->suite)});
  strings_add(arguments, bytes_text(&text));
  bytes_free(&text);
}

bool source_reads_name_from_file(const struct generated_source *source) {
  const char *header = NULL;
  return source->is_probe && !framework_of(source->host, &header)->registers_tests;
}

strings_t source_arguments(const struct generated_source *source,
                           const struct source_entry *entry) {
  const char *header = NULL;
  const struct framework *framework = framework_of(source->host, &header);
  strings_t arguments = {0};
  for (size_t i = 0; entry && i < COUNT_OF(framework->selection) && framework->selection[i]; i++)
    add_selection(&arguments, framework->selection[i], entry);
  if (entry || !framework->registers_tests || source->inclusion != INCLUDES_SOURCE)
    return arguments;
  if (framework->all_ours) {
    strings_add(&arguments, framework->all_ours);
    return arguments;
  }
  struct bytes filter = {0};
  VEC_EACH (each, &source->entries)
    if (!each->is_held)
      bytes_printf(&filter, "%s%s.%s", filter.size ? ":" : "--gtest_filter=",
                   text_or(each->draft->fixture, each->suite), each->name);
  strings_add(&arguments, bytes_text(&filter));
  bytes_free(&filter);
  return arguments;
}

static bool defines(const struct draft *draft, const char *text, const char *place) {
  VEC_EACH (definition, &draft->definitions) {
    const char *start = strstr(text, *definition);
    if (start && place >= start && place < start + strlen(*definition)) return true;
  }
  return false;
}

bool source_entry_has(const struct generated_source *source, const struct source_entry *entry,
                      const char *text, unsigned long line) {
  const char *header = NULL, *place = text;
  while (line-- > 1 && strchr(place, '\n'))
    place = strchr(place, '\n') + 1;
  struct bytes opening = {0};
  append_opening(&opening, framework_of(source->host, &header), entry);
  const char *start = strstr(text, bytes_text(&opening));
  const char *end = start ? strstr(start, "\n}\n") : NULL;
  bytes_free(&opening);
  return (end && place >= start && place <= end) || defines(entry->draft, text, place);
}
