/* The numbers that trade time against reach, each with the reason for its value. Changing one
 * changes how well or how fast symtest works, never whether it is correct. Sizes that two processes
 * must agree on are in protocol/, and what users may set is in engine/cli/settings.def. */
#pragma once

#include <stdint.h>

/* ---- Candidates ---- */

enum {
  /* The search lets an input grow to this plus that many times its size. Larger ones run slower,
   * and spread each change thin. */
  CANDIDATE_BASE_BYTES = 4096,
  CANDIDATE_GROWTH_FACTOR = 2,
  CANDIDATE_SPARE_BYTES = 32, /* that one answer may add to a text: room for a long keyword */
};

/* ---- Limits on one run ---- */

enum {
  /* A changed run may pass this many times the original's branches, plus the allowance. That is
   * room for a longer input, and still ends an endless loop within milliseconds. */
  RUN_COST_FACTOR = 8,
  RUN_COST_ALLOWANCE = 1 << 21,
  /* The same in processor time, for loops that no counter shows, as in libc. */
  RUN_CPU_FACTOR = 20,
  RUN_CPU_ALLOWANCE_MS = 30,
  RUN_REPEATABLE_CPU_MS = 250, /* the allowance with --runs: so wide that chance does not decide */
  RUN_WAIT_ALLOWANCE_MS = 100, /* of sleeping, beyond the original's: it finds nothing */
  RUN_FORK_COST = 50000,       /* what a fork counts as, so that a batch of forks ends early too */
  /* The other modes get this many times the time of MODE_PLAIN, as they are about so much slower.
   */
  SLOWDOWN_TRACED = 4,
  SLOWDOWN_SANITIZER = 8,
  SLOWDOWN_COVERAGE = 4,
  COMMAND_TIMEOUT_FACTOR = 10, /* on --test-timeout, for a COMMAND: that runs a whole suite */
};
#define RUN_MS_PER_BRANCH 3e-6 /* a raised limit on cost comes with time to reach it */

/* ---- Processes ---- */

enum {
  FORK_SERVERS_PER_THREAD = 96,    /* each holds a process; one that was closed costs a fork */
  FORK_SERVER_PATIENCE_MS = 30000, /* for a reply: long, as only a stopped server runs into it */
  /* A target keeps its four fork points if there is room. Otherwise its test is run up to the input
   * whenever a server is needed. This is the memory that is allowed for the four. */
  RESIDENT_TARGET_BYTES = 14 << 20,
  MAX_RESIDENT_TARGETS = 2000,        /* keeps the number of processes below usual limits */
  SPARE_DESCRIPTORS_PER_THREAD = 128, /* for its fork servers, and a few more */
};

/* ---- Discovery ---- */

enum {
  DISCOVERY_ROUND_INVOCATIONS = 256, /* enough that threads seldom wait for the end of a round */
  PROBE_NODES = 1 << 20,             /* of a probe's trace; it need not see all of a long one */
  /* The library is taken to be done with a literal after this many calls that do no work on it. */
  PROBE_QUIET_CALLS = 200,
  PROBE_SPARE_CALLS = 64,   /* beyond twice the original's: a changed input may need more */
  PROBE_SEQUENCE_CALLS = 4, /* so many later calls of the reader show a table of other cases */
  PROBE_SEQUENCE_FILES = 3, /* the same for a test that goes through files */
  PROBE_PIN_NODES = 64,     /* a test's search for a byte is a small condition */
  PROBE_FILE_SENTINELS = 2, /* pinned in a file: earlier ones are lines that the test skips */
  /* For each second of --run-timeout. A stress test has many literals, and none of them is worth
   * the time that its runs would take. */
  PROBE_LITERAL_COST_PER_SECOND = 5000000,
  CALIBRATION_NODES = 1 << 8, /* the baseline's trace is not read */
  /* More could not each get a useful share of a minute, and each lengthens calibration. */
  USUAL_CLUSTERS = 400,
};

/* ---- Work: what things take, in about nanoseconds. They need only be roughly right. ---- */

