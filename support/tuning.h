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
  RUN_UNOPTIMISED_FACTOR = 4, /* on that, where a search runs a candidate in the coverage variant */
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
  /* Under a control group's limit on memory. A thread with its servers and the solver takes about
   * the first. One run under the sanitizers may take twice --run-memory, and so half of the limit;
   * the fork points get the other half. */
  MEMORY_PER_JOB_MB = 256,
  RUN_MEMORY_SHARE = 4,
  RESIDENT_MEMORY_SHARE = 2,
};

/* ---- Discovery ---- */

enum {
  DISCOVERY_FEW_TESTS = 256, /* invocations that a short search has time to look into */
  DISCOVERY_MAX_PARTS = 8,   /* each passes through the test, which more would spend most time on */
  PROBE_NODES = 1 << 20,     /* of a probe's trace; it need not see all of a long one */
  /* The library is taken to be done with a literal after this many calls that do no work on it. */
  PROBE_QUIET_CALLS = 200,
  PROBE_SPARE_CALLS = 64,   /* beyond twice the original's: a changed input may need more */
  PROBE_SEQUENCE_CALLS = 4, /* so many later calls of the reader show a table of other cases */
  PROBE_SEQUENCE_FILES = 3, /* the same for a test that goes through files */
  PROBE_PIN_NODES = 64,     /* a test's search for a byte is a small condition */
  PROBE_FILE_SENTINELS = 2, /* pinned in a file: earlier ones are lines that the test skips */
  /* For each second of --run-timeout. A stress test has many literals, and only a few of them are
   * worth the time that longer runs take. Those may cost some times as much, each and together. */
  PROBE_LITERAL_COST_PER_SECOND = 5000000,
  PROBE_LONG_FACTOR = 20,
  PROBE_ALLOWANCE_FACTOR = 60,
  PROBE_COST_PER_CALL = 100,  /* recording a call takes about as long as so many branches */
  CALIBRATION_NODES = 1 << 8, /* the baseline's trace is not read */
  CALIBRATION_ROUNDS = 3, /* of representatives that a cluster tries; each runs its test again */
  /* More could not each get a useful share of a minute, and each lengthens calibration. */
  USUAL_CLUSTERS = 400,
  FEW_INPUTS = 64, /* with no more, each can be explored by itself however alike they look */
  PROBE_LONG_TEST_SECONDS = 2,       /* a shorter one is not worth leaving after its last input */
  PROBE_CACHE_MAX_BYTES = 128 << 20, /* read in a moment, and room for some 10,000 large probes */
};
#define CALIBRATION_SLICE_SECONDS 0.02 /* about as long as a task */
#define PROBE_SLICE_SECONDS 0.05       /* longer, since each batch of probes has to be clustered */
/* Before the search, for probing and again for calibrating: all that a small suite needs. A search
 * that is shorter than the second figure can do little of that itself, and gets the difference. */
#define HEAD_START_SECONDS 0.25
#define SHORT_SEARCH_SECONDS 5.0
enum {
  PREPARATION_SHARE = 2, /* of the threads, while any is left: it adds whole targets */
  LATE_TARGETS = 4096,   /* room in the corpus; far more than clustering leaves */
  VOCABULARY_GROWTH = 4, /* new calls get the tests' values afresh after so small a part more */
};

/* ---- --total-time: each phase may take this part of the time that is left when it starts. ---- */

/* Kept for ending the test processes and writing the reports: so many seconds and this part of the
 * whole, but no more than the last part. gcovr must end when the final part of that is left. */
#define TOTAL_REPORT_SECONDS 2.5
#define TOTAL_REPORT_PART 0.03
#define TOTAL_REPORT_MAX_PART 0.3
#define TOTAL_WRITING_PART 0.2
/* The first runs beside the second, from the same moment; so probing has the difference at least.
 */
#define TOTAL_BACKGROUND_PART 0.4
#define TOTAL_PROBING_PART 0.55
#define LATE_RUN_SECONDS 0.25 /* past its phase's end, so that only a slow run is lost */
#define TOTAL_BASE_PART 0.5
#define TOTAL_SEARCH_PART 0.75 /* the steps after it take up to a third as long */
#define TOTAL_CHECK_PART 0.2   /* each of those that only may find more */
#define TOTAL_VERDICT_PART 0.6 /* each of those that report what has been found */

/* How many times its own limit a test gets. An inner loop at -O0 with counters can be slower still,
 * so no test gets less than --test-timeout. */
enum { OWN_TIMEOUT_FACTOR = 10 };
/* For a test with no limit, unless --test-timeout is given. It is far more often slow than stuck,
 * since the project's own CI waits for it too. */
enum { OPEN_TEST_TIMEOUT_S = 900 };
/* A program that takes longer than this to list its cases is running them instead. */
enum { LIST_CASES_TIMEOUT_MS = 10000 };
/* A test that is started again gets this many times what it took in the suite, if that is more than
 * --test-timeout. The sanitizers make it about three times slower, and threads share the cores. */
enum { RESTART_TIMEOUT_FACTOR = 10 };

/* ---- Work: what things take, in about nanoseconds. They need only be roughly right. ---- */

#define WORK_PER_RUN INT64_C(5000)           /* in place */
#define WORK_PER_STREAM_RUN INT64_C(20000)   /* the same, if the kernel has to deliver the input */
#define WORK_PER_SEQUENCE_RUN INT64_C(30000) /* the same, if the heap is watched */
#define WORK_PER_BRANCH INT64_C(3)
#define WORK_PER_SLOW_BRANCH INT64_C(4) /* in a run that is ended by its limit on cost */
#define WORK_COVERAGE_FACTOR 2          /* on a branch of the coverage variant, which is at -O0 */
#define WORK_PER_BATCH INT64_C(60000)
#define WORK_PER_FORK INT64_C(400000)
#define WORK_PER_KILL INT64_C(250000000) /* a run that its fork server had to end */
#define WORK_PER_TRACE INT64_C(900000)
#define WORK_PER_TRACED_BRANCH INT64_C(20)
#define WORK_PER_SOLVED_BRANCH INT64_C(600) /* the same, with the queries and runs that follow */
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
  TRACE_IN_PLACE_AFTER = 16, /* traces of a target: a snapshot costs as much as several forks */
  PROGRESS_SAMPLES = 200,    /* enough points for the page's plot */
};

/* ---- Budgets: each stage gets one part in this many of all work, so coverage keeps most. ---- */

enum {
  SANITIZE_SHARE = 10,
  FAULT_SHARE = 12,
  LEAKS_SHARE = 16,
  SLOW_SHARE = 16,
  RECOUNT_SHARE = 9,
  TRIM_SHARE = 24,
  GROWTH_SHARE = 32,
  WORDS_SHARE = 16,
  STREAKS_SHARE = 32,
  REDUCTION_SHARE = 6,
  COMBINATIONS_SHARE = 64,
  LAST_SANITIZE_SHARE = 20, /* of --time, after the search, for cases that had no budget */
  SYNC_POLL_SHARE = 100,    /* of the time, for reading fuzzers' directories */
  TRIAGE_SHARE = 5,         /* of --time, for verdicts and hangs; most searches need far less */
  /* About what one takes. None starts with less left, so a short search is not spent on them. */
  TRIAGE_VERDICT_SECONDS = 2,
  TRIAGE_HANG_SECONDS = 5,
};
/* Coverage grows fastest at first, and all other stages gain from it. So in this part of --time
 * they get little, and they have their start after it. */
