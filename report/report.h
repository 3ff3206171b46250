/* Turns results into files and screens. This header is the interface of report/. After a run, the
 * engine calls report_coverage, report_history, report_gates, report_uncovered, report_write and
 * report_print.
 *
 * A function that can fail returns null, or a message with the cause and the remedy, which the
 * caller frees. history/ and coverage/ may use formats/, and formats/ uses neither. */
#pragma once

#include "model/results.h"
#include "report/ci_job.h"
#include "report/coverage/diff.h"
#include "report/coverage/gcov.h"
#include "report/coverage/uncovered.h"
#include "report/formats/progress.h"
#include "report/formats/screen.h"
#include "report/history/gates.h"
#include "report/history/history.h"
#include "report/merge.h"
#include "support/text.h"

/* Runs gcovr: fills in the results' before, after and files, and writes coverage/ in `out`. No
 * data, or 0 of 0 lines, is a failure. */
char *report_coverage(struct results *results, const struct coverage_data *data, const char *out);

/* Writes every other file of the output directory but cases/. */
char *report_write(const struct results *results, const char *out);

/* For `symtest doctor`: whether gcovr and llvm-cov can be used. Appends a line for each to `found`.
 */
char *report_check_tools(struct bytes *found);

/* The same before a run, but without starting gcovr, which takes longer than many a test suite. */
char *report_find_tools(void);
