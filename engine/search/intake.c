#include "engine/search/intake.h"

#include "engine/search/exchange.h"
#include "support/process.h"

#include <math.h>

#define POLL_SECONDS 0.5
#define POLL_SHARE 100 /* one part in this many of the time may go to reading directories */

struct queue {
  seeds_t seeds;
  size_t planned;
};

struct intake {
  struct corpus *corpus;
  struct queue *queues; /* for each stock */
  size_t first_waiting; /* no earlier queue has seeds left */
  struct exchange *exchange;
  VEC(struct bytes *) imported;
  size_t exported; /* of the corpus's entries */
  double next_poll;
  bool polls_once; /* with --runs, where the clock may play no part */
};

static void add(struct intake *intake, struct input *leader, const struct bytes *bytes) {
  size_t index = corpus_stock_of(intake->corpus, leader) - intake->corpus->stocks.items;
  VEC_PUSH(&intake->queues[index].seeds, (struct seed){leader, bytes, false});
  if (index < intake->first_waiting) intake->first_waiting = index;
}

struct intake *intake_create(const struct settings *settings, struct corpus *corpus,
                             const inputs_t *inputs, const seeds_t *stored) {
  struct intake *intake = xcalloc(1, sizeof *intake);
  *intake = (struct intake){.corpus = corpus,
                            .queues = xcalloc(corpus->stocks.count, sizeof *intake->queues),
                            .exchange = exchange_open(&settings->corpus),
                            .polls_once = settings->runs};
  VEC_EACH (input, inputs)
    if (input_leads(*input) && task_wants_original(*input))
      add(intake, *input, &(*input)->original);
  VEC_EACH (input, inputs)
    if (!(*input)->skip_reason && !input_leads(*input))
      add(intake, (*input)->leader, &(*input)->original);
  VEC_EACH (seed, stored)
    add(intake, seed->input, seed->bytes);
  return intake;
}

void intake_destroy(struct intake *intake, strings_t *warnings) {
  exchange_close(intake->exchange, warnings);
  for (size_t i = 0; i < intake->corpus->stocks.count; i++)
    VEC_FREE(&intake->queues[i].seeds);
  VEC_EACH (bytes, &intake->imported) {
    bytes_free(*bytes);
    free(*bytes);
  }
  VEC_FREE(&intake->imported);
  free(intake->queues);
  free(intake);
}

/* A fuzzer's file could be meant for any reader, so in each family the first input that can hold it
 * gets it. */
static void import(const struct bytes *content, void *context) {
  struct intake *intake = context;
  struct table served = {0};
  VEC_EACH (stock, &intake->corpus->stocks) {
    struct input *input = stock->input;
    if (input->shape.kind == INPUT_CONSTANT || table_get(&served, input->family)) continue;
    struct bytes fitted = bytes_copy(content->data, content->size);
    if (!input_fit(input, &fitted)) {
      bytes_free(&fitted);
      continue;
    }
    if (fitted.size == content->size) table_add(&served, input->family);
    struct bytes *kept = xmemdup(&fitted, sizeof fitted);
    VEC_PUSH(&intake->imported, kept);
    add(intake, input, kept);
  }
  table_free(&served);
}

void intake_exchange(struct intake *intake) {
  double now = clock_seconds();
  if (now >= intake->next_poll) {
    exchange_poll(intake->exchange, import, intake);
    intake->next_poll = intake->polls_once
                            ? INFINITY
                            : now + fmax(POLL_SECONDS, POLL_SHARE * (clock_seconds() - now));
  }
  for (; intake->exported < intake->corpus->all.count; intake->exported++) {
    const struct entry *entry = intake->corpus->all.items[intake->exported];
    if (!entry->is_step && entry->input->shape.kind != INPUT_CONSTANT)
      exchange_give(intake->exchange, &entry->bytes);
  }
}

struct stock *intake_plan(struct intake *intake, struct task *task) {
  for (; intake->first_waiting < intake->corpus->stocks.count; intake->first_waiting++) {
    struct queue *queue = &intake->queues[intake->first_waiting];
    while (queue->planned < queue->seeds.count && task->seed_count < TASK_MAX_SEEDS)
      task->seeds[task->seed_count++] = queue->seeds.items[queue->planned++];
    if (task->seed_count) return &intake->corpus->stocks.items[intake->first_waiting];
  }
  return NULL;
}
