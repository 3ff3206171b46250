#include "engine/search/dispatch.h"

#include "support/alloc.h"

#include <pthread.h>

enum { PLANNED_PER_THREAD = 4 }; /* enough that one long task leaves no thread idle */

size_t dispatch_slots(const struct dispatch *dispatch) {
  return dispatch->repeatable && dispatch->threads > 1 ? PLANNED_PER_THREAD * dispatch->threads
                                                       : dispatch->threads;
}

struct ticket {
  struct job job;
  const struct dispatch *dispatch;
  size_t slot;
};

static void run_ticket(void *context) {
  const struct ticket *ticket = context;
  ticket->dispatch->run(ticket->dispatch->context, ticket->slot);
}

static void run_in_order(const struct dispatch *dispatch) {
  size_t slots = dispatch_slots(dispatch);
  struct ticket *tickets = xcalloc(slots, sizeof *tickets);
  for (size_t i = 0; i < slots; i++)
    tickets[i] = (struct ticket){{.run = run_ticket, .context = &tickets[i]}, dispatch, i};
  for (size_t planned = 0, absorbed = 0;; absorbed++) {
    while (planned - absorbed < slots && dispatch->plan(dispatch->context, planned % slots))
      pool_submit(dispatch->pool, &tickets[planned++ % slots].job);
    if (planned == absorbed) break;
    pool_wait(dispatch->pool, &tickets[absorbed % slots].job);
    dispatch->absorb(dispatch->context, absorbed % slots);
  }
  free(tickets);
}

struct crew {
  const struct dispatch *dispatch;
  pthread_mutex_t lock;
};

static void run_when_free(void *context, size_t slot) {
  struct crew *crew = context;
  const struct dispatch *dispatch = crew->dispatch;
  pthread_mutex_lock(&crew->lock);
  while (dispatch->plan(dispatch->context, slot)) {
    pthread_mutex_unlock(&crew->lock);
    dispatch->run(dispatch->context, slot);
    pthread_mutex_lock(&crew->lock);
    dispatch->absorb(dispatch->context, slot);
  }
  pthread_mutex_unlock(&crew->lock);
}

void dispatch_run(const struct dispatch *dispatch) {
  struct crew crew = {dispatch, PTHREAD_MUTEX_INITIALIZER};
  if (dispatch->repeatable)
    run_in_order(dispatch);
  else
    pool_for(dispatch->pool, dispatch->threads, run_when_free, &crew);
}
