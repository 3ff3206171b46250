/* Lines are sorted by what they hold, so the file does not depend on the order of
 * runs or merges. Ancestry is git's; without git it is the order in which states were recorded. */
#include "report/history/history.h"

#include "report/formats/output_file.h"
#include "report/formats/schema_json.h"
#include "support/files.h"
#include "support/git.h"
#include "support/hash.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>

#define HISTORY_NAME "history.jsonl"

enum { SHOWN_ANCESTORS = 60 };

/* A line's "counting" says how its coverage was counted. One with none took exception edges for
 * branches, and left out code that #line, a module or its place had hidden. */
enum { COUNTING = 2 };

static bool has_older_counts(const char *text) {
  json_t *line = json_loads(text, 0, NULL);
  bool is_older = json_integer_value(json_object_get(line, "counting")) < COUNTING;
  json_decref(line);
  return is_older;
}

static struct history_line *find(const struct history *history, const char *commit) {
  uint64_t position = table_get(&history->positions, hash_text(commit, 0));
  return position ? &history->lines.items[position - 1] : NULL;
}

static void line_free(struct history_line *line) {
  schema_free(&milestone_schema, &line->milestone);
  free(line->text);
}

/* Takes the line, in place of any for its commit. */
static void put(struct history *history, struct history_line line) {
  struct history_line *old = find(history, line.milestone.revision.commit);
  if (old) {
    line_free(old);
    *old = line;
    return;
  }
  VEC_PUSH(&history->lines, line);
  *table_at(&history->positions, hash_text(line.milestone.revision.commit, 0)) =
      history->lines.count;
}

static bool covers_more(const struct history_line *a, const struct history_line *b) {
  if (a->milestone.has_older_counts != b->milestone.has_older_counts)
    return b->milestone.has_older_counts;
  const struct coverage *x = &a->milestone.after, *y = &b->milestone.after;
  uint64_t first = x->lines.covered + x->branches.covered,
           second = y->lines.covered + y->branches.covered;
  return first != second ? first > second : strcmp(a->text, b->text) > 0;
}

static char *load_line(struct history *history, const char *text, size_t size) {
  struct history_line line = {.text = xmemdup(text, size)};
  char *problem = schema_parse_versioned(text, size, &milestone_schema, &line.milestone);
  line.milestone.has_older_counts = has_older_counts(line.text);
  const char *commit = line.milestone.revision.commit;
  if (!problem && !commit) problem = xstrdup("is damaged (it names no commit)");
  const struct history_line *old = problem ? NULL : find(history, commit);
  if (problem || (old && !covers_more(&line, old)))
    line_free(&line);
  else
    put(history, line);
  return problem;
}

char *history_load(struct history *history, const char *directory) {
  char *path = xformat("%s/" HISTORY_NAME, directory), *error = NULL;
  struct bytes content = {0};
  if (!file_read(path, &content) && errno != ENOENT)
    error = xformat("cannot read %s: %s; make it readable, or move it away", path, strerror(errno));
  const char *text = bytes_text(&content), *end = text + content.size;
  for (size_t number = 1; text < end && !error; number++) {
    const char *newline = memchr(text, '\n', end - text);
    size_t size = (newline ? newline : end) - text;
    char *problem = strspn(text, " \t\r") < size ? load_line(history, text, size) : NULL;
    if (problem)
      error = xformat(
          "%s: line %zu %s; the file was left as it is: mend the line, use a newer symtest, or "
          "move the file away to start a new history",
          path, number, problem);
    free(problem);
    text += size + 1;
  }
  bytes_free(&content);
  free(path);
  return error;
}

int revision_compare(const struct revision *a, const struct revision *b) {
  if (a->time != b->time) return a->time < b->time ? -1 : 1;
  if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
  return strcmp(text_or(a->commit, ""), text_or(b->commit, ""));
}

static int oldest_first(const void *a, const void *b) {
  return revision_compare(&((const struct history_line *)a)->milestone.revision,
                          &((const struct history_line *)b)->milestone.revision);
}

static void sort(struct history *history) {
  VEC_SORT(&history->lines, oldest_first);
  for (size_t i = 0; i < history->lines.count; i++)
    *table_at(&history->positions,
              hash_text(history->lines.items[i].milestone.revision.commit, 0)) = i + 1;
}

char *history_save(struct history *history, const char *out) {
  if (!history->lines.count) return NULL;
  sort(history);
  struct bytes content = {0};
  VEC_EACH (line, &history->lines)
    bytes_printf(&content, "%s\n", line->text);
  char *error = output_write(out, HISTORY_NAME, &content);
  bytes_free(&content);
  return error;
}

void history_free(struct history *history) {
  VEC_EACH (line, &history->lines)
    line_free(line);
  VEC_FREE(&history->lines);
  table_free(&history->positions);
}

