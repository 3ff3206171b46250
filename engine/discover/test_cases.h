/* Turns the tests that a runner knows into those that reports count. A test whose program holds the
 * cases of a framework is replaced by them, provided that they account for all that it ran and
 * agree with its verdict; otherwise it stays one test. */
#pragma once

#include "engine/discover/process_notes.h"
#include "model/results.h"

/* Each test comes with its output, and each process with its test's index. Every name in the result
 * is unique, and only failures keep their output. */
test_results_t test_cases_of(const test_results_t *tests, const noted_processes_t *processes);
