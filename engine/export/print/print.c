#include "engine/export/print/print.h"

#include "engine/debuginfo/debuginfo.h"
#include "engine/export/print/assertions.h"
#include "engine/export/print/expressions.h"
#include "support/hash.h"
#include "support/tuning.h"

/* A call, as far as it has been put into words. */
struct printed_call {
  const struct call *call;
  const struct call_result *result;
  const struct type *type; /* of the object that it constructs, or else of its result */
  const char *arguments, *expression;
};

/* The object of this type that a value points to. */
static const char *expression_of_object(struct printer *printer, struct value value,
                                        const struct type *type, const char *wish) {
  struct type pointer = {TYPE_POINTER, .target = type};
  if (type->name)
    pointer.name = printer_text(printer, "%s%s *", type->is_const ? "const " : "", type->name);
  value.type = &pointer;
  const char *text = expression_of(printer, value, wish);
  if (!strchr(text, ' ')) return *text == '&' ? text + 1 : printer_text(printer, "*%s", text);
  return printer_text(printer, "*(%s)", text);
}

static const char *expression_of_argument(struct printer *printer, const struct function *function,
                                          struct value value, const char *name) {
  const struct type *type = value.type;
  if (!type || (!type_is_reference(type) && !type->in_memory)) {
    const char *text = expression_of(printer, value, name);
    return text ? text : printer_refuse(printer, REFUSAL_PARAMETER_TYPE, function->name);
  }
  bool is_new = !lvalue_at(printer, value.words[0]);
  const char *object =
      expression_of_object(printer, value, type_is_reference(type) ? type->target : type, name);
  struct lvalue *lvalue = lvalue_at(printer, value.words[0]);
  if (lvalue && is_new && type->in_memory) lvalue->is_copied = true;
  return type->kind == TYPE_TEMPORARY ? printer_text(printer, "std::move(%s)", object) : object;
}

/* "parse", "parser->feed", or the class's name for a constructor; null if that has none. */
static const char *expression_of_callee(struct printer *printer,
                                        const struct printed_call *printed) {
  const struct function *function = printed->call->function;
  if (function->kind == FUNCTION_CONSTRUCTOR) return printed->type->name;
  if (function->kind == FUNCTION_FREE) return function->name;
  struct value self = printed->call->arguments.items[0];
  const char *object = expression_of_object(printer, self, self.type->target, NULL);
  return *object == '*' ? printer_text(printer, "%s->%s", object + 1, function->name)
                        : printer_text(printer, "%s.%s", object, function->name);
}

static void put_into_words(struct printer *printer, struct printed_call *printed) {
  const struct call *call = printed->call;
  const struct function *function = call->function;
  const members_t *parameters = &function->parameters;
  bool constructs = function->kind == FUNCTION_CONSTRUCTOR;
  printed->type = constructs ? parameters->items[0].type->target : function->result;
  const char *callee = expression_of_callee(printer, printed);
  struct bytes list = bytes_copy("", 0);
  for (size_t i = function->kind == FUNCTION_METHOD; i < call->arguments.count; i++) {
    const char *name =
        i + constructs < parameters->count ? parameters->items[i + constructs].name : NULL;
    bytes_printf(&list, "%s%s", list.size ? ", " : "",
                 expression_of_argument(printer, function, call->arguments.items[i], name));
  }
  if (call->is_incomplete || !callee)
    printer_refuse(printer, REFUSAL_MISSING_ARGUMENTS, function->name);
  printed->arguments = printer_keep(printer, list.data);
  printed->expression = printer_text(printer, "%s(%s)", callee ? callee : "", printed->arguments);
}

static const char *declare_result(struct printer *printer, const struct printed_call *printed) {
  const struct type *type = printed->type;
  const char *name = printer_name(printer, "result");
  const char *declarator = type_is_reference(type) ? printer_text(printer, "auto &&%s", name)
                           : type->kind == TYPE_OTHER && printer->request->is_cxx
                               ? printer_text(printer, "auto %s", name)
                               : printer_declarator(printer, type, name);
  printer_statement(printer, STATEMENT_CALL, "%s = %s;", declarator, printed->expression);
  return name;
}

static void mark_named(struct lvalue *lvalue) {
  if (lvalue) lvalue->is_named = true;
}

