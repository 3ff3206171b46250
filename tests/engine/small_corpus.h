/* A corpus of two targets of one family, whose unchanged inputs pass site 0. */
#pragma once

#include "engine/corpus/corpus.h"
#include "engine/execute/input_kinds.h"

enum { SMALL_SITES = 8, SMALL_TARGETS = 2, SMALL_COST = 1000000 };

struct small_corpus {
  struct input inputs[SMALL_TARGETS];
  targets_t targets;
  struct corpus corpus;
};

static inline void small_corpus_init(struct small_corpus *small) {
  *small = (struct small_corpus){0};
  for (size_t i = 0; i < SMALL_TARGETS; i++) {
    small->inputs[i] = (struct input){
        .kind = input_kind_named("literal"), .id = i + 1, .original = {(uint8_t *)"seed", 4, 0}};
    struct target *target = target_create(&small->inputs[i], false);
    target->family = 1;
    target->baselines[MODE_PLAIN].cost = SMALL_COST;
    VEC_PUSH(&target->baselines[MODE_PLAIN].hits, (struct hit){.site = 0, .bit = 1});
    VEC_PUSH(&small->targets, target);
  }
  corpus_init(&small->corpus, SMALL_TARGETS, SMALL_SITES,
              xcalloc(SMALL_SITES, sizeof(enum proximity)));
  VEC_EACH (target, &small->targets)
    corpus_add_target(&small->corpus, *target);
}

static inline void small_corpus_free(struct small_corpus *small) {
  corpus_free(&small->corpus);
  VEC_EACH (target, &small->targets)
    target_destroy(*target);
  VEC_FREE(&small->targets);
}