static bool succeeded(char *error) {
  bool none = !error;
  free(error);
  return none;
}

/* Fills in the commit that is checked out. False if there is none. */
static bool revision_from_git(const char *root, struct revision *revision) {
  struct bytes commit = {0}, depth = {0};
  bool found = git_is_tracked(root) &&
               succeeded(git_run(root, &commit, "log", "-1", "--no-show-signature",
                                 "--format=%H %ct %s", NULL)) &&
               succeeded(git_run(root, &depth, "rev-list", "--count", "HEAD", "--", NULL));
  if (found) {
    const char *line = bytes_text(&commit);
    size_t size = strcspn(line, " ");
    char *rest = NULL;
    revision->commit = xmemdup(line, size);
    revision->time = strtoull(line + size, &rest, 10);
    revision->subject = xstrdup(rest + (*rest == ' '));
    revision->depth = strtoull(bytes_text(&depth), NULL, 10);
  }
  bytes_free(&commit);
  bytes_free(&depth);
  return found;
}

/* Names the sources by their digest. If they return to an earlier state, it becomes the latest. */
static struct revision revision_without_git(const struct results *results,
                                            const struct history *history) {
  uint64_t digest = 0;
  VEC_EACH (file, &results->files)
    digest = hash_number(file->digest, hash_text(file->path, digest));
  struct revision revision = {.commit = xformat(REVISION_WITHOUT_GIT "%016" PRIx64, digest),
                              .depth = 1};
  VEC_EACH (line, &history->lines) {
    const struct revision *other = &line->milestone.revision;
    if (!other->time && other->depth >= revision.depth &&
        strcmp(other->commit, revision.commit) != 0)
      revision.depth = other->depth + 1;
  }
  return revision;
}

static struct history_line line_for(const struct results *results) {
  struct milestone milestone = {.before = results->before,
                                .after = results->after,
                                .findings = results_count(results).findings[FINDING_CONFIRMED]};
  schema_copy(&revision_schema, &results->revision, &milestone.revision);
  VEC_EACH (file, &results->files)
    VEC_PUSH(&milestone.files, (struct milestone_file){xstrdup(file->path), file->after});
  struct bytes text = {0};
  schema_append_versioned(&text, &milestone_schema, &milestone);
  bytes_resize(&text, text.size - strlen("}\n"));
  bytes_printf(&text, ",\"counting\":%d}", COUNTING);
  return (struct history_line){milestone, (char *)text.data};
}

/* Reports compare single files only with the nearest ancestor, so the others go without theirs. */
static void add_ancestor(struct results *results, const struct history_line *line) {
  if (!line || results->ancestors.count == SHOWN_ANCESTORS) return;
  struct milestone wanted = line->milestone, copy = {0};
  if (results->ancestors.count) wanted.files.count = 0;
  schema_copy(&milestone_schema, &wanted, &copy);
  copy.has_older_counts = wanted.has_older_counts;
  VEC_PUSH(&results->ancestors, copy);
}

static void find_ancestors(struct results *results, const struct history *history) {
  const struct revision *revision = &results->revision;
  if (text_after(revision->commit, REVISION_WITHOUT_GIT)) {
    for (const struct history_line *line = find(history, revision->commit);
         line > history->lines.items;)
      add_ancestor(results, --line);
    return;
  }
  /* In this order a commit comes before all of its ancestors. */
  struct bytes commits = {0};
  char *git_error = git_run(results->root, &commits, "rev-list", "--date-order", "--skip=1",
                            "--end-of-options", revision->commit, "--", NULL);
  for (char *rest = (char *)commits.data, *commit; (commit = text_take_line(&rest));)
    add_ancestor(results, find(history, commit));
  /* In a full clone it is normal to find none: the commit was amended, rebased or is the oldest. */
  if (!results->ancestors.count && history->lines.count > 1 &&
      (git_error || git_is_shallow(results->root)))
    strings_addf(&results->warnings,
                 "no commit in " HISTORY_NAME " is known to be an ancestor of this one: %s",
                 text_or(git_error, "the clone is shallow; fetch its whole history"));
  bytes_free(&commits);
  free(git_error);
}

char *report_history(struct results *results, const char *out) {
  if (!results->after.lines.total) return NULL;
  struct history history = {0};
  char *error = history_load(&history, out);
  if (!results->revision.commit && !revision_from_git(results->root, &results->revision)) {
    results->revision = revision_without_git(results, &history);
    char *unreadable = git_check(results->root);
    if (unreadable)
      strings_addf(&results->warnings,
                   HISTORY_NAME " names this run by its sources, not by its commit: %s",
                   unreadable);
    free(unreadable);
  }
  if (!error) {
    put(&history, line_for(results));
    error = history_save(&history, out);
    find_ancestors(results, &history);
  }
  history_free(&history);
  return error;
}