#define WORK_PER_RUN INT64_C(5000)         /* in place */
#define WORK_PER_STREAM_RUN INT64_C(20000) /* the same, if the kernel has to deliver the input */
#define WORK_PER_BRANCH INT64_C(3)
#define WORK_PER_SLOW_BRANCH INT64_C(4) /* in a run that is ended by its limit on cost */
#define WORK_COVERAGE_FACTOR 2          /* on a branch of the coverage variant, which is at -O0 */
#define WORK_PER_BATCH INT64_C(60000)
#define WORK_PER_FORK INT64_C(400000)
#define WORK_PER_KILL INT64_C(250000000) /* a run that its fork server had to end */
#define WORK_PER_TRACE INT64_C(900000)
#define WORK_PER_TRACED_BRANCH INT64_C(20)
#define WORK_PER_NODE INT64_C(100)
#define WORK_PER_SANITIZED_RUN INT64_C(1500000)
#define WORK_PER_SANITIZED_BRANCH INT64_C(40)
#define WORK_PER_LEAK_SEARCH INT64_C(9000000)
#define WORK_PER_BUDGETED_RUN 100000 /* at least, with --runs, where runs are what is scarce */
#define WORK_PER_ENTRY_BYTE 16       /* no time, but a penalty: it favours short entries */

/* ---- Tasks and their scheduling ---- */

#define TASK_WORK 1e7          /* of a usual task: far more than its planning, yet soon merged */
#define TASK_MAX_SECONDS 1.0   /* so that --time is kept, whatever the estimates say */
#define REWARD_MEMORY_WORK 4e8 /* after this much, an arm's old reward counts for a third */
#define REWARD_FLOOR 0.05      /* so that an arm that finds nothing still gets turns */
#define REWARD_WITHOUT_DIRECTION 0.1 /* new hit counts and shortcuts are worth a little */
enum {
  TASKS_PLANNED_PER_THREAD = 4, /* with --runs: enough that one long task leaves no thread idle */
  TASK_MIN_RUNS = 8,            /* of a slow target's task, so that it still gets somewhere */
  NOTABLE_SLOWNESS = 4,         /* below this, a gap between work and time may be noise */
  TASK_MAX_PARENTS = 8,         /* so that one poor entry does not waste a task */
  TASK_MAX_DONORS = 8,          /* a variety to splice from, at the cost of a pointer each */
  TASK_MAX_SEEDS = 64,          /* so that threads share a large set of stored cases */
  TASK_MAX_BACKLOG = 4,         /* sanitizer runs after a task, together about as long as it */
  RANKS_PER_TURN = 4,         /* of a family's inputs with no new coverage, so many start a turn */
  DIFF_FILE_WEIGHT = 16,      /* so that a changed file gets most of the work, but not all */
  DIFF_FUNCTION_WEIGHT = 256, /* and so does a changed function within that file */
  /* A target runs in place until more than this share of such runs, beyond the first few, have had
   * to be done again in a fork. Past that, the first try is wasted. */
  IN_PLACE_FORK_PERCENT = 75,
  IN_PLACE_FREE_FORKS = 16,
  PROGRESS_SAMPLES = 200, /* enough points for the page's plot */
};

/* ---- Budgets: each stage gets one part in this many of all work, so coverage keeps most. ---- */

enum {
  SANITIZE_SHARE = 10,
  FAULT_SHARE = 12,
  LEAKS_SHARE = 16,
  SLOW_SHARE = 16,
  RECOUNT_SHARE = 6,
  TRIM_SHARE = 24,
  LAST_SANITIZE_SHARE = 20, /* of --time, after the search, for cases that had no budget */
  SYNC_POLL_SHARE = 100,    /* of the time, for reading fuzzers' directories */
};
/* Most finds come in the first seconds, before the shares have earned much. */
#define SANITIZE_START_WORK (200 * WORK_PER_SANITIZED_RUN)
#define LEAKS_START_WORK (40 * WORK_PER_LEAK_SEARCH)
#define TRIM_START_WORK (2000 * WORK_PER_BATCH)
#define SYNC_POLL_SECONDS 0.5 /* at least, between two readings */