#define OPENING_PART 0.08
#define TRIAGE_VERDICTS_FROM 0.4 /* of the search: by then it has come upon most faults often */
/* Most finds come in the first seconds, before the shares have earned much. */
#define SANITIZE_START_WORK (200 * WORK_PER_SANITIZED_RUN)
#define LEAKS_START_WORK (40 * WORK_PER_LEAK_SEARCH)
#define GROWTH_START_WORK (500 * WORK_PER_FORK)
#define COMBINATIONS_START_WORK (WORK_PER_STREAM_RUN * 20 * COMBINATION_RUNS)
#define WORDS_START_WORK (WORK_PER_STREAM_RUN * 20 * FAMILY_MAX_WORDS)
#define STREAKS_START_WORK (2 * STREAK_MAX_BYTES * WORK_PER_TRACE)
#define TRIM_START_WORK (2000 * WORK_PER_BATCH)
#define SYNC_POLL_SECONDS 0.5 /* at least, between two readings */

/* ---- The corpus ---- */

/* Room for the sites of plugins that only a changed input loads. Each task copies the feedback, so
 * this is kept below the size of its table of contexts. */
enum { LATE_SITES = 1 << 15 };

/* An ordinary entry has a merit of 1. As with AFL's favoured entries, most work goes to those that
 * are the cheapest way to some site, and more yet if they found it. */
#define MERIT_CHEAPEST 4
#define MERIT_PROMISING 6
#define MERIT_RARE 10                   /* on its rarity_value */
#define MERIT_PARTIAL 0.5               /* it has shown no coverage yet */
#define MERIT_LEAD 8                    /* there are few, and each is close to new code */
#define MUTATION_HEAD_START_WORK 1e6    /* so that merit also decides among entries that had none */
#define MUTATION_SLOWNESS_EXPONENT 0.35 /* slow entries get less work, but are not starved */
enum {
  ENTRY_RARE_SITES = 4,      /* that it keeps track of */
  SELECTION_TOURNAMENT = 48, /* entries compared for a choice, whatever the size of the queue */
  RETRACE_ONE_IN = 8,        /* a later trace asks about other branches than the first */
  /* Where many entries wait that add only hit counts, their first traces give less than that. */
  SWAMPED_ABOVE = 32,
  SWAMPED_RETRACE_ONE_IN = 2,
  BORROW_ONE_IN = 6,           /* what led one test somewhere may do so for another */
  SHORTCUT_FACTOR = 8,         /* an entry so much cheaper is worth keeping with no new coverage */
  MAX_WAITING_PARTIALS = 1024, /* of a queue: each costs a trace, and most lead nowhere */
  TOKEN_MAX_BYTES = 23,        /* holds most keywords and magic numbers */
  FAMILY_MAX_TOKENS = 512,     /* with more, each would be drawn too seldom */
  FAMILY_MAX_WORDS = 512,      /* one batch */
  FAMILY_MAX_FRAGMENTS = 4096,
  FRAGMENTS_OF_KIND = 128,          /* so that the kinds which come late find room */
  FRAGMENT_MAX_BYTES = 256,         /* a longer one is most of an input */
  ENTRY_MAX_FIELDS = 256,           /* the same */
  FIELD_NODES = 24,                 /* a larger condition is a checksum or the like, not a field */
  FEEDBACK_CONTEXT_BYTES = 1 << 17, /* a million bits, and still cheap to copy for each task */
  MINIMISE_TARGETS_AT_ONCE = 32, /* bounds the memory for the sites that their candidates reach */
  MINIMISE_IN_PLACE_ABOVE = 4,   /* fewer candidates do not pay for a snapshot */
  MAX_REPORTED_BLOCKERS = 50,    /* nobody reads further */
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
  SPLIT_ABOVE_BYTES = 2048,   /* a larger input is often many small cases in a row */
  SPLIT_MIN_STRIDE = 192,     /* a few lines, which is about one such case */
  SPLIT_PIECE_STRIDES = 2,    /* pieces overlap by half, so that a short case lies whole in one */
  SPLIT_MAX_PIECES = 512,     /* one batch */
  MUTATION_CROP_BYTES = 1024, /* the part of a large entry that is mutated on its own */
  MUTATION_MAX_PIECE = 1024,  /* that one change inserts: enough to pass common buffer sizes */
  TEXT_AS_BINARY_ONE_IN = 8,  /* of its changes, since a binary input may happen to have no zero */
  MUTATION_ATTEMPTS_FACTOR = 4, /* children that lose a pin are made again, but not for ever */
  /* With --runs, a task of mutation gets these runs and one part in this many of all, so that the
   * solver has its turns in a small budget too. */
  MUTATION_BASE_RUNS = 32,
  MUTATION_RUNS_SHARE = 100,
};

/* ---- The shape of an input ---- */

enum {
  SHAPE_MAX_READS = 1 << 13, /* of a trace: the start of a long input shows its kinds of span */
  SHAPE_MAX_SPANS = 128,
  SHAPE_MAX_LENGTHS = 16,
  SHAPE_MAX_AWAITED = 7,
  SHAPE_END_BYTES = 2,  /* a reader may leave so many of the last unread, once it sees the end */
  SHAPE_MAX_HEADER = 8, /* bytes between a length and what it measures, such as a chunk's type */
  STRUCTURE_ONE_IN = 3, /* of the children of an entry that has spans */
  STRUCTURE_BINARY_ONE_IN = 12,  /* most such changes move what an offset points to */
  STRUCTURE_KIND_TRIES = 256,    /* fragments that are looked at for one of the same kind */
  STRUCTURE_SEPARATOR_TRIES = 3, /* bytes that are looked at for one that is no letter or digit */
  LENGTHS_LEFT_ONE_IN = 4,       /* of the children: a wrong length finds bugs too */
  /* Growth repeats a span until the input has the first size, and then each time so many times
   * that. No stack holds a recursion over the second size. The third fills the usual buffers, and
   * work that is only quadratic stays far below that of a hang there. */
  GROWTH_FIRST_BYTES = 512,
  GROWTH_DEPTH_FACTOR = 16,
  GROWTH_DEPTH_BYTES = 2 << 20,
  GROWTH_LENGTH_FACTOR = 4,
  GROWTH_LENGTH_BYTES = 8 << 10,
  /* Towards a limit, it goes on until a piece of two bytes has overflowed a count of 16 bits. The
   * piece is chosen among the short ones, by a trial of each. */
  GROWTH_LIMIT_FACTOR = 17,
  GROWTH_LIMIT_BYTES = GROWTH_FIRST_BYTES * GROWTH_LIMIT_FACTOR * GROWTH_LIMIT_FACTOR,
  GROWTH_LIMIT_PIECE = 4,
  GROWTH_LIMIT_TRIAL_BYTES = 256,
  GROWTH_MAX_PIECE = 64,
  GROWTH_PIECES_OF_KIND = 4,
  GROWTH_COST_PER_BYTE = 256, /* far more than a parser takes, unless it is superlinear */
  INSERTION_TEXT_BYTES = 4,   /* before a place in a binary input, to take it for text */
  INSERTION_MAX_BYTES = 8,    /* a longer answer is no token */
  /* Words that are compared within so many lines of new code are tried at once: a few of them, each
   * for a few entries, in pieces of up to so many bytes at up to so many from the change. That
   * makes one batch. */
  NEAR_WORD_LINES = 64,
  NEAR_WORDS = 2,
  NEAR_WORD_TRIES = 4,
  NEAR_WORD_BYTES = 16,
  REDUCED_MAX_BYTES = 40,     /* for swapping its words and growing its pieces: more are too many */
  FRONTIER_PARENTS = 2,       /* of a task's; the rest keep the corpus varied */
  REDUCTION_DELETIONS = 256,  /* in one round: every piece of 22 bytes */
  REDUCTION_PIECE_SCALES = 5, /* down to a sixteenth of the input, as the most that goes at once */
  REDUCTION_UNIONS = 16,
  REDUCTION_ROUNDS = 12,
  /* With fewer --runs, its share does not hold three rounds. */
  REDUCTION_LEAST_RUNS = 3 * REDUCTION_SHARE * REDUCTION_DELETIONS,
  REDUCTION_LEAST_PART = 4, /* of an entry, that must go for the rest to be worth another */
  STREAK_MAX_BYTES = 40,    /* holds most signatures, and a hash in hexadecimal */
  STREAK_MAX_COST = 20000,  /* of an entry, as each byte costs a trace */
  STREAK_TRIES = 2,         /* for one comparison: the first entry may leave no room to go on */
  COMBINATION_RUNS = 64,    /* for one trace: all sets of up to six answers */
};

