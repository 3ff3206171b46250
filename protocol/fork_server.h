/* How the engine drives a test program. There are four kinds of process, each a fork of the last:
 *
 *   test process  the test, started again and confined. It runs unchanged, and announces each
 *                 module and each input to the engine
 *   fork point    stays stopped just before the first use of one input
 *   fork server   belongs to one thread of the engine, starts runners and enforces their limits
 *   runner        runs one candidate and exits; or, in place, restores a snapshot and runs the next
 *
 * Only a runner sees changed input, and nothing that it can write is trusted. */
#pragma once

#include "protocol/call_trace.h"
#include "protocol/calls.h"
#include "protocol/failures.h"
#include "protocol/input.h"
#include "protocol/leak_watch.h"
#include "protocol/module.h"
#include "protocol/outcomes.h"
#include "protocol/sequence.h"
#include "protocol/trace.h"

#include <linux/filter.h>
#include <linux/limits.h>

/* Names the test process's socket descriptor. The first message on it is a `struct setup`. */
#define SOCKET_VARIABLE "SYMSAN_WALK"

enum { PROTOCOL_VERSION = 6, MAX_FILTER_LENGTH = 1024, MAX_SITES = 1 << 22 };

/* In a system call's sixth argument, marks it as the runtime's own, which is not trapped. It is a
 * multiple of the page size, as mmap requires there. */
#define OWN_CALL_MARK UINT64_C(0x73796d73616e2000)

/* The runtime's descriptors lie from here up, out of the program's way. */
enum { FIRST_OWN_FD = 768 };

enum filter_kind {
  FILTER_FORBID,   /* refuses whatever could reach beyond the process */
  FILTER_TRAP,     /* hands the calls in syscalls.def to the runtime */
  FILTER_IN_PLACE, /* hands over whatever restoring memory would not undo */
  FILTER_COUNT
};

struct filter {
  uint32_t length; /* 0 if it is not to be used */
  struct sock_filter code[MAX_FILTER_LENGTH];
};

struct setup {
  uint32_t version;
  uint32_t traced;
  uint32_t no_switches; /* loops need not meet their mutants and boundaries */
  uint32_t landlock;
  uint32_t layer_used;    /* the engine has put files in `layer` */
  uint32_t clock_shift_s; /* added to time(), to show up tests that depend on it */
  char scratch[PATH_MAX]; /* the only place that may be written */
  char layer[32];         /* the test process's overlay directory, in SCRATCH/layers */
  struct filter filters[FILTER_COUNT];
};

/* A question is a message from the test process to the engine. It comes with two descriptors: a
 * socket for the reply, and a file that holds the payload. Closing the socket means no. */
enum question_kind {
  QUESTION_MODULE, /* payload: a module_header, the sites, the names */
  QUESTION_INPUT,  /* payload: the input, then its file, function and refusal as strings */
  QUESTION_FAILURE /* payload: why the test process cannot go on */
};

struct module_header {
  uint64_t id;
  uint32_t site_count, counter_count, names_size;
};

/* The key of a fork point just before main, ahead of all inputs. A run from there goes through the
 * test until it reaches the input that batch.late_key names. */
enum { KEY_START = 1 };

/* The key of a driver's one input; see protocol/sequence.h. */
enum { KEY_SEQUENCE = 2 };

struct question {
  uint32_t kind;
  uint32_t line;
  uint64_t key;
  uint32_t size;
  struct input_shape shape;
  uint32_t threaded;    /* other threads are running, which a fork would lose */
  uint32_t is_no_input; /* for the reason that its refusal gives */
};

/* An order is the engine's reply to a question, or a message to a fork point. */
enum order_kind {
  ORDER_NUMBER,     /* to QUESTION_MODULE: take first_site */
  ORDER_FORK_POINT, /* to QUESTION_INPUT: leave a fork point, which sends a byte when ready */
  /* To QUESTION_INPUT: start a fork server on this socket, and go on when it ends. To a fork point:
   * start one on the first descriptor. Either way the descriptors below come with the order. */
  ORDER_SERVE,
};

/* SERVE_MODULES is the socket for a runner's QUESTION_MODULE, when it loads code with dlopen. */
enum { SERVE_SOCKET, SERVE_MODULES, SERVE_CONTROL, SERVE_REPORT, SERVE_STDERR, SERVE_DESCRIPTORS };

struct order {
  uint32_t kind;
  uint32_t first_site;
};

