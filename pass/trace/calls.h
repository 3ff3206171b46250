/* Traces calls and returns. Labels go through the slots of `struct thread_state`, so no function's
 * type changes, and either side may be code that is not instrumented. */
#pragma once

#include "pass/trace/body.h"

/* A call, invoke or callbr. After an invoke, the body's block is on the edge of a normal return. */
void trace_call(struct body *body);
void trace_return(struct body *body);

/* On entry to the function: takes the labels that its caller passed. */
void receive_arguments(struct body *body);
void forget_passed_labels(struct body *body);

/* Calls this function of the C library instead of the current instruction, with three arguments. */
void call_model(struct body *body, const char *name);