/* For a constructor, or a function that returns an object by address. */
static void print_construction(struct printer *printer, const struct printed_call *printed) {
  uint64_t address = printed->call->result_address;
  struct lvalue *old = lvalue_at(printer, address);
  if (old && old->address == address) old->is_copied = true;
  const char *name = NULL;
  if (printed->call->function->kind == FUNCTION_CONSTRUCTOR) {
    const struct object *object = memory_object_at(printer->memory, address);
    name = printer_name(printer, object ? object->name : NULL);
    printer_statement(printer, STATEMENT_CALL, *printed->arguments ? "%s(%s);" : "%s%s;",
                      printer_declarator(printer, printed->type, name), printed->arguments);
  } else {
    name = declare_result(printer, printed);
  }
  mark_named(lvalue_add(printer, name, printed->type, address));
}

static void print_returned(struct printer *printer, const struct printed_call *printed) {
  const struct type *type = printed->type;
  uint64_t result = printed->result->value;
  const struct object *object = memory_object_at(printer->memory, result);
  const struct lvalue *known = lvalue_at(printer, result);
  bool is_new =
      object && object->made_by_library && !(known && known->is_named && known->address == result);
  if (printed->call->result_address) {
    print_construction(printer, printed);
  } else if (type_is_reference(type) && object) {
    mark_named(lvalue_add(printer, declare_result(printer, printed), type->target, result));
  } else if (type->kind == TYPE_POINTER && is_new) {
    const char *name = declare_result(printer, printed);
    assert_value(printer, STATEMENT_RESULT_CHECK, name, type, result);
    mark_named(lvalue_add_target(printer, name, type, result));
  } else if (printer->request->faults ||
             !assert_value(printer, STATEMENT_CALL, printed->expression, type, result)) {
    printer_statement(printer, STATEMENT_CALL, "%s;", printed->expression);
  }
}

/* Destructors are left to the variables' scopes. The pass records each under the name "~". */
static bool is_destructor(const struct call *call) {
  return call->callee == debuginfo_callee_hash("~") ||
         (call->function && *call->function->name == '~');
}

static void print_call(struct printer *printer, const struct call *call,
                       const struct call_result *result) {
  struct printed_call printed = {call, .result = result};
  bool is_printed = !is_destructor(call);
  if (is_printed && !call->function) {
    printer_refuse(printer, REFUSAL_NO_DEBUG_INFORMATION, NULL);
    return;
  }
  printer->call_start = printer->statements->count;
  if (is_printed) {
    memory_seek(printer->memory, call->before);
    table_add(&printer->names, hash_text(call->function->name, 0));
    print_test_changes(printer);
    put_into_words(printer, &printed);
  }
  memory_seek(printer->memory, result->after);
  if (is_printed && result->end == CALL_RETURNED) print_returned(printer, &printed);
  if (is_printed && result->end != CALL_RETURNED)
    printer_statement(printer, STATEMENT_CALL,
                      result->end == CALL_UNWOUND ? "CHECK_THROWS(%s);" : "%s;",
                      printed.expression);
  assert_changes(printer, !is_printed || result->end != CALL_RETURNED);
}

/* In C, a call that unwound left by longjmp, which a printed test cannot catch. */
static bool can_print(const struct print_request *request, const struct call_result *result) {
  return result->end == CALL_RETURNED ||
         (result->end == CALL_UNWOUND ? request->is_cxx : request->faults);
}

struct refusal print_program(const struct print_request *request, statements_t *statements) {
  struct program *program = request->program;
  struct printer printer = {request, &program->memory, .statements = statements};
  size_t next = 0; /* the index after that of the last call printed */
  for (size_t i = 0; i < program->calls.count && !printer.refusal.reason; i++) {
    const struct call_result *result = &request->observation->results.items[i];
    if (!request->selection->calls[i]) continue;
    if (!can_print(request, result)) break;
    print_call(&printer, &program->calls.items[i], result);
    next = i + 1;
    if (statements->count > EXPORT_MAX_STATEMENTS) printer_refuse(&printer, REFUSAL_TOO_LONG, NULL);
  }
  if (next <= program->input_call) printer_refuse(&printer, REFUSAL_CALL_DOES_NOT_RETURN, NULL);
  printer.call_start = statements->count;
  memory_seek(printer.memory, next < program->calls.count ? program->calls.items[next].before
                                                          : printer.memory->changes.count);
  print_frees(&printer);
  printer_free(&printer);
  return printer.refusal;
}

void statements_free(statements_t *statements) {
  VEC_EACH (statement, statements)
    free(statement->text);
  VEC_FREE(statements);
}