/* ---- Drivers ---- */

/* Each failure teaches what to leave out or to add. Real projects need two or three tries. */
enum { DRIVER_MAX_TRIES = 12 };
/* The classes of a compiled C++ library often have more accessors in their headers than methods
 * elsewhere, but not this many times more. */
enum { DRIVER_INLINE_PER_LINKED = 2 };
/* Each try reads all the headers that are good so far, which in C++ may take a second. */
enum { READING_MAX_TRIES = 64 };
/* Enough for a large project, and still quick if the directory turns out to be a user's home. */
enum { WALK_MAX_ENTRIES = 100000 };
enum {
  FUZZ_TARGET_MAX_FILES = 64, /* each is an input to probe */
  FUZZ_TARGET_SAMPLES = 4,    /* sample files for one with no corpus; few will be its format */
};
enum {
  SAMPLE_MAX_FILES = 256,      /* with more, each would be drawn too seldom */
  SAMPLE_MAX_BYTES = 16 << 10, /* larger ones slow each run, and seldom reach more */
};

/* ---- Sequences of new calls ---- */

#define SEQUENCE_BASE_WEIGHT                                                                       \
  3 /* of a covered function: it may lead to code that is not its own                              \
     */
enum {
  SEQUENCE_MAX_TEXT = 1 << 14,    /* of one argument: room for most sample files */
  SEQUENCE_MAX_BYTES = 1 << 16,   /* of a whole sequence */
  SEQUENCE_CALL_RIVALS = 3,       /* functions among which weights decide */
  SEQUENCE_MAX_DEPTH = 3,         /* of calls that make an object for a call that makes an object */
  SEQUENCE_NEW_OBJECT_ONE_IN = 4, /* though there is one that fits: many calls join two objects */
  SEQUENCE_NULL_ONE_IN = 32,      /* a null is soon turned away, or crashes */
  SEQUENCE_BORROW_ONE_IN = 32,    /* children that end by giving an object its own text */
  SEQUENCE_AFRESH_ONE_IN = 16,    /* short sequences reach most argument checks */
  SEQUENCE_SAMPLES = 4, /* of a task, for the sanitizers: sizes and indexes add no coverage */
  SEQUENCE_UNCLEAN_TRIES =
      4, /* at reaching a branch cleanly, each of which costs a sanitized run */
};

/* Sweeps. Most draws come upon functions that have had theirs, and cost nothing. */
enum {
  SWEEP_SHARE = 25,
  SWEEP_DRAWS = 16,         /* of a task: enough to come upon each call of the tests in seconds */
  SWEEP_MADE_UP_TRIES = 16, /* for a taker with nothing that adds, as most made-up calls fail */
  SWEEP_MADE_UP_CALLS = 8,  /* in one try, of which one may add */
  SWEEP_SOURCES = 6,        /* objects of one maker to look for texts in, as many have none */
  SWEEP_PATH_PLACES = 4,    /* for one path, since the call may be turned away before it opens it */
};
#define SWEEP_START_WORK (50 * WORK_PER_SANITIZED_RUN)

/* Those that are lifted from the tests. A call trace reads every live object at each call. */
enum {
  TEST_SEQUENCE_RUNS = 32,           /* of tests, each of which starts a program under ASan */
  TEST_SEQUENCE_RUNS_OF_PROGRAM = 3, /* later ones mostly make the same calls with other files */
  TEST_SEQUENCE_MAX_CALLS = 4000,    /* of one run; more are mostly a loop */
  TEST_SEQUENCE_CPU_MS = 1000,       /* of one run, with --time; its calls until then still count */
  TEST_SEQUENCE_SHARE = 30,          /* each thread gets a second and this part of --time */
  TEST_SEQUENCE_MAX_STEPS = 48,      /* more than a set-up takes, and quick enough to run */
  TEST_SEQUENCES_OF_SHAPE = 4,   /* with the same functions: other values are the search's job */
  TEST_SEQUENCES = 512,          /* so that each is still drawn often */
  SEQUENCE_FROM_TEST_ONE_IN = 8, /* children of those that find something join the corpus */
};

/* ---- What the search asks the solver ---- */

enum {
  SOLVE_WORK_FACTOR = 4,       /* on TASK_WORK, as the trace alone takes a part of it */
  ANSWERS_WORK_FACTOR = 8,     /* on that, for running answers that have been paid for */
  DEEP_SOLVE_MAX_EFFORT = 3,   /* 64 times the usual work; more would hold a thread for seconds */
  SOLVE_FIRST_NODES = 1 << 18, /* of an entry's first trace: most new branches come early */
  /* Of one site in that trace. A loop that makes more mostly computes data, such as pixels; a long
   * checksum is left to the later traces. */
  SOLVE_FIRST_SITE_NODES = 1 << 9,
  /* A window is about what one line can follow within that limit. It reaches back a little, so that
   * a field lies whole in one. */
  WINDOW_BYTES = 128,
  WINDOW_OVERLAP = 8,
  WINDOWS_IN_ROW = 64,          /* past the headers of most formats; the rest come by chance */
  WHOLE_TRACE_ONE_IN = 2,       /* after those: it alone shows a condition on bytes far apart */
  WHOLE_TRACE_MAX_COST = 20000, /* branches; a trace of so many takes some ten milliseconds */
  SOLVE_PADDING_BYTES = 24,     /* added for a second trace: room for another field or keyword */
  AWAITED_IN_ROW = 2,           /* at most, at their start: a blank line takes two */
  AWAITED_AGAIN_AT = 20,        /* to end the next token, which has room for a keyword */
  NEAR_SITES = 7,               /* on one side of a site: the next few branches, or a small loop */
  LEADS_OF_SITE = 2,            /* the first may get there by running out of input too */
  SOLVE_MAX_PARTIALS = 32,      /* from one trace, as each costs another */
  SOLVE_MAX_FAULT_RUNS = 12,    /* under the sanitizers, for the answers of one trace */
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

#define WINDOWS_ROW_WORK INT64_C(1000000000) /* of one row: other targets are waiting */

/* ---- Stored cases and the cross-check ---- */

enum {
  /* A finding that has gone is looked for in so many other runs of its input, in every run. */
  REPLAY_MAX_OTHER_RUNS = 64,
  /* Runs under the sanitizers: a base that settles a small project, and a part of the budget. */
  CROSS_CHECK_BASE_RUNS = 300,
  CROSS_CHECK_SHARE = 30,
  CROSS_CHECK_MIN_RUNS = 4, /* for an input: fewer do not pay for its fork point and baseline */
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
/* A number is far larger than the test's if it is this many times the largest of them, counting
 * that as at least HUGE_NUMBER_FLOOR. */
enum { HUGE_NUMBER_FACTOR = 1024, HUGE_NUMBER_FLOOR = 16 };
/* A fault below this address is at a member of a null object. */
enum { NULL_OBJECT_BYTES = 1 << 20 };
/* Of the leaks of an unchanged test. Each takes several runs of the whole test. */
enum { LEAKS_PLACED_PER_TEST = 8 };
/* An assertion is taken for a precondition if it is this near the top of a function that the test
 * called, directly or through so few others. */
enum { PRECONDITION_LINES = 8, PRECONDITION_FRAMES = 3 };

/* ---- Verdicts on new calls ---- */

/* Properties: the relations that tests assert. */
enum {
  /* The pass follows a test's values through helpers this deep, until it has made so many origins,
   * and gives up on a side that is made of more than any that a person could relate to another. */
  PASS_HELPER_DEPTH = 3,
  PASS_MAX_ORIGINS = 100000,
  PASS_SIDE_ORIGINS = 400,
  PASS_ASSERTION_STEPS = 300, /* instructions from a comparison to the sign that it has failed */
  PASS_ASSERTION_CALLERS = 3, /* of a helper that returns the answer, of which one must assert it */
  PASS_ERROR_FUNCTIONS = 24,  /* looked into for the ways in which one function reports errors */
  RUNTIME_SIDE_MAX_BYTES = 1 << 28, /* a larger size is a negative one, from a call that failed */
  RUNTIME_SIDE_MAX_BLOCKS = 128,    /* followed from an object; far more than is shown */

