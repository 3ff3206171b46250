/* The runner: begins each run with its candidate, catches its end, and writes its result. */
#pragma once

#include "protocol/fork_server.h"
#include "runtime/base/input.h"

/* The signals that the test had blocked when it reached the input. */
extern uint64_t runner_signal_mask;

/* Notes the sanitizer's handlers for fatal signals, before the test can replace them. */
void runner_remember_handlers(void);

/* In a fork server: does once what every runner would have to. */
void runner_prepare(struct control *control, struct input_shape shape, int report_fd,
                    int stderr_fd);

/* In a new runner: begins the batch's next run. Given a socket to the fork server as `link`, it
 * runs in place, and returns once for each run. */
const struct candidate *runner_start(int link);

bool runner_is_running(void);
bool runner_is_in_place(void);

/* This run is known not to leak. */
void runner_spare_leak_check(void);

/* Where a driver tells the engine of its run. */
struct sequence_log *runner_sequence_log(void);

/* Whether the runner's handler for this signal must stay, whatever the test asks for. */
bool runner_owns_signal(int signal);

/* Whether this run began at KEY_START, and its input is still to come. */
bool runner_awaits_input(void);

/* For a run that began at KEY_START: the candidate, if this is the input that it waits for. */
const struct candidate *runner_reach_late_input(const struct reached_input *input);

/* The run is about to read a file that is not its input; see batch.last_file. */
void runner_note_other_file(void);

/* Ends the run if it has cost too much. A timer calls it, by way of the trap handler. */
void runner_check_cost(void);

/* Ends the run as passed, because its test case is over or a rule in protocol/calls.h says so. */
_Noreturn void runner_end_run(void);

/* Ends the run as one from which nothing follows; see OUTCOME_DROPPED. */
_Noreturn void runner_drop_run(void);

/* Ends the run as OUTCOME_FAULT though no signal came, with this as its `fault_key`. */
_Noreturn void runner_suspect_fault(uint32_t key);

/* Ends the run. In a process that the test forked, it only exits. */
_Noreturn void runner_finish(enum outcome outcome, int status);
