/* Both axes start at zero, and positions are in the units of the template's viewBox. */
#include "report/formats/plot.h"

#include "report/formats/descriptions.h"
#include "report/formats/json.h"
#include "report/formats/text.h"

#include <math.h>

enum { LEFT = 52, RIGHT = 490, TOP = 12, BOTTOM = 192, TICKS = 5 };

struct axes {
  double x_end, y_end;
};

static double x_of(struct axes axes, double x) { return LEFT + (RIGHT - LEFT) * x / axes.x_end; }

static double y_of(struct axes axes, double y) { return BOTTOM - (BOTTOM - TOP) * y / axes.y_end; }

/* The least whole step of 1, 2 or 5 times a power of ten that gets to `end` in a few ticks. */
static double tick_step(double end) {
  double least = fmax(1, end / TICKS), power = pow(10, floor(log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static double round_up(double end) { return tick_step(end) * fmax(1, ceil(end / tick_step(end))); }

static void add_tick(json_t *ticks, double position, json_t *label) {
  json_array_append_new(ticks, OBJECT_OF({"at", text_json("%.1f", position)}, {"label", label}));
}

static json_t *even_ticks(struct axes axes, double end, double (*place)(struct axes, double),
                          const char *unit) {
  json_t *ticks = json_array();
  double step = tick_step(end);
  for (int i = 0; i <= TICKS && i * step <= end; i++)
    add_tick(ticks, place(axes, i * step),
             text_json("%s%s", text_count((uint64_t)(i * step)).text, unit));
  return ticks;
}

static void add_point(struct bytes *points, struct axes axes, double x, double y) {
  bytes_printf(points, "%.1f,%.1f ", x_of(axes, x), y_of(axes, y));
}

/* Shards may find the same directions, so each has a line of its own and there is no sum. */
json_t *plot_run(const struct results *results) {
  const struct results *runs = results->parts.count ? results->parts.items : results;
  const struct results *end = runs + (results->parts.count ? results->parts.count : 1);
  struct axes axes = {0};
  size_t samples = 0;
  for (const struct results *run = runs; run < end; run++) {
    samples += run->samples.count > 1;
    VEC_EACH (sample, &run->samples)
      axes = (struct axes){fmax(axes.x_end, sample->seconds),
                           fmax(axes.y_end, (double)sample->directions)};
  }
  if (!samples) return json_null();
  axes = (struct axes){fmax(axes.x_end, 1), round_up(axes.y_end)};
  json_t *lines = json_array();
  for (const struct results *run = runs; run < end; run++) {
    struct bytes points = bytes_copy("", 0);
    VEC_EACH (sample, &run->samples)
      add_point(&points, axes, sample->seconds, (double)sample->directions);
    json_array_append_new(lines, OBJECT_OF({"series", json_string("after")},
                                           {"points", text_into_json((char *)points.data)}));
  }
  return OBJECT_OF({"of_run", json_boolean(true)},
                   {"x_ticks", even_ticks(axes, axes.x_end, x_of, " s")},
                   {"y_ticks", even_ticks(axes, axes.y_end, y_of, "")}, {"lines", lines});
}

/* The commits from the oldest to this one, by their number. */
static struct milestone commit_at(const struct results *results, size_t index) {
  size_t count = results->ancestors.count;
  if (index < count) return results->ancestors.items[count - 1 - index];
  return (struct milestone){results->revision, results->before, results->after, .findings = 0};
}

static json_t *commit_line(const struct results *results, struct axes axes, bool after) {
  struct bytes points = {0};
  json_t *dots = json_array();
  for (size_t i = 0; i <= results->ancestors.count; i++) {
    struct milestone commit = commit_at(results, i);
    struct tally tally = after ? commit.after.branches : commit.before.branches;
    char *name = describe_commit(&commit.revision);
    add_point(&points, axes, (double)i, tally_percent(tally));
    json_array_append_new(dots,
                          OBJECT_OF({"x", text_json("%.1f", x_of(axes, (double)i))},
                                    {"y", text_json("%.1f", y_of(axes, tally_percent(tally)))},
                                    {"label", text_json("%s: %s %s", text_tally(tally).text, name,
                                                        text_or(commit.revision.subject, ""))}));
    free(name);
  }
  return OBJECT_OF({"series", json_string(after ? "after" : "before")},
                   {"points", text_into_json((char *)points.data)}, {"dots", dots});
}

json_t *plot_commits(const struct results *results) {
  size_t last = results->ancestors.count;
  if (!last) return json_null();
  double highest = 0;
  for (size_t i = 0; i <= last; i++)
    highest = fmax(highest, tally_percent(commit_at(results, i).after.branches));
  struct axes axes = {(double)last, round_up(highest)};
  json_t *ticks = json_array();
  size_t step = (last + TICKS - 2) / (TICKS - 1);
  for (size_t i = last % step; i <= last; i += step) {
    struct milestone commit = commit_at(results, i);
    add_tick(ticks, x_of(axes, (double)i), text_into_json(describe_commit(&commit.revision)));
  }
  return OBJECT_OF(
      {"of_run", json_boolean(false)}, {"x_ticks", ticks},
      {"y_ticks", even_ticks(axes, axes.y_end, y_of, "%")},
      {"lines", ARRAY_OF(commit_line(results, axes, false), commit_line(results, axes, true))});
}
