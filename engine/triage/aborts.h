/* The sanitizers see only SIGABRT. The stack and standard error tell what raised it, and why. */
#pragma once

#include "engine/triage/rules.h"
#include "engine/triage/stack.h"

/* FAULT_CLASS_ABORT, FAULT_CLASS_ASSERTION or FAULT_CLASS_UNCAUGHT. */
enum fault_class abort_classify(const frames_t *stack);

/* Whether a run with these reports ended since nothing caught an exception of the library's. */
bool abort_is_library_throw(const struct triage_options *options,
                            const sanitizer_reports_t *reports);

/* The finding's message, which the caller frees. Fills in what the evidence has for aborts. */
char *abort_explain(const struct triage_options *options, const struct target *target,
                    const frames_t *stack, struct evidence *evidence);
