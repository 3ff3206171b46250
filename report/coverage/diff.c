#include "report/coverage/diff.h"

#include "report/formats/text.h"
#include "support/c_string.h"
#include "support/files.h"
#include "support/git.h"

#include <string.h>

enum { SHORTEST_COMMIT = 7 };

/* `name` is as the repository has it, and `prefix` is where the root lies in there. */
static char *path_in_results(const char *root, const char *prefix, const char *name) {
  if (text_after(name, prefix)) return xstrdup(text_after(name, prefix));
  char *from = path_absolute("/", prefix), *to = path_absolute("/", name);
  char *way = path_between(from, to), *path = path_absolute(root, way);
  free(way);
  free(to);
  free(from);
  return path;
}

/* git quotes a name with unusual bytes, and puts a tab after one with a space. */
static void add_file(struct results *results, const char *prefix, const char *name) {
  struct bytes path = {0};
  if (*name == '"')
    c_string_decode(&path, name + 1);
  else
    bytes_append(&path, name, strcspn(name, "\t"));
  const char *below = text_after(bytes_text(&path), "b/"); /* a removed file has none */
  if (below)
    VEC_PUSH(&results->changes.files,
             (struct changed_file){.path = path_in_results(results->root, prefix, below)});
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
static void read_diff(struct results *results, const char *prefix, char *diff) {
  struct changes *changes = &results->changes;
  bool in_heading = false;
  for (char *line; (line = text_take_line(&diff));) {
    const char *name = in_heading ? text_after(line, "+++ ") : NULL;
    const char *range = text_after(line, "@@ ") ? strchr(line, '+') : NULL;
    if (name) add_file(results, prefix, name);
    if (range && changes->files.count)
      add_hunk(&changes->files.items[changes->files.count - 1], range + 1);
    in_heading = text_after(line, "diff ") || (in_heading && !range);
  }
}

/* The revision is to blame only if git can read the checkout. */
static char *explain(const char *root, const char *revision, const char *git_error) {
  struct bytes directory = {0};
  char *unreadable = git_run(root, &directory, "rev-parse", "--git-dir", NULL);
  char *error =
      unreadable
          ? xformat("--diff %s needs a git checkout in %s: %s", revision, root, unreadable)
          : xformat("--diff %s: %s; name a commit that shares history with the checkout in %s, and "
                    "fetch that history if the clone is shallow",
                    revision, git_error, root);
  free(unreadable);
  bytes_free(&directory);
  return error;
}

/* As in a shallow clone, a clone of one branch, or after a forced push. A plain name that a whole
 * clone lacks is more likely a slip. */
static bool is_lacking(const char *root, const char *revision) {
  size_t digits = strspn(revision, "0123456789abcdef");
  return git_is_tracked(root) && *revision != '-' &&
         (git_is_shallow(root) || strpbrk(revision, "/~^") ||
          (digits >= SHORTEST_COMMIT && !revision[digits]));
}

static void warn_of_lack(struct results *results, const char *revision, const char *git_error) {
  strings_addf(
      &results->warnings,
      "--diff %s is left out, since git lacks that revision or the history that leads to "
      "it: %s. Fetch them, as with `git fetch %sorigin`, or have the CI job clone to depth 0",
      revision, git_error, git_is_shallow(results->root) ? "--unshallow " : "");
}

char *report_changes(struct results *results, const char *revision) {
  struct bytes base = {0}, prefix = {0}, diff = {0};
  char *git_error = git_run(results->root, &base, "merge-base", "--", revision, "HEAD", NULL);
  if (!git_error) git_error = git_run(results->root, &prefix, "rev-parse", "--show-prefix", NULL);
  if (!git_error)
    git_error = git_run(results->root, &diff, GIT_DIFF, "--unified=0", "--inter-hunk-context=0",
                        "--diff-filter=d", "--src-prefix=a/", "--dst-prefix=b/", bytes_text(&base),
                        "--", NULL);
  char *error = NULL;
  if (!git_error) {
    results->changes.base = xstrdup(revision);
    results->changes.commit = xstrdup(bytes_text(&base));
    text_blank_zeros(&diff);
    read_diff(results, bytes_text(&prefix), (char *)diff.data);
  } else if (is_lacking(results->root, revision)) {
    warn_of_lack(results, revision, git_error);
  } else {
    error = explain(results->root, revision, git_error);
  }
  bytes_free(&diff);
  bytes_free(&prefix);
  bytes_free(&base);
  free(git_error);
  return error;
}
