
#include "report/coverage/diff.h"

#include "report/formats/text.h"
#include "support/git.h"

#include <string.h>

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

/* `range` is "FIRST" or "FIRST,COUNT". For a pure deletion COUNT is 0, and FIRST is the line
 * before it. */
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

/* git is given every option that a user's configuration could otherwise change. */
char *report_changes(struct results *results, const char *revision) {
  struct bytes base = {0}, diff = {0};
  char *git_error = git_run(results->root, &base, "merge-base", "--", revision, "HEAD", NULL);
  if (!git_error)
    git_error = git_run(results->root, &diff, "diff", "--unified=0", "--inter-hunk-context=0",
                        "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames",
                        "--diff-filter=d", "--relative", "--src-prefix=a/", "--dst-prefix=b/",
                        "--ignore-submodules", bytes_text(&base), "--", NULL);
  char *error =
      git_error
          ? xformat("--diff %s: %s; name a commit that shares history with the checkout in %s, and "
                    "fetch that history if the clone is shallow",
                    revision, git_error, results->root)
          : NULL;
  if (!error) {
    results->changes.base = xstrdup(revision);
    text_blank_zeros(&diff);
    read_diff(&results->changes, (char *)diff.data);
  }
  bytes_free(&diff);
  bytes_free(&base);
  free(git_error);
  return error;
}
