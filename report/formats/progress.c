#include "report/formats/progress.h"

#include "report/formats/text.h"
#include "support/progress.h"

void report_progress(const struct progress *progress) {
  progress_note(
      "%.0f%%, %s finding%s, %s case%s, %s run%s, %s new branch%s",
      progress->fraction < 1 ? 100 * progress->fraction : 100, text_count(progress->findings).text,
      text_plural(progress->findings), text_count(progress->cases).text,
      text_plural(progress->cases), text_count(progress->runs).text, text_plural(progress->runs),
      text_count(progress->new_directions).text, progress->new_directions == 1 ? "" : "es");
}
