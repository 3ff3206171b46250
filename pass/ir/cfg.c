/* Block order and dominators. Nothing here recurses, as generated functions can be very deep. */
#include "pass/ir/cfg.h"

#include "pass/ir/ir.h"

struct visit {
  LLVMBasicBlockRef block;
  unsigned successors_left;
};

static struct visit visit_of(LLVMBasicBlockRef block) {
  return (struct visit){block, LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block))};
}

struct cfg cfg_create(LLVMValueRef function) {
  struct cfg cfg = {0};
  VEC(LLVMBasicBlockRef) finished = {0};
  VEC(struct visit) stack = {0};
  VEC_PUSH(&stack, visit_of(LLVMGetEntryBasicBlock(function)));
  while (stack.count) {
    struct visit *top = &stack.items[stack.count - 1];
    if (top->successors_left == 0) {
      VEC_PUSH(&finished, top->block);
      stack.count--;
      continue;
    }
    LLVMBasicBlockRef next =
        LLVMGetSuccessor(LLVMGetBasicBlockTerminator(top->block), --top->successors_left);
    if (table_add(&cfg.positions, ir_key(next))) VEC_PUSH(&stack, visit_of(next));
  }
  while (finished.count) {
    LLVMBasicBlockRef block = finished.items[--finished.count];
    VEC_PUSH(&cfg.blocks, block);
    *table_at(&cfg.positions, ir_key(block)) = cfg.blocks.count;
  }
  VEC_FREE(&finished);
  VEC_FREE(&stack);
  return cfg;
}

void cfg_destroy(struct cfg *cfg) {
  VEC_FREE(&cfg->blocks);
  table_free(&cfg->positions);
}

long cfg_position(const struct cfg *cfg, LLVMBasicBlockRef block) {
  return (long)table_get(&cfg->positions, ir_key(block)) - 1;
}

static uint32_t common_dominator(const uint32_t *dominators, uint32_t a, uint32_t b) {
  while (a != b)
    if (a > b)
      a = dominators[a];
    else
      b = dominators[b];
  return a;
}

/* One pass over the forward edges. It is exact unless a loop has several entries, and then names a
 * block that is too near; the result is only used to rank directions. */
uint32_t *cfg_dominators(const struct cfg *cfg) {
  uint32_t *dominators = xcalloc(cfg->blocks.count, sizeof *dominators);
  bool *reached = xcalloc(cfg->blocks.count, sizeof *reached);
  for (uint32_t from = 0; from < cfg->blocks.count; from++) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(cfg->blocks.items[from]);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
      long to = cfg_position(cfg, LLVMGetSuccessor(terminator, i));
      if (to <= from) continue;
      dominators[to] = reached[to] ? common_dominator(dominators, dominators[to], from) : from;
      reached[to] = true;
    }
  }
  free(reached);
  return dominators;
}

typedef VEC(LLVMBasicBlockRef) blocks_t;

static void add_predecessors(const struct cfg *cfg, LLVMBasicBlockRef block, long least,
                             blocks_t *blocks) {
  EACH_USE (use, LLVMBasicBlockAsValue(block)) {
    LLVMValueRef jump = LLVMIsAInstruction(LLVMGetUser(use));
    if (jump && cfg_position(cfg, LLVMGetInstructionParent(jump)) >= least)
      VEC_PUSH(blocks, LLVMGetInstructionParent(jump));
  }
}

/* Walks from each back edge to its header. An outer loop comes first, and takes the inner ones. */
struct table cfg_looped_blocks(const struct cfg *cfg) {
  struct table looped = {0};
  blocks_t pending = {0};
  for (size_t header = 0; header < cfg->blocks.count; header++) {
    add_predecessors(cfg, cfg->blocks.items[header], (long)header, &pending);
    if (pending.count) table_add(&looped, ir_key(cfg->blocks.items[header]));
    while (pending.count) {
      LLVMBasicBlockRef block = pending.items[--pending.count];
      if (table_add(&looped, ir_key(block))) add_predecessors(cfg, block, 0, &pending);
    }
  }
  VEC_FREE(&pending);
  return looped;
}

struct directions directions_create(LLVMValueRef terminator) {
  struct directions directions = {0};
  if (LLVMIsAInvokeInst(terminator) || LLVMIsACallBrInst(terminator)) return directions;
  if (LLVMGetNumSuccessors(terminator) < 2) return directions;
  struct table ranks = {0};
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef target = LLVMGetSuccessor(terminator, i);
    uint64_t *rank = table_at(&ranks, ir_key(target));
    if (!*rank) {
      VEC_PUSH(&directions.targets, target);
      *rank = directions.targets.count;
    }
    VEC_PUSH(&directions.of_successor, *rank - 1);
  }
  table_free(&ranks);
  if (directions.targets.count < 2) directions_destroy(&directions);
  return directions;
}

void directions_destroy(struct directions *directions) {
  VEC_FREE(&directions->targets);
  VEC_FREE(&directions->of_successor);
}
