/* The solver's tuning values. */
#pragma once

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
