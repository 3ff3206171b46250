#include "report/ci_job.h"

#include "report/formats/template.h"
#include "support/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const struct ci_job {
  const char *system, *template, *path, *next_step;
} jobs[] = {
    {"github", "ci/github.yml", ".github/workflows/symtest.yml",
     "Fill in DEB_URL, as its first lines say, and commit it."},
    {"gitlab", "ci/gitlab.yml", ".gitlab/symtest.yml",
     "Fill in SYMSAN_DEB_URL and include it from .gitlab-ci.yml, as its first lines say."},
    {"slurm", "ci/slurm.sh", "symtest-slurm.sh",
     "Submit it from this directory with `bash symtest-slurm.sh`."},
};

/* A file that is the same already is no failure, so the command can be repeated. */
static char *write_new(const char *path, const struct bytes *content) {
  struct stat status;
  struct bytes existing = {0};
  char *directory = path_parent(path), *error = NULL;
  if (lstat(path, &status) != 0) {
    if (!directory_make(directory) || !file_write(path, content->data, content->size))
      error = xformat("cannot write %s: %s", path, strerror(errno));
  } else if (!file_read(path, &existing) || !bytes_equal(&existing, content)) {
    error =
        xformat("%s is there already, and was left as it is; move it away to get a new one", path);
  }
  bytes_free(&existing);
  free(directory);
  return error;
}

char *report_write_ci(const char *system, const char *root, FILE *stream) {
  const struct ci_job *job = jobs;
  while (strcmp(job->system, system) != 0)
    if (++job == jobs + COUNT_OF(jobs))
      return xformat("--ci %s: choose github, gitlab or slurm", system);
  struct bytes content = {0};
  char *path = path_absolute(root, job->path), *error = template_read(job->template, &content);
  if (!error) error = write_new(path, &content);
  if (!error) fprintf(stream, "The job is in %s. %s\n", job->path, job->next_step);
  bytes_free(&content);
  free(path);
  return error;
}