  RELATION_INPUTS =
      3, /* kept out of clusters for each relation, since the first may be only a key */
  /* After the search, about a second's runs in place are shared among those inputs. A large donor
   * would take the time of many small ones, and so would a batch past this cost. */
  RELATION_CHECK_RUNS = 30000,
  RELATION_CHECK_BATCH = 128,
  RELATION_CHECK_MAX_BYTES = 4096,
  RELATION_CHECK_BATCH_COST = 20000000,

  BREACH_SHAPES = 16, /* plain breaches of a relation that a target may offer; as many others */
  BREACH_SHRINK_RUNS = 200, /* some rules go by what is left of the input, so more than usual */
  BREACH_SLOW_RUNS = 3,     /* after these, a relation is given up */
  BREACH_NEIGHBOURS = 30,   /* inputs near a breach that are tried for other values of its sides */
  BREACH_REPEATS = 4,       /* a relation that depends on chance breaks so often only rarely */
  BREACH_GROWTH_FACTOR = 4, /* a byte may become \xNN in a buffer of the test's */

  /* A survey ends when ten edits of each class have counted, when the breaches lead by too many, or
   * after about half a second's runs, since a parser rejects most edits. */
  SURVEY_ENOUGH = 70,
  SURVEY_HOPELESS = 8,
  SURVEY_MAX_RUNS = 280,
  SURVEY_EDIT_ELEMENTS = 2,   /* few, so that one bad character spoils few edits */
  SURVEY_COPIED_ELEMENTS = 6, /* enough for an item of a list */
  /* The relation may fail for one of the seven classes of edit, and for little more. */
  SURVEY_MAJORITY_PERCENT = 75,
  SURVEY_CLASS_PERCENT = 40, /* of one class's edits; no handful of special characters is so many */
  SURVEY_MIN_HELD = 8,
  SURVEY_MIN_VALUES = 3, /* besides the test's own; a count changes by little */
};

/* Sequences kept for one id, so that a misuse does not hide a real fault at the same line. */
enum { PENDING_PER_ID = 5 };
/* Misuse can make any call loop, so no run of a sequence in triage gets more time than this. */
enum { SEQUENCE_CPU_MS = 1000 };
/* So many of the library's frames, from the allocation outwards, tell one leak from another. */
enum { LEAK_KEY_FRAMES = 4 };
enum {
  VERDICT_SECONDS = 6,        /* for all pending faults together, as it comes on top of --time */
  VERDICT_LEAST_SECONDS = 1,  /* of those, however many the search has given them */
  VERDICT_GRACE_SECONDS = 12, /* more, for each id's best sequence if that has no doubt */
  ASSERTION_LINES = 4,        /* at the top of a function, where it states its preconditions */
  /* A number from here up is far larger than those that tests pass. */
  HUGE_NUMBER = HUGE_NUMBER_FACTOR * HUGE_NUMBER_FLOOR,
};
enum {
  LOOPING_CPU_MS = 100, /* under the sanitizers, for a sequence that does not end without them */
  MAX_SLOW_RUNS = 8,    /* of one trial, which would otherwise use up the time of all */
};
enum {
  STEP_RUNS = 400,     /* for dropping steps: two passes over the longest sequence */
  DATA_RUNS = 150,     /* for cutting down one text or array */
  SLOW_DATA_RUNS = 20, /* the same for a leak or a recursion, whose runs take far longer */
  PLAIN_NUMBER = 64,   /* a number up to this is easy to read as it is */
  PLAIN_BYTES = 12, /* in data up to this size, each byte that is not printable is tried as 'a' */
};
enum {
  WITNESS_TRIES = 300, /* variations of one sequence; most take one run of the coverage variant */
  MAX_LOOPING_TRIES = 10, /* of those, that do not end */
  CHANGED_BYTES = 16,     /* so many of the last bytes of some data are changed, one at a time */
  ROOMY_BUFFER = 4096,    /* elements */
};
enum {
  /* Most checks turn this away, but an allocation of so many elements does not fail. */
  LARGE_NUMBER = 1 << 22,
  MAX_NODES_PER_BRANCH = 64, /* that are looked at, to see whether it compares the number */
};
/* With less data than this, a recursion that fills the stack has followed a cycle or a number. */
enum { DEEP_RECURSION_BYTES = 1024 };

/* ---- Comparing with the base revision ---- */

enum {
  COMPARE_SHARE = 3,       /* it gets at most one part in this many of the search */
  COMPARE_WORK_FACTOR = 4, /* on TASK_WORK, as a task copies its tables and decodes its programs */
  COMPARE_CALLS_WEIGHT =
      8, /* of that share, against 1 for whole runs, which the suite has checked */
  COMPARE_INPUTS_WEIGHT = 3,    /* less than for new calls, whose runs are cheaper and show more */
  COMPARE_TASK_PROGRAMS = 32,   /* each takes one run at each revision */
  COMPARE_SAMPLE_PROGRAMS = 24, /* enough ways to a changed line that some show what it does */
  COMPARE_MARKER_TRIES = 8,     /* draws for a hunk with no difference yet */
  COMPARE_FAR_ONE_IN = 6, /* turns for programs that are far from the change: it may be a macro */
  COMPARE_LITERAL_ONE_IN = 4,   /* mutants that get a literal of the changed lines, and no more */
  COMPARE_MAX_LITERALS = 256,   /* a large change would thin them out to nothing */
  COMPARE_NOISE_VERDICTS = 6,   /* then a value is taken for noise; misuse can cause a few */
  COMPARE_RECHECK_ONE_IN = 128, /* runs that still look at noise; a check costs some 30 runs */
  COMPARE_FAULT_PROGRAMS = 3,   /* of one fault, since the first may be misuse */
  COMPARE_ENOUGH_SUSPECTS = 4,  /* of one hunk, to choose a plain one from */
  COMPARE_CPU_MS = 250,         /* on top of the baseline's; a changed loop may not end */
  COMPARE_SHRINK_RUNS = 1500,   /* those that fail take a tenth of a millisecond */
  /* In new processes. Two orders that come from a random seed then pass once in 2^19 tries. */
  COMPARE_REPEATS = 8,
  COMPARE_FIELD_DEPTH = 3,  /* of structs within structs */
  COMPARE_PLAIN_BYTES = 64, /* a larger struct that a function takes first is likely its state */
  OBSERVED_OBJECTS = 4,     /* of one sequence; with more, its observers would cost the most */
  PRINTERS_PER_OBJECT = 2,
  ACCESSORS_PER_OBJECT = 5,
  QUERIES_BOUNDARY_PATHS = 24, /* on which the solver is asked about one changed comparison */
  JOINED_CONDITION_DEPTH = 3,  /* of conditions that the optimiser has joined */
};

#define COMPARE_LEAST_WORK 2e9 /* stands for a smaller --runs, so that the tests' own are done */
#define COMPARE_EARLY_PART 0.1 /* of the share is free for mutants at once */
#define COMPARE_PACED_PART                                                                         \
  0.8 /* and so much more as the corpus grows; the rest is for late finds */
#define COMPARE_SHRINK_SECONDS 1.5  /* for one difference */
#define COMPARE_REPEAT_SECONDS 2.0  /* likewise; a slow test gets fewer repeats */
#define COMPARE_SETTLE_SECONDS 10.0 /* for all but the first */

/* ---- Failures ---- */

enum {
  FAILURE_SHARE = 5,          /* they get at most one part in this many of the search */
  FAILURE_WORK_FACTOR = 10,   /* on TASK_WORK, since one search for leaks takes about that */
  FAILURE_TASK_PROGRAMS = 16, /* most have no new place, and take one run */
  FAILURE_USUAL_CALLS = 3,    /* of those at one place, that are failed */
  FAILURE_THOROUGH_CALLS = 8,
  FAILURE_UNCLEAN_TRIES = 4,   /* about so many are examined for a branch that ends in a fault */
  FAILURE_LATER_CALLS = 16,    /* of the test's, in which it may use the objects again */
  FAILURE_COMPARED_FRAMES = 4, /* of two reports: past an allocator's wrappers, short of the test */
  FAILURE_SLOW_ENTRY_PART = 4, /* of the limit on cost: a slower entry is not worth failing */
  FAILURE_CPU_MS = 500,        /* a slower program would take the whole share for a few places */
  FAILURE_SANITIZED_CPU_MS = 2000,
  SHRINK_FAILURE_RUNS = 64, /* each is several runs, and a search for leaks */
};
#define FAILURE_EARLY_PART 0.3 /* of the share is there at the start, for the tests' own inputs */
#define FAILURE_THOROUGH_PART 0.7 /* the rest is kept for entries that are yet to come */
/* With --time, the share grows at this pace from the end of the opening, until it has caught up. */
#define FAILURE_PACE 2.0
/* After this much work with no new fault, all but the first turn get parts of this size. */
#define FAILURE_BARREN_WORK 1e9
#define FAILURE_BARREN_PART 0.2
#define FAILURE_LEAST_WORK 1e10 /* stands for a smaller --runs, so that a small library is done */

/* ---- Export ---- */

/* Drafts of recorded calls. */
enum {
  EXPORT_MAX_DRAFT_LINES = 120, /* before any is found needless */
  EXPORT_MAX_SETUP_CALLS = 12,  /* that may be needless, in a first attempt */
  EXPORT_MAX_SIDE_CALLS = 6,    /* that get the input, and do nothing for the one that is checked */
  EXPORT_MAX_SHOWING_CALLS = 2, /* of the test's own, after a call that returns nothing */
  EXPORT_MAX_UNDONE_CALLS = 16, /* in a run of calls that leaves its objects as it found them */
  EXPORT_MAX_INLINE_TEXT = 48,  /* a longer literal gets a variable */
  EXPORT_MAX_PARSED_SOURCES = 32, /* that are kept, as parsing one with GoogleTest takes seconds */
};

enum {
  /* A test is for people to read. These keep it short. */
  EXPORT_MAX_CALLS = 256,
  EXPORT_MAX_ASSERTIONS = 12,         /* on objects, after one call */
  EXPORT_MAX_ASSERTED_BYTES = 1024,   /* of one text */
  EXPORT_MAX_QUOTED_BYTES = 4096,     /* of a file's case that is repeated in source */
  EXPORT_MAX_OUTPUT_BYTES = 1 << 16,  /* that a script compares */
  EXPORT_MAX_SCRIPT_TEXT_BYTES = 400, /* that stand in a script, and not in a file of data */
  EXPORT_MAX_SCRIPT_CHECKS = 5,       /* of single lines of output, and of files */
  /* These keep the walk over a large data structure quick. */
  EXPORT_MAX_LVALUES = 128,
  EXPORT_MAX_LEAVES = 4096,
  /* Runs that go into simplifying one test's input, and each piece of data in it. */
  EXPORT_SIMPLIFY_RUNS = 2500,
  EXPORT_SIMPLIFY_DATA_RUNS = 900,
  EXPORT_SIMPLIFY_RUN_WORK = 200000, /* a slower run counts as several */
  EXPORT_RESTORED_BYTES = 48, /* a case stays near an original this short, and is not cut down */
  REPETITION_MIN_BYTES = 200, /* of one piece many times; less can be spelt out in three lines */
  EXPORT_SHORT_INPUT_BYTES = 120, /* about a line */
  EXPORT_FAVOURED_PROGRAMS = 3,   /* most small projects have no more */
  EXPORT_FAVOURED_BRANCHES = 4,   /* in a larger one, that only such a program reaches */
  /* A test that is longer than these is worth having only if it reaches new code. */
  EXPORT_PLAIN_STEPS = 6,
  EXPORT_PLAIN_LINES = 24,
  EXPORT_PLAIN_SETUP_LINES = 12,
  EXPORT_PLAIN_ORDINAL = 8, /* of a call that fails: a later one moves with many changes */
  EXPORT_PLAIN_UNPRINTABLE_BYTES = 8,
  EXPORT_MAX_FAILING_CALLS = 100,   /* in a test that makes each fail in turn */
  EXPORT_MAX_FAILURE_PLACES = 1000, /* in sequences; more than most libraries have */
  EXPORT_MAX_BLOCKS = 8,            /* in one test, each for a case that would have had its name */
  EXPORT_DRAFTS_PER_PROCESS = 12,   /* starting one costs as much as trying a draft */
  EXPORT_DRAFTS_PER_PROBE = 120, /* so that a large source does not keep the other cores waiting */
  EXPORT_ROUNDS = 3,             /* of choosing cases for what the tests so far have not reached */
  /* With --max-tests, a sequence this short stays one test, though it is about several calls. */
  EXPORT_WHOLE_STEPS = 16,
  /* A new branch is worth this many boundaries, when cases compete. */
  EXPORT_BRANCH_WEIGHT = 32,
  /* A reader takes in a few checks of one object, and a screenful of rows. */
  EXPORT_ACCESSORS_PER_OBJECT = 3,
  EXPORT_LOOP_REPEATS = 4, /* of one statement, from which a loop is easier to read */
  EXPORT_MAX_ROWS = 24,
  EXPORT_SHORT_TABLE_ROWS = 8,
  EXPORT_CONVENTION_USES = 3, /* in one source, from which a call is the project's way to assert */
  /* A buffer that is just too small for an object must shrink with it. Sizes this near to 0 and to
   * the present one are tried with each variation, in so many runs in all. */
  EXPORT_REFIT_BYTES = 40,
  EXPORT_REFIT_RUNS = 20000,
  EXPORT_OUTPUT_ELEMENTS = 256,  /* of room for an output that has no stated size */
  EXPORT_CHECKED_BYTES = 16,     /* at the start of an output that is no text */
  EXPORT_HANG_CPU_MS = 2000,     /* to record a hang: its calls have all begun by then */
  VALIDATION_TIMEOUT_FACTOR = 4, /* on --run-timeout, for a whole program under the sanitizers */
};

/* Trying mutants for an export. Each kind of work is a few seconds of two cores. */
#define MUTANTS_CASE_WORK UINT64_C(5000000000)
#define MUTANTS_VARIATION_WORK UINT64_C(7000000000)
#define MUTANTS_TURN_WORK UINT64_C(10000000)     /* on one function: some dozens of variations */
#define MUTANTS_SUITE_WORK UINT64_C(20000000000) /* only a slow suite needs all of it */
#define WORK_PER_LOGGED_CALL INT64_C(3000)
#define WORK_PER_WHOLE_RUN INT64_C(2000000) /* a fork, and the test's own code */
#define WORK_PER_TEST_START INT64_C(30000000)
enum {
  MUTANTS_MAX_CASE_BYTES = 4096,    /* nobody would want a test of a longer case */
  MUTANTS_MAX_TEST_BYTES = 300,     /* nor one that is still this long when it has been cut down */
  MUTANTS_MAX_CASE_COST = 1 << 18,  /* a slower one would take the turns of many others */
  MUTANTS_BYTES_PER_STEP = 16,      /* one more call is as much to read as this much more text */
  MUTANTS_COST_ALLOWANCE = 1 << 16, /* many mutants loop for ever, so it is small */
  MUTANTS_CPU_MS = 200,
  MUTANTS_REFIT_RUNS = 3000, /* as EXPORT_REFIT_RUNS, but each is followed by runs with mutants */
  MUTANTS_OFFERS = 2,        /* of one mutant, each to another case */
  MUTANTS_PRINTERS = 2,      /* of one object, to show what a sequence has done */
  MUTANTS_ACCESSORS = 24,
  MUTANTS_ADDED_CHECKS = 3, /* in one test, beyond those that it would have anyway */
  MUTANTS_FIRST_TRIES = 4,  /* at one mutant. Most that can be killed are killed by then */
  MUTANTS_TRIES_FACTOR = 3,
  MUTANTS_CREDIT_TRIES = 36, /* with the cases that are tests anyway */
  MUTANTS_MAX_TRIES = 108,
  MUTANTS_TRIES_ON_PATH = 3,    /* through its function, with other values */
  MUTANTS_NEAR_TEXT_ONE_IN = 4, /* of the variations of a sequence */
  MUTANTS_BARREN_TURNS = 3,     /* with no new path, after which a function is left */
  MUTANTS_PROGRAMS_PER_SHARE = 16,
  MUTANTS_SHARES_AT_ONCE = 8, /* more would try each other's mutants again */
  MUTANTS_FIRST_TESTS = 8,    /* of the project's. A mutant that passes these may be a survivor */
  MUTANTS_WAVE = 32,          /* of their runs, between two looks at the work that is left */
  MUTANTS_SLOW_TEST_COST = 1 << 20, /* some 10 ms */
  MUTANTS_SHARE_FACTOR = 4,
  SAMPLE_MAX_PROGRAMS =
      1500, /* of the corpus, kept for this: about a second to list their mutants */
  SAMPLE_MAX_INPUTS = 24,
};

/* Looking for the inputs that put a comparison on its boundary. */
#define BOUNDARY_WORK UINT64_C(4000000000) /* in all: it is a small part of an export's time */
#define BOUNDARY_WORK_PER_TARGET UINT64_C(10000000) /* to start its test in two variants */
enum {
  BOUNDARY_SEEDS_AT_ONCE = 4,        /* more would repeat each other's queries */
  BOUNDARY_SHARE_FACTOR = 8,         /* on a seed's even share of the work, as most need far less */
  BOUNDARY_LEAST_SEEDS = 16,         /* the work is shared as if there were this many */
  BOUNDARY_MAX_NODES = 1 << 16,      /* of a trace: a test is not made of a long run */
  BOUNDARY_LEAST_DIGITS = 2,         /* of a compared value, to be looked for in a text */
  BOUNDARY_NEAR_LINES = 2,           /* by which the optimiser moves a comparison that it joins */
  BOUNDARY_MAX_TRIES = 32,           /* at one comparison: most that are left cannot be reached */
  BOUNDARY_MAX_TRIES_IN_CONTEXT = 6, /* after the same branch, so that other ways get a turn */
  BOUNDARY_MAX_TRIES_IN_TRACE = 3,   /* likewise for other seeds */
  BOUNDARY_MAX_CUT_BYTES = 24,       /* from a seed's end: its last field or two */
  BOUNDARY_MAX_ADDED_BYTES = 2,
  BOUNDARY_UNPRINTABLE_DISTANCE = 8, /* one such byte is worse than a changed word */
};

/* ---- Solver ---- */

/* Solver: queries and slicing. A budget is in units of counted work, and holds at effort 0; each
 * step of effort multiplies it by four. */
enum {
  /* Pool tasks for one call. Each answers queries until none is left, so more tasks than threads
   * gain nothing. */
  SOLVER_MAX_THREADS = 64,
  /* A higher effort counts as this one, so that shifted budgets cannot overflow. */
  SOLVER_MAX_EFFORT = 8,
  /* No new round starts after this much work, so that one hard query cannot starve the others. */
  SOLVER_QUERY_BUDGET = 750000,
  /* The same for a query that may use Z3, whose context alone costs more than the budget above. */
  SOLVER_Z3_QUERY_BUDGET = 50000000,
  /* Rounds that a query gets whatever they cost, since the first one ignores the path's
   * constraints. */
  SOLVER_MIN_ROUNDS = 3,
  /* A round adds up to this many violated constraints, plus as many as it had. Problems stay small,
   * and a long chain of dependent constraints takes few rounds. */
  SOLVER_MIN_NEW_CONSTRAINTS = 8,
  /* Nodes in a problem; four times as many for each step of effort, and for Z3. Every stage's time
   * grows with them. */
  SOLVER_NODE_LIMIT = 1000,
  /* The same at any effort, which bounds a problem's memory. */
  SOLVER_MAX_NODE_LIMIT = 1 << 16,
  /* Past the node limit, an expression up to this size is still copied. It costs little, and may be
   * the stored checksum that has to change. */
  SOLVER_SMALL_TREE_SIZE = 48,
  /* So are this many nodes below each constraint, so that none is cut off at its root. */
  SOLVER_NODES_PER_ROOT = 48,
  /* Nested selects that are searched for an arm that can have a value. The search is repeated at
   * each select, so its cost is quadratic. */
  SOLVER_MAX_SELECT_CHAIN = 128,
  /* For resetting bytes that a solution does not need, at one evaluation for each byte. */
  SOLVER_MINIMISE_BUDGET = 100000,
  /* Table elements that are read to find the range of a lookup: enough for any table that a byte
   * indexes. */
  SOLVER_MAX_ANALYSED_ELEMENTS = 256,
};

/* Solver: propagation, inversion and case splitting. */
enum {
  /* Backward and forward passes. Ranges may shrink by one value a pass, so waiting for a fixed
   * point could take very long. */
  SOLVER_PROPAGATION_TURNS = 5,
  /* More of them for each step of effort, since each can undo one round of a cipher. */
  SOLVER_PROPAGATION_TURNS_PER_EFFORT = 24,
  /* For finding exact ranges of functions of one byte, at up to 256 evaluations each. */
  SOLVER_TABULATION_BUDGET = 30000,
  /* Small, because inversion runs on nearly every problem, and the searches come after it. */
  SOLVER_INVERT_BUDGET = 25000,
  /* Added to it, because each move evaluates the whole problem. */
  SOLVER_INVERT_BUDGET_PER_NODE = 50,
  /* False atoms that one move may invert together. Inserting into the sorted stack of goals takes
   * linear time. */
  SOLVER_MAX_ATOMS_PER_MOVE = 256,
  /* Table elements that are searched for a value: enough for any index of 16 bits. */
  SOLVER_MAX_TABLE_SCAN = 1 << 16,
  /* An operand with no more values than this has them all tried, which cannot miss as an estimate
   * can. */
  SOLVER_SMALL_RANGE = 64,
  /* Values tried on each side of an estimate, to make up for rounding. */
  SOLVER_ESTIMATE_NEIGHBOURS = 2,
  /* Terms of a linear sum. They are searched and sorted in quadratic time. */
  SOLVER_MAX_SUM_TERMS = 64,
  /* Nodes that are looked at to find those terms; deeper ones stay as one term. */
  SOLVER_MAX_SUM_EXPANSIONS = 256,
  /* Divisors tried in factoring; 16 times as many for each step of effort. Few at first, because
   * any move on a product may try them all. */
  SOLVER_TRIAL_DIVISORS = 64,
  /* The same at any effort: enough to factor any number of 36 bits. */
  SOLVER_MAX_TRIAL_DIVISORS = 1 << 18,
  /* For all cases together, whose number may grow exponentially. */
  SOLVER_CASE_SPLIT_BUDGET = 90000,
  /* Nested assumptions. Each keeps a copy of all abstract values. */
  SOLVER_MAX_CASE_DEPTH = 48,
};

/* Solver: the searches. */
enum {
  /* Enumeration starts only if it expects to finish within this, since it refutes nothing until it
   * has finished. */
  SOLVER_ENUMERATE_BUDGET = 100000,
  /* Large, because an equality of n bits takes about 2^n samples. For that reason effort 0 does not
   * sample. */
  SOLVER_SAMPLE_BUDGET = 6000000,
  /* An equality of more bits is too unlikely to be met by chance. */
  SOLVER_MAX_SAMPLED_BITS = 26,
  /* After this many times the samples that chance needs, there is probably no solution. */
  SOLVER_OVERSAMPLING = 8,
  /* Assumed for an equality of fewer or unknown bits, since the other atoms may reject the samples
   * that meet it. */
  SOLVER_MIN_SAMPLED_BITS = 18,
  /* Descent cannot refute, so a problem that reaches it and has no solution spends all of this. */
  SOLVER_DESCENT_BUDGET = 100000,
  /* ANDs, ORs and selects that one distance looks into. A shared operand is visited once for each
   * use, which could take exponential time. */
  SOLVER_MAX_DISTANCE_CONNECTIVES = 48,
  /* Above effort 0, a nearly linear problem gets four times this. A problem that is not linear may
   * never converge. */
  SOLVER_ELIMINATION_BUDGET = 200000,
  /* Words of 32 bits in the system of equations. Each row operation goes over them all. */
  SOLVER_MAX_EQUATION_WORDS = 16,
  /* A problem with fewer free bits is small enough for enumeration. */
  SOLVER_MIN_ELIMINATION_BITS = 12,
  /* Steps without progress before it restarts from a random point, as it may be in a cycle. */
  SOLVER_ELIMINATION_PATIENCE = 4,
};

/* Solver: Z3. */
enum {
  /* Z3's `rlimit` at effort 0. Unlike a timeout, it gives the same answer on every machine. */
  SOLVER_Z3_RLIMIT = 150000,
  /* Estimated gates at effort 0. `rlimit` hardly bounds bit-blasting, so a larger problem is not
   * given to Z3. */
  SOLVER_Z3_MAX_GATES = 40000,
  /* Above this effort the circuit may grow no more, which bounds Z3's memory. */
  SOLVER_Z3_MAX_GATE_EFFORT = 3,
  /* Nodes at any effort. Those that only move bits count as one gate, but each needs a term. */
  SOLVER_Z3_MAX_NODES = 20000,
};

/* Solver: the JIT. These change how soon an answer comes, and never the answer. */
enum {
  /* About what compiling any expression takes, in work. It is compiled once interpreting it has
   * cost as much. */
  SOLVER_COMPILE_COST = 2500000,
  /* Added to that, since longer expressions take longer to compile. */
  SOLVER_COMPILE_COST_PER_INSTRUCTION = 50000,
  /* Longer expressions stay interpreted, since LLVM's time grows faster than their length. */
  SOLVER_MAX_COMPILED_INSTRUCTIONS = 1500,
  /* Compiled expressions. Code is never unloaded, so this bounds its memory. */
  SOLVER_MAX_COMPILED = 4096,
  /* A thread reports interpreted work to the JIT in amounts of this size, because that takes a
   * lock. */
  SOLVER_JIT_REPORT_INTERVAL = 40000,
  /* A thread's own cache of expressions is emptied at this size, which bounds its memory. */
  SOLVER_MAX_CACHED_EXPRS = 1 << 16,
};

/* Solver: the work that each step counts as, in units of about a nanosecond. Budgets are measured
 * in this and not by the clock, so that answers repeat. Each value estimates the time of the step
 * that it names, and changing one changes where budgets run out. */
enum {
  SOLVER_WORK_PER_ANSWER = 20, /* also marks a query as answered, so it must not be 0 */
  SOLVER_WORK_PER_SLICE = 100,
  SOLVER_WORK_PER_SLICED_NODE = 100,
  SOLVER_WORK_PER_EVALUATED_NODE = 7,
  SOLVER_WORK_PER_REQUIREMENT = 25,
  SOLVER_WORK_PER_TABULATION = 150,
  SOLVER_WORK_PER_INDEX = 300,
  SOLVER_WORK_PER_INDEXED_NODE = 50,
  SOLVER_WORK_PER_VERIFICATION = 50,
  SOLVER_WORK_PER_VERIFIED_NODE = 28,
  SOLVER_WORK_PER_PROPAGATED_NODE = 50,
  SOLVER_WORK_PER_INVERSE_STEP = 60,
  SOLVER_WORK_PER_TRIED_OPERAND = 6,
  SOLVER_WORK_PER_SUM_TERM = 30,
  SOLVER_WORK_PER_TRIAL_DIVISOR = 8,
  SOLVER_WORK_PER_CASE_NODE = 6,
  SOLVER_WORK_PER_BRUTE_FORCE_STEP = 40,
  SOLVER_WORK_PER_DESCENT_MOVE = 60,
  SOLVER_WORK_PER_WORD_BYTE = 20,
  SOLVER_WORK_PER_ROW_OPERATION = 8,
  SOLVER_WORK_PER_Z3_CONTEXT = 10000000,
  SOLVER_WORK_PER_Z3_CHECK = 500000,
  SOLVER_WORK_PER_Z3_GATE = 1000,
  SOLVER_WORK_PER_Z3_RLIMIT = 300,
  SOLVER_WORK_PER_NORMALIZED_NODE = 25,
  SOLVER_WORK_PER_KERNEL_RUN = 20,
  /* One instruction on one block of lanes. */
  SOLVER_WORK_PER_BLOCK_CONSTANT = 1,
  SOLVER_WORK_PER_BLOCK_SIMPLE = 7,  /* the interpreter has a vector loop for it */
  SOLVER_WORK_PER_BLOCK_LOOKUP = 90, /* also for counting zeros */
  SOLVER_WORK_PER_BLOCK_SLOW = 150,  /* floats, division and high halves of products */
};

/* ---- Pass ---- */

/* Pass: guessing which numbers in test code are lengths and indices. */
enum {
  /* A smaller number often equals a literal's length by chance, being a flag or an index. */
  PASS_MIN_SURE_LENGTH = 4,
  /* A smaller number after a buffer is as likely to be an index as the buffer's capacity. */
  PASS_MIN_CAPACITY = 8,
  /* Larger constants are taken for flags or magic numbers, and not for indices or lengths. */
  PASS_MAX_INDEX = 1 << 16,
  PASS_MAX_LENGTH = 1 << 24,
  /* A length is usually kept next to its pointer. These bound the search for it: in columns of a
   * table, in instructions around a store, and in bytes between two members of a struct. */
  PASS_LENGTH_COLUMN_DISTANCE = 4,
  PASS_LENGTH_STORE_DISTANCE = 12,
  PASS_LENGTH_MEMBER_BYTES = 16,
  /* How far the operands of an argument, of a computed length and of a chain of assignments are
   * followed. The limits bound compile time, and end cycles such as `int x = x;`. */
  PASS_ARGUMENT_DEPTH = 6,
  PASS_LENGTH_DEPTH = 4,
  PASS_RESOLVE_STEPS = 16,
};

/* Pass: loops that keep their coverage counts in registers. */
enum {
  /* In a larger loop, increments in memory are a small part of the work. At most 32 blocks, since
   * sets of them are bit masks. */
  PASS_LOOP_BLOCKS = 12,
  PASS_LOOP_INSTRUCTIONS = 48,
  /* Each count takes a register from the loop's own code. */
  PASS_LOOP_VARIABLES = 5,
  /* The branch weight that moves a block that only counts out of the loop's straight path. */
  PASS_LOOP_LIKELY_WEIGHT = 16,
};

/* Pass: cold units. */
enum {
  /* A unit with less test code is compiled well in a few hundredths of a second. */
  PASS_COLD_MIN_INSTRUCTIONS = 500,
  /* Headers of a compiled library have a few loops too. If the tests call this many functions of
   * other units for each library function with a loop in their own, the work is done elsewhere. */
  PASS_COLD_CALLEES_PER_LOOP = 4,
};

/* Pass: traced bodies. */
enum {
  /* A segment keeps the operands of all its hooks alive until it ends, so it is kept short. */
  PASS_HOOKS_PER_SEGMENT = 32,
  /* A smaller struct is unlikely to hold a buffer, so it is not registered for bounds queries. */
  PASS_MIN_BUFFER_STRUCT_BYTES = 32,
  /* The branch weight that lays a function out for untraced runs, which are nearly all runs. */
  PASS_UNTRACED_WEIGHT = 2000,
};

/* ---- Runtime ---- */

/* Runtime: recording, running and watching a test. */
enum {
  /* How long a pipe on standard input may stay idle before it counts as endless, and how often it
   * is checked. Each test that is given an idle pipe is delayed by that long. */
  RUNTIME_PIPE_IDLE_MS = 500,
  RUNTIME_PIPE_POLL_MS = 5,
  /* How often a fork server checks its runner's limits. Each check reads a file in /proc. */
  RUNTIME_WATCH_TICK_MS = 10,
  /* How long an aborted runner may take to print its sanitizer report. */
  RUNTIME_ABORT_GRACE_MS = 5000,
  /* How often, in processor time, a run sums its counters to see whether it is over its limit. */
  RUNTIME_COST_TICK_NS = 1000000,
  /* A site of a slow run is hot if its count exceeds the minimum plus this fraction of the cost. */
  RUNTIME_HOT_ONE_IN = 512,
  RUNTIME_HOT_MIN_COUNT = 1000,
  /* A snapshot copies every writable page, so a process with more than this uses forks instead. */
  RUNTIME_SNAPSHOT_PAGES = 16384,
  /* The heap is grown by this much before a snapshot, as a run in place cannot grow it. */
  RUNTIME_HEAP_RESERVE_BYTES = 256 << 20,
  /* How much dead stack is cleared before a leak check, so that stale pointers hide no leak. */
  RUNTIME_WIPED_STACK_BYTES = 8192,
  /* The search for copies of the input: lookups in a run, each of which makes ASan go through all
   * globals; and how many words of an argument's object are followed as pointers. */
  RUNTIME_COPY_LOOKUPS = 4096,
  RUNTIME_COPY_POINTERS = 8,
  /* A shorter prefix of the input matches other objects by chance. */
  RUNTIME_COPY_MIN_BYTES = 4,
  /* A call trace looks for pointers only this far into an object, as each costs an ASan lookup. */
  RUNTIME_POINTER_SCAN_BYTES = 1 << 14,
};

/* Tracer: how much of a trace one site may use. */
enum {
  TRACER_OPERATIONS_PER_NODE = 2, /* of a site, in a trace that limits its nodes */
  /* A site may make this fraction of the nodes that are still free, so that no loop takes them all;
   * but always this many. */
  TRACER_SITE_SHARE = 16,
  TRACER_SITE_MIN_NODES = 256,
  /* Records of each kind before a site backs off. Path constraints are kept longest, since an
   * answer that ignores one may leave the path. */
  TRACER_SITE_CONSTRAINTS = 512,
  TRACER_SITE_OPTIONS = 64,
  TRACER_SITE_FAULTS = 32,
  /* A table that keeps changing is copied into the trace at most this often. */
  TRACER_SITE_TABLE_COPIES = 32,
  /* Sites whose numbers are this far apart share one budget, which bounds the array of budgets. */
  TRACER_USAGE_SLOTS = 1 << 18,
  /* After a run in place with labels in more pages, the kernel clears the shadow's flags sooner. */
  TRACER_FLAGGED_PAGES = 256,
};

/* Tracer: addresses, tables and expressions. */
enum {
  /* A read from a larger table is concretized, since the table is copied into the trace. */
  TRACER_TABLE_ELEMENTS = 4096,
  /* A table whose end is not known is taken to be indexed by a byte. */
  TRACER_GUESSED_TABLE_ELEMENTS = 256,
  /* A table on the heap or stack is followed only if its index is within this many operations of
   * the input. Deeper ones are mostly a decoder's state, on which all later values would depend. */
  TRACER_SHALLOW_INDEX_DEPTH = 6,
  /* Each entry of a table of pointers becomes a query, so larger tables get none. */
  TRACER_POINTER_TABLE_ENTRIES = 64,
  /* An allocation's size should wrap to at most this, so that the block is soon overrun. */
  TRACER_WRAPPED_BLOCK_BYTES = 256,
  /* How many of the last operations on that size are checked for wrapping. Each enlarges the query.
   */
  TRACER_WRAP_DEPTH = 3,
  /* How much of each end of a block of symbolic size is watched. Every access there calls a hook.
   */
  TRACER_WATCHED_BYTES = 1024,
  /* How far a comparison is moved into its operand: further than the chains of selects that the
   * string models build. */
  TRACER_COMPARE_DEPTH = 160,
  /* Nodes followed from one byte of a frozen text. Shared operands are visited again, so without a
   * limit this could take exponential time. */
  TRACER_FREEZE_VISITS = 256,
  /* Pages for this many nodes are mapped with one system call, to spare a fault for each. */
  TRACER_NODES_AHEAD = 2048,
  /* From this size on, shadow memory is cleared by giving its pages back, and not by writing. */
  TRACER_RELEASE_BYTES = 64 << 10,
};

/* Tracer: the models of libc. Each character that a model covers adds nodes to its expression, and
 * what lies beyond these limits is taken to stay as it was. */
enum {
  /* memcmp and strcmp: equalities in all, characters after the first difference, and characters
   * from which the sign is computed. */
  TRACER_COMPARE_EQUALITIES = 128,
  TRACER_COMPARE_BEYOND = 256,
  TRACER_COMPARE_ORDERED = 8,
  /* Searches such as strlen: characters at the start, and before and after where the search
   * stopped. */
  TRACER_SEARCH_HEAD = 32,
  TRACER_SEARCH_BEFORE_STOP = 8,
  TRACER_SEARCH_AFTER_STOP = 24,
  /* strchr(alphabet, c) with a symbolic c: enough for all printable ASCII characters. */
  TRACER_SEARCH_ALPHABET = 100,
  /* The longest needle of strstr, and how far strrchr looks back. */
  TRACER_SEARCH_NEEDLE = 64,
  TRACER_SEARCH_BACKWARD = 64,
  /* strtol: the longest number, and the digits that a shorter one may grow to, which is any int. */
  TRACER_NUMBER_DIGITS = 64,
  TRACER_NUMBER_GROWN_DIGITS = 10,
  /* The highest exponent for which pow is written out as multiplications. */
  TRACER_POW_EXPONENT = 8,
};
