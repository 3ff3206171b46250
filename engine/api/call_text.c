#include "engine/api/call_text.h"

#include <ctype.h>
#include <string.h>

const char common_includes[] = "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n";

void call_text_free(struct call_text *text) {
  if (!text) return;
  VEC_EACH (value, &text->values)
    VEC_FREE(&value->assignments);
  VEC_FREE(&text->values);
  strings_free(&text->strings);
  free(text);
}

void form_expand(struct bytes *sink, const char *form, const char *(*value_text)(void *, int),
                 void *context) {
  for (const char *at = form; *at;) {
    if (*at != '$' || !isdigit((uint8_t)at[1])) {
      bytes_append(sink, at++, 1);
      continue;
    }
    char *rest;
    const char *text = value_text(context, strtol(at + 1, &rest, 10));
    if (*text == '&' && at > form && at[-1] == '*') { /* *&x is x */
      bytes_resize(sink, sink->size - 1);
      text++;
    }
    bool is_member = *text == '&' && !strncmp(rest, "->", 2); /* &x->y is to be x.y */
    bytes_printf(sink, is_member ? "%s." : "%s", text + is_member);
    at = is_member ? rest + 2 : rest;
  }
}

void append_declaration(struct bytes *sink, const char *type, const char *name) {
  if (strpbrk(type, "(["))
    bytes_printf(sink, "__typeof__(%s) %s", type, name);
  else
    bytes_printf(sink, "%s%s%s", type, strchr("*&", type[strlen(type) - 1]) ? "" : " ", name);
}

void append_assignment(struct bytes *sink, const char *variable,
                       const struct assignment *assignment, const char *value) {
  if (assignment->text_room)
    bytes_printf(sink, "strncpy(%s%s, %s, %zu);", variable, assignment->member, value,
                 assignment->text_room);
  else
    bytes_printf(sink, "%s%s = %s;", variable, assignment->member, value);
}

static const char *text_at(void *texts, int index) { return ((const char **)texts)[index]; }

void append_stub(struct bytes *sink, const struct api_stub *stub, const char *name,
                 const char *feed) {
  form_expand(sink, stub->definition, text_at, (const char *[]){name, feed});
}

void append_system_includes(struct bytes *sink, const char *code, bool is_cxx) {
  static const struct {
    const char *header, *signs[2];
  } needs[] = {
      {"math.h", {"INFINITY", "NAN"}},
      {"string.h", {"strncpy(", "memcpy("}},
      {"sys/stat.h", {" mkdir(", " mkdir("}},
      {"memory", {"std::unique_ptr<", "std::shared_ptr<"}},
      {"sstream", {"std::istringstream", "std::ostringstream"}},
      {"string", {"std::string", "std::basic_string<"}},
      {"utility", {"std::move(", "std::pair<"}},
  };
  for (size_t i = 0; i < COUNT_OF(needs); i++)
    if ((is_cxx || strchr(needs[i].header, '.')) &&
        (strstr(code, needs[i].signs[0]) || strstr(code, needs[i].signs[1])))
      bytes_printf(sink, "#include <%s>\n", needs[i].header);
}