enum outcome {
  OUTCOME_ENDED,       /* its test case ended, or a rule in calls.h ended it */
  OUTCOME_EXITED,      /* `status` is the exit status */
  OUTCOME_TEST_FAILED, /* a fatal signal in test code; `status` is the signal */
  OUTCOME_FAULT,       /* one anywhere else */
  OUTCOME_DROPPED,     /* a call was plainly illegal, as with too few variadic arguments */
  OUTCOME_TOO_SLOW,    /* past the limit on cost or on processor time */
  OUTCOME_STUCK,       /* past the limit on waiting */
  OUTCOME_TOO_BIG,
  OUTCOME_NEEDS_FORK, /* in place, it asked for something that cannot be undone */
  OUTCOME_LOST,       /* the runner or its fork server vanished */
  OUTCOME_NOT_RUN,    /* the batch's budget was spent before its turn */
  OUTCOME_COUNT
};

static inline bool outcome_is_normal(unsigned outcome) { return outcome <= OUTCOME_TEST_FAILED; }

/* `seen` is the coverage map, with a byte for each site. As in AFL, it has a bit for each bucket of
 * hit counts that a normal run has had there. The top bit stands for any count in any other run. */
enum { SEEN_BUCKETS = 7, SEEN_NORMAL = 0x7f, SEEN_ABNORMAL = 0x80 };

/* A site that a run passed, and the bit of `seen` for that. */
struct hit {
  uint32_t site : 24;
  uint32_t bit : 8;
};

struct run_result {
  uint8_t outcome;
  uint8_t status;
  uint8_t novel;         /* it set a new bit in `seen` */
  uint8_t met_last_file; /* it was ended by batch.last_file */
  uint16_t arrived;      /* how often it passed the site that it aimed at, or the most that fits */
  uint32_t fault_key;    /* tells apart the instructions at which faults arose */
  uint32_t breach;       /* as in struct call_summary */
  uint64_t cost;         /* the sum of its counters */
  int64_t growth;        /* of the heap, in bytes, if a search for leaks was made */
};

enum batch_flag {
  BATCH_IN_PLACE = 1,
  BATCH_LIST_HITS = 2,     /* fill in `hits` from the last run, and leave `seen` alone */
  BATCH_DUMP_COVERAGE = 4, /* write gcov's data below SCRATCH/cases, or SCRATCH/failures */
  BATCH_FIND_LEAKS = 8,
  BATCH_ABORT_AT_LIMIT = 16, /* past a limit, abort instead of being killed, to show the stack */
  BATCH_TRACE_CALLS = 32,    /* fill in `call_trace`; not in place */
  BATCH_LIST_HOT = 64,       /* if it is too slow, list as hits the sites that cost the most */
};

enum { BATCH_MAX_RUNS = 512, BATCH_MAX_BYTES = INPUT_MAX_BYTES + (1 << 16), BATCH_PADDING = 8 };

enum { KILLED_RUN_COST = 50000000 };

/* A batch of candidates. One byte on a fork server's socket starts it, and one in reply ends it. */
struct batch {
  uint32_t flags;
  uint32_t count;
  uint32_t cpu_limit_ms, memory_limit_mb;
  uint32_t wait_limit_ms; /* on time spent asleep, which a busy machine does not lengthen */
  /* The engine's thread waits on this core, or -1. Left to itself, the kernel would hand each step
   * of a batch to another core, where it queues behind other work or pays for waking that core. */
  int32_t core;
  uint64_t cost_limit;
  uint64_t budget;    /* on the cost of all runs, where a killed one counts as KILLED_RUN_COST */
  uint64_t late_key;  /* see KEY_START; otherwise 0 */
  uint32_t mutant;    /* the site whose switch is to be on, plus 1; or 0 */
  uint32_t last_file; /* end a run when the test turns to this many other files; 0 for never */
  /* The leak check is slow, so it is skipped if the heap has grown by exactly this many bytes, or
   * if its growth is not positive and is less than this. */
  int64_t usual_growth;
  struct {
    uint32_t offset, size; /* in `bytes`; BATCH_PADDING zeros follow */
    uint32_t aim;          /* a site, or SITE_UNKNOWN */
  } runs[BATCH_MAX_RUNS];
  uint8_t bytes[BATCH_MAX_BYTES];
};

/* The memory that a fork server and its runners share with the engine. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the batch has pages of its own
struct control {
  struct batch batch; /* test processes can only read these two */
  struct observable_table observables;
  _Alignas(4096) uint32_t next; /* the run under way */
  uint64_t spent;               /* of the batch's budget */
  struct run_result results[BATCH_MAX_RUNS];
  struct call_log calls;
  struct leak_watch leak_watch;
  struct sequence_log sequence;
  struct failure_log failures;
  uint32_t hit_count;
  struct hit hits[MAX_SITES];
  uint8_t seen[MAX_SITES];
  struct trace trace;
  struct call_trace call_trace;
  struct outcome_log outcomes;
};
