/* Reads the changed lines from git's diff, asked for so that no setting of the user's alters its
 * form, and sorts them by who reaches them. */
#include "report/coverage/changes.h"

#include "report/coverage/coverage.h"
#include "report/formats/text.h"
#include "report/history/git.h"

#include <string.h>

const char *const reacher_names[REACHER_COUNT] = {"suite", "cases", "nobody"};

/* git quotes a name with unusual bytes, and puts a tab after one with a space. */
static void add_file(struct changes *changes, const char *name) {
  struct bytes path = {0};
  if (*name == '"')
    text_append_unescaped(&path, name + 1);
  else
    bytes_append(&path, name, strcspn(name, "\t"));
  const char *below = text_after(bytes_text(&path), "b/"); /* a removed file has none */
  if (below) VEC_PUSH(&changes->files, (struct changed_file){.path = xstrdup(below)});
  bytes_free(&path);
}

/* `range` is "FIRST" or "FIRST,COUNT". An empty one starts at the line before the cut. */
static void add_hunk(struct changed_file *file, const char *range) {
  char *rest = NULL;
  uint32_t first = strtoul(range, &rest, 10),
           count = *rest == ',' ? strtoul(rest + 1, NULL, 10) : 1;
  if (!count) VEC_PUSH(&file->cuts, first + 1);
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(&file->lines, first + i);
}

/* An added line can look like a file's heading, so that is looked for only before the first hunk.
 */
static void read_diff(struct changes *changes, char *diff) {
  bool in_heading = false;
  for (char *line; (line = text_take_line(&diff));) {
    const char *name = in_heading ? text_after(line, "+++ ") : NULL;
    const char *range = text_after(line, "@@ ") ? strchr(line, '+') : NULL;
    if (name) add_file(changes, name);
    if (range && changes->files.count)
      add_hunk(&changes->files.items[changes->files.count - 1], range + 1);
    in_heading = text_after(line, "diff ") || (in_heading && !range);
  }
}

char *report_changes(struct results *results, const char *revision) {
  struct bytes base = {0}, diff = {0};
  char *said = git_run(results->root, &base, "merge-base", "--", revision, "HEAD", NULL);
  if (!said)
    said = git_run(results->root, &diff, "diff", "--unified=0", "--inter-hunk-context=0",
                   "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames",
                   "--diff-filter=d", "--relative", "--src-prefix=a/", "--dst-prefix=b/",
                   "--ignore-submodules", bytes_text(&base), "--", NULL);
  char *error =
      said
          ? xformat("--diff %s: %s; name a commit that shares history with the checkout in %s, and "
                    "fetch that history if the clone is shallow",
                    revision, said, results->root)
          : NULL;
  if (!error) {
    results->changes.base = xstrdup(revision);
    text_blank_zeros(&diff);
    read_diff(&results->changes, (char *)diff.data);
  }
  bytes_free(&diff);
  bytes_free(&base);
  free(said);
  return error;
}

struct reach changes_reach(const struct results *results) {
  struct reach reach = {0};
  VEC_EACH (changed, &results->changes.files) {
    struct file_reach file = {.coverage = coverage_find_file(results, changed->path)};
    bool has_code = false;
    VEC_EACH (number, &changed->lines) {
      const struct line_coverage *line =
          file.coverage ? coverage_find_line(file.coverage, *number) : NULL;
      if (!line) continue;
      enum reacher by = line->hits.before ? BY_SUITE : line->hits.after ? BY_CASES : BY_NOBODY;
      VEC_PUSH(&file.lines[by], *number);
      reach.lines[by]++;
      has_code = true;
    }
    if (has_code) VEC_PUSH(&reach.files, file);
  }
  return reach;
}

char *reach_describe(const struct reach *reach, const char *base) {
  size_t all = reach->lines[BY_SUITE] + reach->lines[BY_CASES] + reach->lines[BY_NOBODY];
  if (!all) return text_printable("no line of the code under test changed since %s", base);
  return text_printable(
      "%s line%s of code changed since %s: the tests reach %s, new cases %s, nothing %s",
      text_count(all).text, text_plural(all), base, text_count(reach->lines[BY_SUITE]).text,
      text_count(reach->lines[BY_CASES]).text, text_count(reach->lines[BY_NOBODY]).text);
}

void reach_free(struct reach *reach) {
  VEC_EACH (file, &reach->files)
    for (size_t by = 0; by < REACHER_COUNT; by++)
      VEC_FREE(&file->lines[by]);
  VEC_FREE(&reach->files);
}
