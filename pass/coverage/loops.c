/* A tight loop keeps its counts in variables, and adds them to the counters on every way out. A run
 * that faults or is stopped inside the loop loses the counts since it last entered the loop.
 *
 * One variable counts iterations. Where a branch has n directions that stay in the loop, n - 1 of
 * them get a variable. All other counts follow, since a block is left as often as it is entered.
 *
 *   loop: ...                              loop: %n = 1 + phi [0, %before], [%n, %again]
 *         br %c, %again, %out       =>           br %c, %again, %out
 *   again: counters[s]++; br %loop         again: br %loop
 *   out:                                   out:   counters[s] += %n - 1                        */
#include "pass/coverage/loops.h"

#include "pass/ir/cfg.h"
#include "support/tuning.h"

typedef VEC(uint32_t) positions_t;

/* Blocks are named by their positions in `cfg`. */
struct graph {
  struct cfg cfg;
  positions_t *predecessors; /* one for each edge, as a phi has */
};

/* Its blocks in order, so the header is the first. */
struct loop {
  uint32_t blocks[PASS_LOOP_BLOCKS];
  unsigned count;
  struct counted_block *counted_blocks[PASS_LOOP_BLOCKS];
  unsigned ways_on[PASS_LOOP_BLOCKS]; /* a bit for each successor in the loop but the header */
  unsigned variables;                 /* a bit for each block that has one */
  /* Of a block's variable, at the end of each block. */
  LLVMValueRef values[PASS_LOOP_BLOCKS][PASS_LOOP_BLOCKS];
};

static LLVMValueRef terminator_at(const struct graph *graph, uint32_t position) {
  return LLVMGetBasicBlockTerminator(graph->cfg.blocks.items[position]);
}

static int index_in(const struct loop *loop, long position) {
  for (unsigned i = 0; i < loop->count; i++)
    if (loop->blocks[i] == position) return (int)i;
  return -1;
}

/* Adds the block and all that leads to it from the header. False if that is too much, or if the
 * loop can be entered elsewhere, or has another inside it. */
static bool gather(const struct graph *graph, struct loop *loop, uint32_t position) {
  if (index_in(loop, position) >= 0) return true;
  if (position < loop->blocks[0] || loop->count == PASS_LOOP_BLOCKS) return false;
  unsigned at = loop->count++;
  for (; loop->blocks[at - 1] > position; at--)
    loop->blocks[at] = loop->blocks[at - 1];
  loop->blocks[at] = position;
  VEC_EACH (before, &graph->predecessors[position]) {
    if (*before >= position || !gather(graph, loop, *before)) return false;
  }
  return true;
}

static bool is_tight(const struct graph *graph, const struct loop *loop) {
  unsigned size = 0;
  for (unsigned i = 0; i < loop->count; i++) {
    EACH_INSTRUCTION (instruction, graph->cfg.blocks.items[loop->blocks[i]]) {
      LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
      if (callee && !ir_name_starts(callee, "llvm.")) return false;
      size += !callee || !ir_name_starts(callee, "llvm.dbg.");
    }
    LLVMValueRef terminator = terminator_at(graph, loop->blocks[i]);
    if (!LLVMIsABranchInst(terminator) && !LLVMIsASwitchInst(terminator)) return false;
    for (unsigned j = 0; j < LLVMGetNumSuccessors(terminator); j++) {
      long next = cfg_position(&graph->cfg, LLVMGetSuccessor(terminator, j));
      if (index_in(loop, next) < 0 && graph->predecessors[next].count > 1) return false;
    }
  }
  return size <= PASS_LOOP_INSTRUCTIONS;
}

static bool find_loop(const struct graph *graph, uint32_t header, struct loop *loop) {
  *loop = (struct loop){.blocks = {header}, .count = 1};
  bool repeats = false;
  VEC_EACH (before, &graph->predecessors[header]) {
    if (*before < header) continue;
    if (!gather(graph, loop, *before)) return false;
    repeats = true;
  }
  return repeats && is_tight(graph, loop);
}

static void add_variable(const struct ir *ir, const struct graph *graph, struct loop *loop,
                         unsigned counted) {
  LLVMValueRef phis[PASS_LOOP_BLOCKS] = {0}, *at_end = loop->values[counted];
  for (unsigned i = 0; i < loop->count; i++) {
    LLVMBasicBlockRef block = graph->cfg.blocks.items[loop->blocks[i]];
    const positions_t *before = &graph->predecessors[loop->blocks[i]];
    ir_position_at_start(ir, block);
    if (before->count > 1) phis[i] = LLVMBuildPhi(ir->builder, ir->i32, "");
    at_end[i] = phis[i] ? phis[i] : at_end[index_in(loop, before->items[0])];
    ir_position_at_head(ir, block);
    if (i == counted) at_end[i] = LLVMBuildAdd(ir->builder, at_end[i], ir_i32(ir, 1), "");
  }
  for (unsigned i = 0; i < loop->count; i++)
    VEC_EACH (before, &graph->predecessors[loop->blocks[i]]) {
      int from = index_in(loop, *before);
      LLVMValueRef count = from < 0 ? ir_i32(ir, 0) : at_end[from];
      if (phis[i]) LLVMAddIncoming(phis[i], &count, &graph->cfg.blocks.items[*before], 1);
    }
}