/* ---- The corpus ---- */

/* An ordinary entry has a merit of 1. As with AFL's favoured entries, most work goes to those that
 * are the cheapest way to some site, and more yet if they found it. */
#define MERIT_CHEAPEST 4
#define MERIT_PROMISING 6
#define MERIT_PARTIAL 0.5               /* it has shown no coverage yet */
#define MUTATION_HEAD_START_WORK 1e6    /* so that merit also decides among entries that had none */
#define MUTATION_SLOWNESS_EXPONENT 0.35 /* slow entries get less work, but are not starved */
enum {
  SELECTION_TOURNAMENT = 48,   /* entries compared for a choice, whatever the size of the queue */
  RETRACE_ONE_IN = 8,          /* a later trace asks about other branches than the first */
  BORROW_ONE_IN = 6,           /* what led one test somewhere may do so for another */
  SHORTCUT_FACTOR = 8,         /* an entry so much cheaper is worth keeping with no new coverage */
  MAX_WAITING_PARTIALS = 1024, /* of a queue: each costs a trace, and most lead nowhere */
  TOKEN_MAX_BYTES = 23,        /* holds most keywords and magic numbers */
  FAMILY_MAX_TOKENS = 512,     /* with more, each would be drawn too seldom */
  ENTRY_MAX_FIELDS = 256,      /* the same */
  FIELD_NODES = 24,            /* a larger condition is a checksum or the like, not a field */
  FEEDBACK_CONTEXT_BYTES = 1 << 17, /* a million bits, and still cheap to copy for each task */
  MINIMISE_IN_PLACE_ABOVE = 4,      /* fewer candidates do not pay for a snapshot */
  MAX_REPORTED_BLOCKERS = 50,       /* nobody reads further */
};

/* ---- Evaluating candidates ---- */

enum {
  /* A dearer find runs under the sanitizers only if it has a new direction or becomes a case. */
  SANITIZE_BELOW_COST = 200000,
  SANITIZE_SAMPLE_RIVALS =
      3,                  /* the sample is the longest of a few runs: short ones were rejected */
  LEAK_SAMPLE_ONE_IN = 4, /* a search for leaks takes several times as long as the run */
  RECHECK_FAULT_ONE_IN = 256, /* a known crash may have a new cause, or no longer be in doubt */
  RECOUNT_AFTER_RUNS = 1000,  /* until then, a target is not worth another fork server */
  SLOW_RETRY_FACTOR = 16,     /* on the limit on cost: tells a long run from an endless one */
  SLOW_RETRY_CPU_MS = 1000,   /* and no longer than a task */
  SLOW_CANDIDATES_KEPT = 3,   /* each takes seconds to triage */
  TRIM_ABOVE_BYTES = 1024,    /* a smaller find is cheap to trace as it is */
  TRIM_RUNS = 48,             /* for one find, which only needs to be much shorter, not shortest */
  TRIM_MAX_PIECES = 16,       /* for the same reason, no piece is smaller than this share, */
  TRIM_MIN_PIECE = 16,        /* or than this many bytes */
};

/* ---- Seeds and mutation ---- */

enum {
  SPLIT_ABOVE_BYTES = 2048,     /* a larger input is often many small cases in a row */
  SPLIT_MIN_STRIDE = 192,       /* a few lines, which is about one such case */
  SPLIT_PIECE_STRIDES = 2,      /* pieces overlap by half, so that a short case lies whole in one */
  SPLIT_MAX_PIECES = 512,       /* one batch */
  MUTATION_CROP_BYTES = 1024,   /* the part of a large entry that is mutated on its own */
  MUTATION_MAX_PIECE = 1024,    /* that one change inserts: enough to pass common buffer sizes */
  MUTATION_ATTEMPTS_FACTOR = 4, /* children that lose a pin are made again, but not for ever */
  /* With --runs, a task of mutation gets these runs and one part in this many of all, so that the
   * solver has its turns in a small budget too. */
  MUTATION_BASE_RUNS = 32,
  MUTATION_RUNS_SHARE = 100,
};

