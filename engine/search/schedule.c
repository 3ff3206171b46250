#include "engine/search/schedule.h"

#include <math.h>

#define YIELD_MEMORY_WORK 4e8 /* after this much, an old yield counts for a third */
#define YIELD_FLOOR 0.05
/* A new arm's first slice, on its clock. */
#define FIRST_TURN (SLICE_WORK * sqrt(SLICE_WORK / YIELD_FLOOR))

enum { RANKS_PER_TURN = 4 };

/* With more inputs than there is time for, the order of their first turns matters. Those that add
 * nothing to an earlier one wait, the longer the more of their family there are, and so do those
 * far from a change. A number has few values that matter, so it starts as if it had already had its
 * turns and yielded nothing. */
static struct line start_line(const struct stock *stock, bool steered) {
  bool is_number = stock->input->shape.kind == INPUT_CONSTANT;
  double favour = changes_favour(stock->nearness);
  double clock = FIRST_TURN * ((double)stock->rank / RANKS_PER_TURN + is_number);
  if (steered) clock = (clock + FIRST_TURN) / favour;
  double work = is_number ? YIELD_MEMORY_WORK : 0;
  return (struct line){
      {[TASK_SOLVE] = {clock, 0, work},
       [TASK_MUTATE] = {(is_number ? 16 : 1) * clock + FIRST_TURN / 8 / favour, 0, 8 * work}}};
}

struct schedule schedule_create(const struct workspace *workspace, struct corpus *corpus,
                                bool steered) {
  const strings_t *without = &workspace->settings->without;
  struct schedule schedule = {.corpus = corpus,
                              .sites = workspace->sites[VARIANT_INSTRUMENTED],
                              .lines = xcalloc(corpus->stocks.count, sizeof *schedule.lines),
                              .solves = !settings_list_has(without, "solver"),
                              .mutates = !settings_list_has(without, "mutation")};
  for (size_t i = 0; i < corpus->stocks.count; i++)
    schedule.lines[i] = start_line(&corpus->stocks.items[i], steered);
  return schedule;
}

void schedule_free(struct schedule *schedule) { free(schedule->lines); }

/* How fast the clock of a turn's arm runs. */
static double pace_of(const struct turn *turn) {
  double pace = sqrt((turn->arm->work + SLICE_WORK) / (turn->arm->yield + YIELD_FLOOR));
  return turn->kind == TASK_INSIST ? pace : pace / changes_favour(turn->stock->nearness);
}

bool schedule_next(struct schedule *schedule, struct turn *turn) {
  struct corpus *corpus = schedule->corpus;
  *turn = (struct turn){0};
  for (size_t i = 0; i < corpus->stocks.count; i++)
    for (int kind = !schedule->solves; kind <= schedule->mutates; kind++) {
      struct arm *arm = &schedule->lines[i].arms[kind];
      if (!turn->arm || arm->clock < turn->arm->clock)
        *turn = (struct turn){.kind = kind, .stock = &corpus->stocks.items[i], .arm = arm};
    }
  if (!turn->arm) return false;
  struct resistance *resistance = schedule->insisting.clock < turn->arm->clock
                                      ? corpus_next_resistance(corpus, schedule->sites)
                                      : NULL;
  if (resistance)
    *turn = (struct turn){TASK_INSIST, corpus_stock_of(corpus, resistance->witness->input),
                          resistance, &schedule->insisting, 0};
  /* An arm that had nothing to do has saved up no turns. */
  schedule->clock = turn->arm->clock = fmax(turn->arm->clock, schedule->clock);
  turn->advance = SLICE_WORK * pace_of(turn);
  turn->arm->clock += turn->advance;
  return true;
}

void schedule_settle(struct schedule *schedule, const struct turn *turn, double work,
                     double worth) {
  struct arm *arm = turn->arm;
  if (arm) {
    double kept = exp(-work / YIELD_MEMORY_WORK);
    arm->yield = arm->yield * kept + worth;
    arm->work = arm->work * kept + work;
    arm->clock += work * pace_of(turn) - turn->advance;
  }
  /* New ground is traced soon, however dear the last trace was. */
  struct arm *solving =
      &schedule->lines[turn->stock - schedule->corpus->stocks.items].arms[TASK_SOLVE];
  if (turn->stock->promising)
    solving->clock = fmin(solving->clock, schedule->clock + FIRST_TURN / 4);
}