/* Builds the additions to the counters for leaving the loop from block `last`. */
static void add_counts(const struct sites *sites, const struct loop *loop, unsigned last) {
  LLVMBuilderRef builder = sites->ir->builder;
  LLVMValueRef counts[PASS_LOOP_BLOCKS] = {0};
  for (unsigned i = 0; i < loop->count; i++)
    if (loop->variables >> i & 1) counts[i] = loop->values[i][last];
  for (unsigned i = 0; i < loop->count; i++) {
    if (loop->counted_blocks[i])
      sites_add_to_counter(sites, loop->counted_blocks[i]->site, counts[i]);
    unsigned others = loop->ways_on[i] & ~loop->variables;
    if (!others) continue;
    LLVMValueRef rest =
        i == last ? LLVMBuildSub(builder, counts[i], ir_i32(sites->ir, 1), "") : counts[i];
    for (unsigned j = 0; j < loop->count; j++)
      if ((loop->ways_on[i] & loop->variables) >> j & 1)
        rest = LLVMBuildSub(builder, rest, counts[j], "");
    LLVMValueRef *next = &counts[__builtin_ctz(others)];
    *next = *next ? LLVMBuildAdd(builder, *next, rest, "") : rest;
  }
}

/* False if some block cannot be reached, as a phi would need a value for it too. */
static bool find_predecessors(struct graph *graph, LLVMValueRef function) {
  for (uint32_t from = 0; from < graph->cfg.blocks.count; from++) {
    LLVMValueRef terminator = terminator_at(graph, from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
      VEC_PUSH(&graph->predecessors[cfg_position(&graph->cfg, LLVMGetSuccessor(terminator, i))],
               from);
  }
  return graph->cfg.blocks.count == LLVMCountBasicBlocks(function);
}

/* A guess: values seldom equal a given one. That is the default of a switch, too. */
static unsigned likely_successor(LLVMValueRef terminator) {
  if (!LLVMIsABranchInst(terminator) || LLVMGetNumSuccessors(terminator) < 2) return 0;
  LLVMValueRef condition = LLVMGetCondition(terminator);
  return LLVMIsAICmpInst(condition) && LLVMGetICmpPredicate(condition) == LLVMIntEQ;
}

/* False if it would take too many, or if a branch in the loop has no counters. */
static bool choose_variables(const struct graph *graph, struct loop *loop) {
  loop->variables = 1;
  for (unsigned i = 0; i < loop->count; i++) {
    LLVMValueRef terminator = terminator_at(graph, loop->blocks[i]);
    unsigned count = LLVMGetNumSuccessors(terminator), ways = 0, spared = 0;
    for (unsigned j = 0; j < count; j++) {
      int next = index_in(loop, cfg_position(&graph->cfg, LLVMGetSuccessor(terminator, j)));
      if (next < 0) continue;
      if (count > 1 && !loop->counted_blocks[next]) return false;
      ways |= 1U << next;
      if (!spared || j == likely_successor(terminator)) spared = 1U << next;
    }
    loop->ways_on[i] = ways & ~1U;
    loop->variables |= ways & ~spared;
  }
  return __builtin_popcount(loop->variables) <= PASS_LOOP_VARIABLES;
}

/* A block that only counts would otherwise be laid out inside the loop, at the cost of a jump for
 * each iteration. */
static void move_variables_aside(const struct ir *ir, const struct graph *graph,
                                 const struct loop *loop, unsigned index) {
  LLVMValueRef branch = terminator_at(graph, loop->blocks[index]);
  if (!LLVMIsABranchInst(branch) || !(loop->ways_on[index] & loop->variables)) return;
  unsigned likely = likely_successor(branch);
  LLVMBasicBlockRef other = LLVMGetSuccessor(branch, !likely);
  if (LLVMGetFirstInstruction(other) == LLVMGetBasicBlockTerminator(other))
    ir_weigh_branch(ir, branch, likely ? 1 : PASS_LOOP_LIKELY_WEIGHT,
                    likely ? PASS_LOOP_LIKELY_WEIGHT : 1);
}

static void count_loop(const struct sites *sites, const struct graph *graph, struct loop *loop,
                       const struct table *counted_blocks) {
  for (unsigned i = 0; i < loop->count; i++)
    loop->counted_blocks[i] = (struct counted_block *)table_get(
        counted_blocks, ir_key(graph->cfg.blocks.items[loop->blocks[i]]));
  if (!choose_variables(graph, loop)) return;
  for (unsigned i = 0; i < loop->count; i++)
    move_variables_aside(sites->ir, graph, loop, i);
  for (unsigned i = 0; i < loop->count; i++) {
    if (loop->variables >> i & 1) add_variable(sites->ir, graph, loop, i);
    if (loop->counted_blocks[i]) loop->counted_blocks[i]->is_counted = true;
  }
  for (unsigned i = 0; i < loop->count; i++) {
    LLVMValueRef terminator = terminator_at(graph, loop->blocks[i]);
    for (unsigned j = 0; j < LLVMGetNumSuccessors(terminator); j++) {
      LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, j);
      if (index_in(loop, cfg_position(&graph->cfg, next)) >= 0) continue;
      ir_position_at_head(sites->ir, next);
      add_counts(sites, loop, i);
    }
  }
}

void loops_count_in_registers(const struct sites *sites, LLVMValueRef function,
                              counted_blocks_t *counted_blocks) {
  struct graph graph = {cfg_create(function), NULL};
  size_t count = graph.cfg.blocks.count;
  graph.predecessors = xcalloc(count, sizeof *graph.predecessors);
  struct table by_block = {0};
  VEC_EACH (counted, counted_blocks)
    *table_at(&by_block, ir_key(counted->block)) = ir_key(counted);
  bool all_reached = find_predecessors(&graph, function);
  struct loop loop;
  for (uint32_t header = 0; all_reached && header < count; header++)
    if (find_loop(&graph, header, &loop)) count_loop(sites, &graph, &loop, &by_block);
  for (size_t i = 0; i < count; i++)
    VEC_FREE(&graph.predecessors[i]);
  free(graph.predecessors);
  table_free(&by_block);
  cfg_destroy(&graph.cfg);
}
