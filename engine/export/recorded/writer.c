#include "engine/export/recorded/writer.h"

#include "roles/names.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char keywords[] =
    "this new delete class struct enum union int char long short float double bool void true false "
    "const unsigned signed operator template default auto export namespace register "
    "free remove index read write open close time string";

const char *writer_refuse(struct writer *writer, enum refusal_reason reason, const char *detail) {
  refusal_set(&writer->refusal, reason, detail);
  return "0";
}

void writer_include(struct writer *writer, const char *header) {
  draft_add_header(writer->draft, writer_text(writer, "<%s>", header));
}

const char *writer_declarator(struct writer *writer, const char *type, const char *name) {
  if (!type || !*type) return writer_refuse(writer, REFUSAL_UNNAMED_TYPE, name);
  return writer_text(writer, "%s%s%s", type, strchr("*&", type[strlen(type) - 1]) ? "" : " ", name);
}

bool writer_reserve(struct writer *writer, const char *name) {
  return table_add(&writer->names, hash_text(name, 0));
}

void writer_reserve_type(struct writer *writer, const char *type) {
  if (!type) return;
  type = text_or(text_after(type, "const "), type);
  table_add(&writer->names, hash_text(writer_keep(writer, xmemdup(type, strcspn(type, " *&"))), 0));
}

static bool is_usable(const char *wish) {
  if (!wish || !isalpha((uint8_t)*wish) || name_in(wish, keywords)) return false;
  while (isalnum((uint8_t)*wish) || *wish == '_')
    wish++;
  return !*wish;
}

const char *writer_name_among(struct writer *writer, const char *const *wishes, size_t count) {
  const char *stem = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!is_usable(wishes[i])) continue;
    if (writer_reserve(writer, wishes[i])) return writer_text(writer, "%s", wishes[i]);
    if (!stem) stem = wishes[i];
  }
  if (!stem) return writer_name(writer, "value");
  const char *name = writer_text(writer, "other_%s", stem);
  for (unsigned number = 3; !writer_reserve(writer, name); number++)
    name = writer_text(writer, "%s_%u", stem, number);
  return name;
}

const char *writer_last_word(struct writer *writer, const char *name) {
  if (!name) return NULL;
  const char *end = name + strcspn(name, "<");
  while (end > name && !isalpha((uint8_t)end[-1]))
    end--;
  if (end - name > 2 && end[-2] == '_') end -= 2; /* as in node_t */
  const char *start = end;
  while (start > name && islower((uint8_t)start[-1]))
    start--;
  for (bool is_acronym = start == end; start > name && isupper((uint8_t)start[-1]);) {
    start--;
    if (!is_acronym) break;
  }
  char *word = writer_keep(writer, xmemdup(start, end - start));
  for (char *at = word; *at; at++)
    *at = (char)tolower((uint8_t)*at);
  return word;
}

void writer_begin_step(struct writer *writer, enum call_use use) {
  draft_begin_group(writer->draft, use == CALL_NEEDED ? GROUP_NONE : GROUP_SETUP);
}

bool writer_declares(const struct writer *writer, const char *name) {
  VEC_EACH (line, &writer->draft->lines)
    if (line->name && strcmp(line->name, name) == 0) return true;
  return false;
}

void writer_free(struct writer *writer) {
  text_pool_free(&writer->pool);
  VEC_FREE(&writer->holdings);
  VEC_FREE(&writer->closing);
  table_free(&writer->streams);
  table_free(&writer->names);
}
