/* The writer's text, names and memory. */
#include "engine/export/writer.h"

#include "engine/export/spell.h"
#include "support/hash.h"

void *writer_keep(struct writer *writer, void *block) {
  VEC_PUSH(&writer->blocks, block);
  return block;
}

const char *writer_text(struct writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  return writer_keep(writer, text);
}

void writer_line(struct writer *writer, enum depth depth, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(writer->listing, (struct line){xvformat(format, arguments), depth});
  va_end(arguments);
}

const char *writer_refuse(struct writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!writer->refusal) writer->refusal = xvformat(format, arguments);
  va_end(arguments);
  return "0";
}

const char *writer_declarator(struct writer *writer, const struct type *type, const char *name) {
  if (!type->name) return writer_refuse(writer, "the type of %s has no name", name);
  bool starred = type->name[strlen(type->name) - 1] == '*';
  return writer_text(writer, "%s%s%s", type->name, starred ? "" : " ", name);
}

const char *writer_name(struct writer *writer, const char *wish) {
  bool usable = wish && *wish && !strpbrk(wish, ".<: ") && strcmp(wish, "this") != 0;
  const char *stem = usable ? writer_keep(writer, spell_identifier(wish)) : "object", *name = stem;
  for (unsigned number = 2; !table_add(&writer->names, hash_text(name, 0)); number++)
    name = writer_text(writer, "%s%u", stem, number);
  return name;
}

const struct symbol *writer_symbol(const struct writer *writer, uint64_t address) {
  const struct named_address *nearest = NULL;
  VEC_EACH (module, &writer->subject.story->modules)
    if (module->address <= address && (!nearest || module->address > nearest->address))
      nearest = module;
  if (!nearest) return NULL;
  size_t count = 0;
  const struct symbol *symbols = symbolizer_find(writer->subject.symbolizer, nearest->name,
                                                 address - nearest->address, &count);
  return *symbols[count - 1].linkage_name ? &symbols[count - 1] : NULL;
}

void writer_free(struct writer *writer) {
  VEC_EACH (block, &writer->blocks)
    free(*block);
  VEC_FREE(&writer->blocks);
  VEC_FREE(&writer->places);
  table_free(&writer->names);
}
