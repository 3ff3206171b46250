#include "engine/api/print.h"

#include "engine/api/call_printer.h"

static void print_step(struct call_printer *printer, size_t index, bool throws) {
  bool is_new = printer->sequence->items[index].function->result_flags & RESULT_IS_NEW;
  bool keeps_result = !throws && (printer->outputs[index][0].is_used || is_new);
  const char *call = print_call(printer, index, keeps_result);
  if (keeps_result)
    print_result(printer, call, NULL);
  else
    print_code(printer, throws ? "try { %s; } catch (...) {}" : "%s;", call);
}

static char *assemble(const struct call_printer *printer) {
  struct bytes code = {0}, program = {0};
  VEC_EACH (definition, &printer->definitions)
    bytes_printf(&code, "%s\n\n", *definition);
  bytes_printf(&code, "int main(%s) {\n", printer->api->is_cxx ? "" : "void");
  VEC_EACH (statement, &printer->body)
    if (!statement->declarator)
      bytes_printf(&code, "  %s\n", statement->code);
    else if (statement->code)
      bytes_printf(&code, "  %s = %s;\n", statement->declarator, statement->code);
    else
      bytes_printf(&code, "  %s;\n", statement->declarator);
  bytes_printf(&code, "  return 0;\n}\n");
  bytes_printf(&program, "%s", common_includes);
  append_system_includes(&program, bytes_text(&code), printer->api->is_cxx);
  VEC_EACH (header, &printer->api->include_names)
    bytes_printf(&program, "#include \"%s\"\n", *header);
  bytes_printf(&program, "\n%s", bytes_text(&code));
  bytes_free(&code);
  return (char *)program.data;
}

char *sequence_print_run(const struct api *api, const sequence_t *sequence,
                         const struct sequence_log *log) {
  struct call_printer printer = call_printer_create(api, sequence, log);
  for (size_t i = 0; i < sequence->count; i++)
    if (step_end_in(log, i) != STEP_PASSED_OVER)
      print_step(&printer, i, step_end_in(log, i) == STEP_THREW);
  char *program = assemble(&printer);
  call_printer_free(&printer);
  return program;
}
