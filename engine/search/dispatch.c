#include "engine/search/dispatch.h"

#include "support/alloc.h"
#include "support/tuning.h"

#include <pthread.h>

size_t dispatch_slots(const struct dispatch *dispatch) {
  return dispatch->repeatable && dispatch->threads > 1
             ? TASKS_PLANNED_PER_THREAD * dispatch->threads
             : dispatch->threads;
}

struct slot_job {
  struct job job;
  const struct dispatch *dispatch;
  size_t slot;
};

static void run_slot_job(void *context) {
  const struct slot_job *slot_job = context;
  slot_job->dispatch->run(slot_job->dispatch->context, slot_job->slot);
}

static void run_in_order(const struct dispatch *dispatch) {
  size_t slots = dispatch_slots(dispatch);
  struct slot_job *slot_jobs = xcalloc(slots, sizeof *slot_jobs);
  for (size_t i = 0; i < slots; i++)
    slot_jobs[i] = (struct slot_job){{.run = run_slot_job, .context = &slot_jobs[i]}, dispatch, i};
  for (size_t planned = 0, merged = 0;; merged++) {
    while (planned - merged < slots && dispatch->plan(dispatch->context, planned % slots))
      pool_submit(dispatch->pool, &slot_jobs[planned++ % slots].job);
    if (planned == merged) break;
    pool_wait(dispatch->pool, &slot_jobs[merged % slots].job);
    dispatch->merge(dispatch->context, merged % slots);
  }
  free(slot_jobs);
}

struct shared_dispatch {
  const struct dispatch *dispatch;
  pthread_mutex_t lock;
};

static void run_when_free(void *context, size_t slot) {
  struct shared_dispatch *shared = context;
  const struct dispatch *dispatch = shared->dispatch;
  pthread_mutex_lock(&shared->lock);
  while (dispatch->plan(dispatch->context, slot)) {
    pthread_mutex_unlock(&shared->lock);
    dispatch->run(dispatch->context, slot);
    pthread_mutex_lock(&shared->lock);
    dispatch->merge(dispatch->context, slot);
  }
  pthread_mutex_unlock(&shared->lock);
}

void dispatch_run(const struct dispatch *dispatch) {
  struct shared_dispatch shared = {dispatch, PTHREAD_MUTEX_INITIALIZER};
  if (dispatch->repeatable)
    run_in_order(dispatch);
  else
    pool_for(dispatch->pool, dispatch->threads, run_when_free, &shared);
}
