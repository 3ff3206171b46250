/* A call trace as the runtime would write it, of a test of this library:
 *
 *   enum mode { LAX, STRICT };
 *   struct doc *parse(const char *text, enum mode mode);
 *   int count(struct doc *doc);
 *   void release(struct doc *doc); */
#pragma once

#include "engine/execute/lift.h"
#include "protocol/call_trace.h"

#include <string.h>

#define TEXT_ADDRESS UINT64_C(0x7ff000001000)
#define DOC_ADDRESS UINT64_C(0x502000000010)

enum callee { PARSE = 1, COUNT, RELEASE };

static const struct type void_type = {TYPE_VOID, .name = "void"},
                         int_type = {TYPE_INTEGER, "int", 4, .is_signed = true},
                         char_type = {TYPE_INTEGER, "char", 1, .is_const = true, .is_signed = true},
                         text_type = {TYPE_POINTER, "const char *", 8, .target = &char_type},
                         doc_type = {TYPE_OTHER, .name = "struct doc"},
                         doc_pointer = {TYPE_POINTER, "struct doc *", 8, .target = &doc_type};
static struct member enumerators[] = {{"LAX", .offset = 0}, {"STRICT", .offset = 1}};
static const members_t modes = {enumerators, 2, 0};
static const struct type mode_type = {TYPE_ENUM, "enum mode", 4, .members = &modes};
static struct member parse_parameters[] = {{"text", .type = &text_type},
                                           {"mode", .type = &mode_type}},
                     doc_parameters[] = {{"doc", .type = &doc_pointer}};
static const struct function functions[] = {
    [PARSE] = {FUNCTION_FREE, false, "parse", &doc_pointer, {parse_parameters, 2, 0}},
    [COUNT] = {FUNCTION_FREE, false, "count", &int_type, {doc_parameters, 1, 0}},
    [RELEASE] = {FUNCTION_FREE, false, "release", &void_type, {doc_parameters, 1, 0}}};

static inline void log_record(struct bytes *log, uint32_t kind, uint64_t address,
                              const void *payload, size_t size) {
  bytes_append(log, &(struct call_record){kind, size, address}, sizeof(struct call_record));
  bytes_append(log, payload, size);
}

static inline void log_object(struct bytes *log, uint32_t storage, uint64_t address,
                              const char *text) {
  struct bytes payload =
      bytes_copy(&(struct traced_object){.storage = storage}, sizeof(struct traced_object));
  bytes_append(&payload, text, strlen(text) + 1);
  log_record(log, TRACED_OBJECT, address, payload.data, payload.size);
  bytes_free(&payload);
}

static inline void log_call(struct bytes *log, enum callee callee, uint64_t first,
                            uint64_t second) {
  struct traced_call call = {.event = {.site = callee,
                                       .callee = callee,
                                       .argument_count = functions[callee].parameters.count,
                                       .arguments = {first, second}}};
  log_record(log, TRACED_CALL, 0, &call, sizeof call);
}

static inline void log_return(struct bytes *log, uint32_t kind, uint64_t value) {
  log_record(log, TRACED_RETURN, value, &kind, sizeof kind);
}

/* doc = parse(text, STRICT), where the text is the changed input. */
static inline void log_parse(struct bytes *log, const char *text) {
  log_record(log, TRACED_INPUT, 0, "", 0);
  log_object(log, TRACED_ON_STACK, TEXT_ADDRESS, text);
  log_call(log, PARSE, TEXT_ADDRESS, 1);
  log_object(log, TRACED_ON_HEAP, DOC_ADDRESS, "state");
  log_return(log, RESULT_POSITIVE, DOC_ADDRESS);
}

/* The same, then count(doc), which gives -2, and release(doc). */
static inline struct bytes log_of_whole_test(const char *text) {
  struct bytes log = {0};
  log_parse(&log, text);
  log_call(&log, COUNT, DOC_ADDRESS, 0);
  log_return(&log, RESULT_NEGATIVE, (uint64_t)-2);
  log_call(&log, RELEASE, DOC_ADDRESS, 0);
  log_record(&log, TRACED_GONE, DOC_ADDRESS, "", 0);
  log_return(&log, RESULT_NONE, 0);
  return log;
}

static inline struct lifted_run lift_log(const struct bytes *log) {
  return lift_run(&(struct run){.call_trace = log, .sanitizer_output = "", .errors = ""});
}

static inline void type_calls(struct program *program) {
  VEC_EACH (call, &program->calls)
    lift_call_types(program, call, &functions[call->callee]);
}
