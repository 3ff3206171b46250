#include "engine/cli/phases.h"

#include "support/bytes.h"
#include "support/deadline.h"
#include "support/process.h"
#include "support/progress.h"

#include <math.h>
#include <string.h>

static const char *current;
static double outer_deadline;
static struct bytes cut;

static void note_cut(const char *name) {
  if (!strstr(bytes_text(&cut), name)) bytes_printf(&cut, "%s%s", cut.size ? "; " : "", name);
}

void phase_begin(const char *name, double part) {
  phase_end();
  current = name;
  outer_deadline = deadline_set(deadline_after(INFINITY, part));
  progress_begin(name, 0);
}

void phase_end(void) {
  if (current && deadline_passed()) note_cut(current);
  phase_end_in_full();
}

void phase_end_in_full(void) {
  progress_end();
  if (current) deadline_set(outer_deadline);
  current = NULL;
}

static void run_background(void *context) {
  struct background *background = context;
  double start = clock_seconds();
  background->job.run(background->job.context);
  background->seconds = clock_seconds() - start;
  background->was_cut = deadline_passed();
  background->is_running = false;
}

void background_start(struct background *background, struct pool *pool, double part) {
  background->pool = pool;
  background->is_running = true;
  background->wrapper = (struct job){.run = run_background, .context = background};
  double own = deadline_set(deadline_after(INFINITY, part));
  pool_submit(pool, &background->wrapper);
  deadline_set(own);
}

void background_wait(struct background *background) {
  phase_end();
  progress_begin(background->name, 0);
  pool_wait(background->pool, &background->wrapper);
  progress_end_background(background->name, background->seconds);
  if (background->was_cut) note_cut(background->name);
}

void phases_warn_of_cuts(strings_t *warnings) {
  if (cut.size)
    strings_addf(warnings, "--total-time cut these short, so findings may be missing: %s",
                 bytes_text(&cut));
  bytes_free(&cut);
}
