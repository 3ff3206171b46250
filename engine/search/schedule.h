/* Whose turn it is. Each way of working on each input is an arm. An arm's clock advances by its
 * work divided by the root of its recent yield, and the arm whose clock is furthest behind goes
 * next. */
#pragma once

#include "engine/search/corpus.h"

#define SLICE_WORK 1e7 /* of a usual task */

struct arm {
  double clock, yield, work;
};

/* The arms of one stock, for TASK_SOLVE and TASK_MUTATE. */
struct line {
  struct arm arms[2];
};

struct schedule {
  struct corpus *corpus;
  const struct sites *sites;
  struct line *lines; /* for each stock */
  struct arm insisting;
  double clock;
  bool solves, mutates;
};

struct turn {
  enum task_kind kind;
  struct stock *stock;
  struct resistance *resistance; /* for TASK_INSIST */
  struct arm *arm;               /* null if the turn is no arm's */
  double advance;                /* of the arm's clock, in advance of knowing the work */
};

/* `steered` if --diff has shown changes. */
struct schedule schedule_create(const struct workspace *workspace, struct corpus *corpus,
                                bool steered);
void schedule_free(struct schedule *schedule);

/* False if no input has an entry. */
bool schedule_next(struct schedule *schedule, struct turn *turn);

/* `worth` is as corpus_absorb gives it. */
void schedule_settle(struct schedule *schedule, const struct turn *turn, double work, double worth);
