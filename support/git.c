/* See git.h. */
#include "support/git.h"

#include "support/files.h"
#include "support/process.h"
#include "support/root.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

/* git's own message ends with the command that lifts the refusal, quoted for a shell. */
static char *refusal(const char *said) {
  const char *command = text_or(strstr(said, "git config"), "git config safe.directory");
  return xformat("git refuses to read the checkout, since another user owns it "
                 "(\"dubious ownership\"); if you trust it, run: %.*s",
                 (int)strcspn(command, "\n"), command);
}

char *git_run(const char *root, struct bytes *output, ...) {
  strings_t argv = {0};
  strings_add(&argv, "git");
  va_list arguments;
  va_start(arguments, output);
  for (const char *word; (word = va_arg(arguments, const char *));)
    strings_add(&argv, word);
  va_end(arguments);
  char *environment[] = {"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_DIFF_OPTS", NULL};
  struct bytes errors = {0};
  int status = process_run(&(struct command){.argv = argv.items,
                                             .directory = root,
                                             .environment = environment,
                                             .output = output,
                                             .errors = &errors});
  const char *said = text_or(bytes_text(&errors), "git found nothing");
  char *error = NULL;
  if (status == PROCESS_NOT_STARTED)
    error = xformat("cannot run git: %s", strerror(errno));
  else if (status != 0 && strstr(said, "safe.directory"))
    error = refusal(said);
  else if (status != 0)
    error = xformat("%.*s", (int)strcspn(said, "\n"), said);
  if (output->size && output->data[output->size - 1] == '\n')
    bytes_resize(output, output->size - 1);
  bytes_free(&errors);
  strings_free(&argv);
  return error;
}

bool git_is_tracked(const char *root) {
  struct bytes tree = {0};
  char *error = root ? git_run(root, &tree, "rev-parse", "--verify", "HEAD:./", NULL) : NULL;
  bool tracked = root && !error;
  free(error);
  bytes_free(&tree);
  return tracked;
}

static bool is_in_checkout(const char *root) {
  char *top = root_search_upward(root, ".git");
  bool found = top;
  free(top);
  return found;
}

char *git_check(const char *root) {
  if (!root || !is_in_checkout(root)) return NULL;
  struct bytes directory = {0};
  char *error = git_run(root, &directory, "rev-parse", "--git-dir", NULL);
  bytes_free(&directory);
  /* An empty .git only marks a project's root. */
  if (error && strstr(error, "not a git repository (or any")) free(error), error = NULL;
  return error;
}

bool git_is_shallow(const char *root) {
  struct bytes answer = {0};
  free(git_run(root, &answer, "rev-parse", "--is-shallow-repository", NULL));
  bool shallow = strcmp(bytes_text(&answer), "true") == 0;
  bytes_free(&answer);
  return shallow;
}

char *git_prefix(const char *root) {
  struct bytes prefix = bytes_copy("", 0);
  if (git_is_tracked(root)) free(git_run(root, &prefix, "rev-parse", "--show-prefix", NULL));
  return (char *)prefix.data;
}

char *git_path(const char *root, const char *path) {
  char *prefix = git_prefix(root), *absolute = path_absolute(root, path);
  char *way = path_between(root, absolute), *top = xstrdup(root), *named = NULL;
  for (const char *slash = prefix; (slash = strchr(slash, '/')); slash++) {
    char *parent = path_parent(top);
    free(top);
    top = parent;
  }
  if (!text_after(way, "../"))
    named = xformat("%s%s", prefix, way);
  else if (path_below(top, absolute))
    named = xstrdup(path_below(top, absolute));
  free(top);
  free(way);
  free(absolute);
  free(prefix);
  return named;
}
