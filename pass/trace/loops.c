/* Each direction inside a tight loop gets a variable, which is added to its counter on every way
 * out. A run that faults or is stopped within the loop loses the counts of that one stay.
 *
 *   loop: ...                              loop: %n = phi [0, %before], [%n1, %again]
 *         br %c, %again, %out       =>           ...
 *   again: counters[s]++; br %loop         again: %n1 = %n + 1; br %loop
 *   out:                                   out:   counters[s] += %n                            */
#include "pass/trace/loops.h"

#include "pass/trace/cfg.h"

enum { MAX_BLOCKS = 12, MAX_INSTRUCTIONS = 48, MAX_VARIABLES = 5 };

typedef VEC(uint32_t) positions_t;

/* Blocks are named by their positions in `cfg`. */
struct graph {
  struct cfg cfg;
  positions_t *predecessors; /* one for each edge, as a phi has */
};

/* Its blocks in order, so the header is the first. */
struct loop {
  uint32_t blocks[MAX_BLOCKS];
  unsigned count;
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
  if (position < loop->blocks[0] || loop->count == MAX_BLOCKS) return false;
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
  return size <= MAX_INSTRUCTIONS;
}

static bool find_loop(const struct graph *graph, uint32_t header, struct loop *loop) {
  *loop = (struct loop){{header}, 1};
  bool repeats = false;
  VEC_EACH (before, &graph->predecessors[header]) {
    if (*before < header) continue;
    if (!gather(graph, loop, *before)) return false;
    repeats = true;
  }
  return repeats && is_tight(graph, loop);
}

static void add_on_leaving(const struct sites *sites, const struct graph *graph,
                           const struct loop *loop, unsigned index, uint32_t site,
                           LLVMValueRef count) {
  LLVMValueRef terminator = terminator_at(graph, loop->blocks[index]);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef next = LLVMGetSuccessor(terminator, i);
    if (index_in(loop, cfg_position(&graph->cfg, next)) >= 0) continue;
    ir_position_at_head(sites->ir, next);
    sites_add_to_counter(sites, site, count);
  }
}

static void count_in_register(const struct sites *sites, const struct graph *graph,
                              const struct loop *loop, const struct landing *landing) {
  const struct ir *ir = sites->ir;
  LLVMValueRef phis[MAX_BLOCKS] = {0}, at_end[MAX_BLOCKS] = {0};
  for (unsigned i = 0; i < loop->count; i++) {
    LLVMBasicBlockRef block = graph->cfg.blocks.items[loop->blocks[i]];
    const positions_t *before = &graph->predecessors[loop->blocks[i]];
    ir_position_at_start(ir, block);
    if (before->count > 1) phis[i] = LLVMBuildPhi(ir->builder, ir->i32, "");
    at_end[i] = phis[i] ? phis[i] : at_end[index_in(loop, before->items[0])];
    ir_position_at_head(ir, block);
    if (block == landing->block)
      at_end[i] = LLVMBuildAdd(ir->builder, at_end[i], ir_i32(ir, 1), "");
    add_on_leaving(sites, graph, loop, i, landing->site, at_end[i]);
  }
  for (unsigned i = 0; i < loop->count; i++)
    VEC_EACH (before, &graph->predecessors[loop->blocks[i]]) {
      int from = index_in(loop, *before);
      LLVMValueRef count = from < 0 ? ir_i32(ir, 0) : at_end[from];
      if (phis[i]) LLVMAddIncoming(phis[i], &count, &graph->cfg.blocks.items[*before], 1);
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

static void count_loop(const struct sites *sites, const struct graph *graph,
                       const struct loop *loop, const struct table *landings) {
  unsigned variables = 0;
  for (unsigned i = 0; i < loop->count && variables < MAX_VARIABLES; i++) {
    struct landing *landing =
        (struct landing *)table_get(landings, ir_key(graph->cfg.blocks.items[loop->blocks[i]]));
    if (!landing) continue;
    count_in_register(sites, graph, loop, landing);
    landing->is_counted = true;
    variables++;
  }
}

void loops_count_in_registers(const struct sites *sites, LLVMValueRef function,
                              landings_t *landings) {
  struct graph graph = {cfg_create(function), NULL};
  size_t count = graph.cfg.blocks.count;
  graph.predecessors = xcalloc(count, sizeof *graph.predecessors);
  struct table by_block = {0};
  VEC_EACH (landing, landings)
    *table_at(&by_block, ir_key(landing->block)) = ir_key(landing);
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