/* ---- What the search asks the solver ---- */

enum {
  SOLVE_WORK_FACTOR = 4,       /* on TASK_WORK, as the trace alone takes a part of it */
  ANSWERS_WORK_FACTOR = 8,     /* on that, for running answers that have been paid for */
  DEEP_SOLVE_MAX_EFFORT = 3,   /* 64 times the usual work; more would hold a thread for seconds */
  SOLVE_FIRST_NODES = 1 << 18, /* of an entry's first trace: most new branches come early */
  SOLVE_PADDING_BYTES = 24,    /* added for a second trace: room for another field or keyword */
  SOLVE_MAX_PARTIALS = 32,     /* from one trace, as each costs another */
  SOLVE_MAX_FAULT_RUNS = 12,   /* under the sanitizers, for the answers of one trace */
  REFUTATIONS_PER_TRY = 16,   /* a fault that is shown impossible costs no run, so it counts less */
  QUERIES_MAX_OPTIONAL = 400, /* of one trace, besides untaken directions: about a batch */
  QUERIES_MAX_PER_SITE = 16,  /* in one trace, so that one loop does not take them all */
  /* A site that has failed so often will probably fail again. After the first number it gets one
   * query a trace, and after the second ever fewer. */
  QUERIES_EAGER_TRIES = 24,
  QUERIES_PATIENT_TRIES = 96,
  QUERIES_EAGER_FAULT_TRIES = 3, /* nearly all possible faults are guarded against */
  QUERIES_EAGER_VALUE_TRIES = 8, /* mutation tries other indexes as well */
  QUERIES_SYSTEM_DIVISOR = 12,   /* most untaken directions in system headers cannot be taken */
};

/* ---- Triage ---- */

/* A hang is a run that passes a thousand times the original's branches, and a billion more. That is
 * seconds of work, which no slow but finite run on so small an input is likely to need. */
#define HANG_COST UINT64_C(1000000000)
enum {
  HANG_COST_FACTOR = 1000,
  /* Its loop shows in the counters of a run that is this much longer than the usual limit. */
  HANG_HOT_COST_FACTOR = 4,
  HANG_HOT_CPU_MS = 500,
  /* Otherwise it is found from a few samples of the stack, late enough to be in the loop, and at
   * different times so that they share only the frames outside it. */
  HANG_SAMPLES = 4,
  HANG_SAMPLE_MS = 100,
  HANG_SAMPLE_STEP_MS = 30,
  LEAKS_BISECTED_PER_RUN = 3, /* each takes several searches for leaks */
  CONFIRM_REPEATS = 2,        /* new processes that must show a fault again, to rule out chance */
  SHRINK_RUNS = 120,          /* for one finding: enough to halve a usual input many times */
  SHRINK_SECONDS = 4,         /* for all findings together, as it comes on top of --time */
};

/* ---- Export ---- */

enum {
  /* A test is for people to read. These keep it short. */
  EXPORT_MAX_CALLS = 256,
  EXPORT_MAX_LATER_CALLS = 24, /* that use or free what the needed calls made */
  EXPORT_MAX_STATEMENTS = 2000,
  EXPORT_MAX_ASSERTIONS = 12,        /* on objects, after one call */
  EXPORT_MAX_ASSERTED_BYTES = 1024,  /* of one text */
  EXPORT_MAX_QUOTED_BYTES = 4096,    /* of a file's case that is repeated in source */
  EXPORT_MAX_OUTPUT_BYTES = 1 << 16, /* that a script compares */
  /* These keep the walk over a large data structure quick. */
  EXPORT_MAX_LVALUES = 128,
  EXPORT_MAX_LEAVES = 4096,
  EXPORT_HANG_CPU_MS = 2000,     /* to record a hang: its calls have all begun by then */
  VALIDATION_TIMEOUT_FACTOR = 4, /* on --run-timeout, for a whole program under the sanitizers */
};
