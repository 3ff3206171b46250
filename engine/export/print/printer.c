#include "engine/export/print/printer.h"

#include "engine/export/escape.h"
#include "support/hash.h"

void *printer_keep(struct printer *printer, void *block) {
  VEC_PUSH(&printer->blocks, block);
  return block;
}

const char *printer_text(struct printer *printer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  return printer_keep(printer, text);
}

void printer_statement(struct printer *printer, enum statement_role role, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(printer->statements, (struct statement){xvformat(format, arguments), role});
  va_end(arguments);
}

const char *printer_refuse(struct printer *printer, enum refusal_reason reason,
                           const char *detail) {
  refusal_set(&printer->refusal, reason, detail);
  return "0";
}

const char *printer_declarator(struct printer *printer, const struct type *type, const char *name) {
  if (!type->name) return printer_refuse(printer, REFUSAL_UNNAMED_TYPE, name);
  bool starred = type->name[strlen(type->name) - 1] == '*';
  return printer_text(printer, "%s%s%s", type->name, starred ? "" : " ", name);
}

const char *printer_name(struct printer *printer, const char *wish) {
  bool usable = wish && *wish && !strpbrk(wish, ".<: ") && strcmp(wish, "this") != 0;
  const char *stem = usable ? printer_keep(printer, escape_identifier(wish)) : "object",
             *name = stem;
  for (unsigned number = 2; !table_add(&printer->names, hash_text(name, 0)); number++)
    name = printer_text(printer, "%s%u", stem, number);
  return name;
}

void printer_free(struct printer *printer) {
  VEC_EACH (block, &printer->blocks)
    free(*block);
  VEC_FREE(&printer->blocks);
  VEC_FREE(&printer->lvalues);
  table_free(&printer->names);
}
