#include "support/pool.h"

#include "support/alloc.h"
#include "support/deadline.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { STACK_BYTES = 64 << 20 }; /* Z3 and LLVM recurse over deep expressions */

struct pool {
  pthread_mutex_t lock;
  pthread_cond_t queued, finished;
  struct job *queue;
  bool closing;
  unsigned thread_count, started;
  pthread_t *threads;
};

static _Thread_local struct pool *own_pool;
static _Thread_local unsigned own_number;

unsigned pool_thread(void) { return own_number; }

static void *serve(void *argument) {
  struct pool *pool = own_pool = argument;
  pthread_mutex_lock(&pool->lock);
  own_number = pool->started++;
  while (pool->queue || !pool->closing) {
    struct job *job = pool->queue;
    if (!job) {
      pthread_cond_wait(&pool->queued, &pool->lock);
      continue;
    }
    pool->queue = job->next;
    pthread_mutex_unlock(&pool->lock);
    deadline_set(job->deadline);
    job->run(job->context);
    pthread_mutex_lock(&pool->lock);
    job->done = true;
    pthread_cond_broadcast(&pool->finished);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

struct pool *pool_create(unsigned threads) {
  struct pool *pool = xcalloc(1, sizeof *pool);
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->queued, NULL);
  pthread_cond_init(&pool->finished, NULL);
  pool->thread_count = threads;
  pool->threads = xcalloc(threads, sizeof *pool->threads);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  for (unsigned i = 0; i < threads; i++) {
    int error = pthread_create(&pool->threads[i], &attributes, serve, pool);
    if (error) die("cannot start thread %u of %u: %s", i + 1, threads, strerror(error));
  }
  pthread_attr_destroy(&attributes);
  return pool;
}

void pool_destroy(struct pool *pool) {
  pthread_mutex_lock(&pool->lock);
  pool->closing = true;
  pthread_cond_broadcast(&pool->queued);
  pthread_mutex_unlock(&pool->lock);
  for (unsigned i = 0; i < pool->thread_count; i++)
    pthread_join(pool->threads[i], NULL);
  pthread_cond_destroy(&pool->finished);
  pthread_cond_destroy(&pool->queued);
  pthread_mutex_destroy(&pool->lock);
  free(pool->threads);
  free(pool);
}

/* The link that points to `job`, or the queue's last link. */
static struct job **link_to(struct pool *pool, const struct job *job) {
  struct job **link = &pool->queue;
  while (*link && *link != job)
    link = &(*link)->next;
  return link;
}

void pool_submit(struct pool *pool, struct job *job) {
  job->deadline = deadline_current();
  job->next = NULL;
  job->done = false;
  pthread_mutex_lock(&pool->lock);
  *link_to(pool, NULL) = job;
  pthread_cond_signal(&pool->queued);
  pthread_mutex_unlock(&pool->lock);
}

void pool_wait(struct pool *pool, struct job *job) {
  pthread_mutex_lock(&pool->lock);
  while (!job->done)
    pthread_cond_wait(&pool->finished, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}

/* Takes a job out of the queue, if it has not started. */
static void withdraw(struct pool *pool, struct job *job) {
  pthread_mutex_lock(&pool->lock);
  struct job **link = link_to(pool, job);
  if (*link) {
    *link = job->next;
    job->done = true;
  }
  pthread_mutex_unlock(&pool->lock);
}

struct loop {
  atomic_size_t next;
  size_t count;
  void (*run)(void *context, size_t index);
  void *context;
};

static void run_loop(void *context) {
  struct loop *loop = context;
  for (size_t index = 0; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
    loop->run(loop->context, index);
}

void pool_for(struct pool *pool, size_t count, void (*run)(void *context, size_t index),
              void *context) {
  struct loop loop = {0, count, run, context};
  bool takes_part = !pool || own_pool == pool;
  size_t helper_count = pool ? pool->thread_count - takes_part : 0;
  struct job *helpers = xcalloc(helper_count, sizeof *helpers);
  for (size_t i = 0; i < helper_count; i++) {
    helpers[i] = (struct job){.run = run_loop, .context = &loop};
    pool_submit(pool, &helpers[i]);
  }
  if (takes_part) run_loop(&loop);
  for (size_t i = 0; i < helper_count; i++) {
    if (takes_part) withdraw(pool, &helpers[i]);
    pool_wait(pool, &helpers[i]);
  }
  free(helpers);
}
