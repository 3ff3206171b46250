/* Callers only change the state. The ticker draws it, so their pace does not matter. */
#include "support/progress.h"

#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { TICK_US = 100000, MAX_TEXT = 200, USUAL_COLUMNS = 80 };

static struct {
  pthread_mutex_t lock;
  pthread_cond_t begun;
  struct progress_options options;
  bool redraws, has_ticker, is_drawn;
  char phase[MAX_TEXT], note[MAX_TEXT]; /* the first is empty between phases */
  double started, logged;
  _Atomic uint64_t done, total;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER, .begun = PTHREAD_COND_INITIALIZER};

void progress_open(struct progress_options options) {
  pthread_mutex_lock(&state.lock);
  state.options = options;
  state.redraws =
      isatty(fileno(options.stream)) && strcmp(text_or(getenv("TERM"), "dumb"), "dumb") != 0;
  state.logged = clock_seconds();
  pthread_mutex_unlock(&state.lock);
}

/* A line that wraps cannot be redrawn. */
static int usable_columns(FILE *stream) {
  struct winsize size = {0};
  bool known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col;
  return (known ? size.ws_col : USUAL_COLUMNS) - 1;
}

static void draw(void) {
  FILE *stream = state.options.stream;
  double now = clock_seconds();
  if (!state.redraws && now - state.logged < state.options.log_every_s) return;
  struct bytes line = {0};
  bytes_printf(&line, "%s: %s (%.0f s)", program_invocation_short_name, state.phase,
               now - state.started);
  uint64_t done = state.done, total = state.total;
  if (*state.note)
    bytes_printf(&line, ": %s", state.note);
  else if (total)
    bytes_printf(&line, ": %" PRIu64 " of %" PRIu64, done < total ? done : total, total);
  if (state.redraws)
    fprintf(stream, "\r%.*s\033[K", usable_columns(stream), bytes_text(&line));
  else
    fprintf(stream, "%s\n", bytes_text(&line));
  fflush(stream);
  bytes_free(&line);
  state.is_drawn = state.redraws;
  state.logged = now;
}

static _Noreturn void *tick(void *unused) {
  (void)unused;
  for (;; usleep(TICK_US)) {
    pthread_mutex_lock(&state.lock);
    while (!*state.phase)
      pthread_cond_wait(&state.begun, &state.lock);
    draw();
    pthread_mutex_unlock(&state.lock);
  }
}

static void show_time(const char *name, const char *verb, double seconds) {
  if (state.options.shows_times)
    fprintf(state.options.stream, "%s: %s %s %.2f s\n", program_invocation_short_name, name, verb,
            seconds);
}

static void end_phase(void) {
  FILE *stream = state.options.stream;
  if (!*state.phase) return;
  if (state.is_drawn) fputs("\r\033[K", stream);
  show_time(state.phase, "took", clock_seconds() - state.started);
  fflush(stream);
  state.is_drawn = false;
  *state.phase = *state.note = 0;
}

void progress_end_background(const char *name, double seconds) {
  pthread_mutex_lock(&state.lock);
  end_phase();
  show_time(name, "ran in the background for", seconds);
  pthread_mutex_unlock(&state.lock);
}

void progress_begin(const char *phase, uint64_t total) {
  pthread_mutex_lock(&state.lock);
  end_phase();
  progress_set(0, total);
  if (state.options.stream) {
    snprintf(state.phase, sizeof state.phase, "%s", phase);
    state.started = clock_seconds();
    pthread_t ticker;
    if (!state.has_ticker && (state.has_ticker = pthread_create(&ticker, NULL, tick, NULL) == 0))
      pthread_detach(ticker);
    pthread_cond_signal(&state.begun);
  }
  pthread_mutex_unlock(&state.lock);
}

void progress_advance(uint64_t count) { state.done += count; }

void progress_set(uint64_t done, uint64_t total) {
  state.done = done;
  state.total = total;
}

void progress_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pthread_mutex_lock(&state.lock);
  if (*state.phase) vsnprintf(state.note, sizeof state.note, format, arguments);
  pthread_mutex_unlock(&state.lock);
  va_end(arguments);
}

void progress_end(void) {
  pthread_mutex_lock(&state.lock);
  end_phase();
  pthread_mutex_unlock(&state.lock);
}
