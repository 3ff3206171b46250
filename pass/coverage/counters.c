/* A direction is counted at the head of a block that nothing else enters. Where its target has
 * other ways in, a block is put on the edge:
 *
 *   br i1 %c, label %join, ...   =>   br i1 %c, label %edge, ...
 *                                     edge: counters[site]++; br label %join
 *
 * The edges of an indirectbr cannot be split, so its directions count every entry of the target. */
#include "pass/coverage/counters.h"

#include "pass/coverage/loops.h"
#include "pass/ir/cfg.h"
#include "support/hash.h"

struct counting {
  struct sites *sites;
  struct table ways_in; /* block -> how many blocks lead to it */
  struct table edges;   /* (from, to) -> the block put between them */
  counted_blocks_t counted_blocks;
};

static uint64_t edge_key(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return hash_number(ir_key(from), ir_key(to));
}

static void count_ways_in(struct counting *counting, const struct cfg *cfg) {
  struct table seen = {0};
  VEC_EACH (block, &cfg->blocks) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
      LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, i);
      if (table_add(&seen, edge_key(*block, to))) ++*table_at(&counting->ways_in, ir_key(to));
    }
  }
  table_free(&seen);
}

static LLVMBasicBlockRef split_edge(struct counting *counting, LLVMBasicBlockRef from,
                                    LLVMBasicBlockRef to) {
  const struct ir *ir = counting->sites->ir;
  LLVMBasicBlockRef edge = LLVMInsertBasicBlockInContext(ir->context, to, "");
  LLVMMoveBasicBlockAfter(edge, from);
  LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(from)); /* takes its line */
  LLVMPositionBuilderAtEnd(ir->builder, edge);
  LLVMBuildBr(ir->builder, to);
  *table_at(&counting->edges, edge_key(from, to)) = ir_key(edge);
  return edge;
}

static void count_directions(struct counting *counting, LLVMBasicBlockRef block) {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  uint32_t site = sites_first(counting->sites, terminator);
  if (site >= counting->sites->counter_count) return;
  struct directions directions = directions_create(terminator);
  bool can_split = !LLVMIsAIndirectBrInst(terminator);
  VEC_EACH (target, &directions.targets) {
    if (can_split && table_get(&counting->ways_in, ir_key(*target)) > 1)
      *target = split_edge(counting, block, *target);

    VEC_PUSH(&counting->counted_blocks, (struct counted_block){site++, *target, false});
  }
  for (unsigned i = 0; i < directions.of_successor.count; i++)
    LLVMSetSuccessor(terminator, i, directions.targets.items[directions.of_successor.items[i]]);
  directions_destroy(&directions);
}

static LLVMBasicBlockRef edge_between(const struct counting *counting, LLVMBasicBlockRef from,
                                      LLVMBasicBlockRef to) {
  return (LLVMBasicBlockRef)table_get(&counting->edges, edge_key(from, to));
}

/* The C API cannot change a phi's blocks, so the phi is made anew. Several cases of a switch that
 * shared a target now share one edge. */
static void redirect_phi(const struct counting *counting, LLVMValueRef phi) {
  const struct ir *ir = counting->sites->ir;
  LLVMPositionBuilderBefore(ir->builder, phi);
  LLVMValueRef redirected = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
  struct table seen = {0};
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    LLVMValueRef value = LLVMGetIncomingValue(phi, i);
    LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
    LLVMBasicBlockRef edge = edge_between(counting, from, LLVMGetInstructionParent(phi));
    if (!edge || table_add(&seen, ir_key(edge)))
      LLVMAddIncoming(redirected, &value, edge ? &edge : &from, 1);
  }
  table_free(&seen);
  LLVMReplaceAllUsesWith(phi, redirected);
  LLVMInstructionEraseFromParent(phi);
}

static void redirect_phis(const struct counting *counting, LLVMBasicBlockRef block) {
  LLVMValueRef phi = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(phi)) {
    LLVMValueRef next = LLVMGetNextInstruction(phi);
    redirect_phi(counting, phi);
    phi = next;
  }
}

/* Sets each site's `behind`: the number of directions of the branches that its block dominates. */
static void measure_behind(const struct counting *counting, LLVMValueRef function) {
  struct cfg cfg = cfg_create(function);
  uint32_t *dominators = cfg_dominators(&cfg);
  uint32_t *behind = xcalloc(cfg.blocks.count, sizeof *behind);
  for (size_t i = cfg.blocks.count; i--;) {
    struct directions directions =
        directions_create(LLVMGetBasicBlockTerminator(cfg.blocks.items[i]));
    behind[i] += directions.targets.count;
    if (i) behind[dominators[i]] += behind[i];
    directions_destroy(&directions);
  }
  VEC_EACH (counted, &counting->counted_blocks) {
    uint32_t count = behind[cfg_position(&cfg, counted->block)];
    counting->sites->table.items[counted->site].behind = count < UINT16_MAX ? count : UINT16_MAX;
  }
  free(behind);
  free(dominators);
  cfg_destroy(&cfg);
}

void counters_insert(struct sites *sites, LLVMValueRef function) {
  struct counting counting = {.sites = sites};
  uint32_t entry_site = sites_first(sites, function);
  if (entry_site < sites->counter_count)
    VEC_PUSH(&counting.counted_blocks,
             (struct counted_block){entry_site, LLVMGetEntryBasicBlock(function), false});
  struct cfg cfg = cfg_create(function);
  count_ways_in(&counting, &cfg);
  VEC_EACH (block, &cfg.blocks)
    count_directions(&counting, *block);
  if (counting.edges.count)
    VEC_EACH (block, &cfg.blocks)
      redirect_phis(&counting, *block);
  if (counting.counted_blocks.count) measure_behind(&counting, function);
  if (!ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
    loops_count_in_registers(sites, function, &counting.counted_blocks);
  VEC_EACH (counted, &counting.counted_blocks) {
    if (counted->is_counted) continue;
    ir_position_at_head(sites->ir, counted->block);
    sites_add_to_counter(sites, counted->site, ir_i32(sites->ir, 1));
  }
  cfg_destroy(&cfg);
  table_free(&counting.ways_in);
  table_free(&counting.edges);
  VEC_FREE(&counting.counted_blocks);
}
