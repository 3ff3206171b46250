/* The tuning values of the runtime. */
#pragma once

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
