/* The rules that tell when a sequence of new calls may have misused the library. Such a fault is
 * dropped, and no report counts it. The rules only read; they run nothing. docs/calls.md lists
 * them. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/triage/stack.h"

/* A sequence, and one of the reports of its run under the sanitizers. */
struct call_evidence {
  const struct triage_options *options;
  const struct api *api;
  const sequence_t *sequence;
  const struct sequence_log *log;
  const struct sanitizer_report *report;
};

/* The doubts (enum step_doubt) of the steps from `first` on that bear on the fault. */
unsigned misuse_doubts(const struct call_evidence *evidence, size_t first);

/* Whether the fault is a misuse that a shorter sequence would not cure. This is cheap. */
bool misuse_is_plain(const struct call_evidence *evidence);

/* The same and more, for a sequence that is as short as it can be. */
bool misuse_remains(const struct call_evidence *evidence);

/* Whether one of a run's reports is of an assertion, an abort or a trap. */
bool misuse_is_refused(const sanitizer_reports_t *reports);

/* Whether a step has made objects hold each other. */
bool misuse_closes_cycle(const struct call_evidence *evidence);

/* Whether the sequence passes a null, even where that is legal. */
bool misuse_passes_null(const sequence_t *sequence);

/* Whether the fault is in a block that the interpreter made for a text. */
bool misuse_overruns_text(const struct call_evidence *evidence);

/* Whether it may come from a null, or from a count that is still 0. */
bool misuse_meets_nothing(const struct sanitizer_report *report);

/* Whether it uses freed memory after a call that ends an object, which another may have needed. */
bool misuse_follows_release(const struct call_evidence *evidence);

/* Whether it follows a null after a call that made one object from, or part of, another. Where one
 * type stands for many, as in JSON, such a call may have been given an object for an array. */
bool misuse_follows_joining(const struct call_evidence *evidence);
