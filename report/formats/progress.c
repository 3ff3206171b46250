#include "report/formats/progress.h"

#include "report/formats/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1, LOG_SECONDS = 10;

static struct {
  bool started, redraws;
  double due_seconds;
} line;

/* A line that wraps cannot be redrawn. */
static int usable_columns(FILE *stream) {
  struct winsize size = {0};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

void report_progress(const struct progress *progress, FILE *stream) {
  if (!line.started) {
    line.started = true;
    line.redraws = isatty(fileno(stream)) && strcmp(text_or(getenv("TERM"), "dumb"), "dumb") != 0;
    line.due_seconds = line.redraws ? 0 : LOG_SECONDS;
  }
  if (progress->seconds < line.due_seconds) return;
  line.due_seconds = progress->seconds + (line.redraws ? REDRAW_SECONDS : LOG_SECONDS);
  char *text =
      xformat("[%3.0f%%] %.0f s, %s run%s, %s new direction%s, %s case%s, %s finding%s",
              progress->fraction < 1 ? 100 * progress->fraction : 100, progress->seconds,
              text_count(progress->runs).text, text_plural(progress->runs),
              text_count(progress->new_directions).text, text_plural(progress->new_directions),
              text_count(progress->cases).text, text_plural(progress->cases),
              text_count(progress->findings).text, text_plural(progress->findings));
  if (line.redraws)
    fprintf(stream, "\r%.*s\033[K", usable_columns(stream), text);
  else
    fprintf(stream, "%s\n", text);
  fflush(stream);
  free(text);
}

void report_progress_end(FILE *stream) {
  if (line.started && line.redraws) fputs("\r\033[K", stream);
  fflush(stream);
  line.started = false;
}
