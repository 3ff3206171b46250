#include "engine/export/probe/building.h"

#include "engine/export/draft/injection.h"
#include "report/formats/template.h"
#include "support/files.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

char *source_file_name(const struct host *host) {
  return xformat("%s.%s", host->name, host->is_cxx ? "cpp" : "c");
}

static void write_in(const char *directory, const char *name, const struct bytes *text) {
  char *path = path_absolute(directory, name);
  if (!directory_make(directory) || !file_update(path, text))
    die("cannot write %s: %s", path, strerror(errno));
  free(path);
}

static void write_header(const char *directory, const char *name) {
  struct bytes text = {0};
  char *template = xformat("export/%s.in", name);
  char *error = template_render(template, MARKUP_CODE, NULL, &text);
  if (error) die("%s", error);
  write_in(directory, name, &text);
  bytes_free(&text);
  free(template);
}

/* The detail is the first line of what the compiler said. */
static struct refusal refusal_with_line(enum refusal_reason reason, const char *said) {
  return (struct refusal){reason, xmemdup(said, strcspn(said, "\n"))};
}

/* An error inside a template or a macro is followed by a note of where that was used. */
static bool blame(const struct generated_source *source, const char *file, const char *text,
                  char *log, struct refusal *refusals) {
  const char *error = NULL;
  bool any = false;
  for (char *line; (line = text_take_line(&log));) {
    const char *place = strstr(line, file), *own = strstr(line, " error: ");
    if (own) error = own;
    if (!error || !place || (!own && !strstr(line, "requested here"))) continue;
    unsigned long number = strtoul(place + strlen(file) + 1, NULL, 10);
    for (size_t i = 0; i < source->entries.count; i++)
      if (source_entry_has(source, &source->entries.items[i], text, number))
        any |= refusal_take(&refusals[i], refusal_with_line(REFUSAL_DOES_NOT_COMPILE, error));
  }
  return any;
}

struct build_result source_build(const struct export_options *options,
                                 const struct generated_source *source, const char *stage) {
  const struct host *host = source->host;
  char *directory = xformat("%s/export/%s/%s/tests", options->scratch, host->name, stage);
  char *file = source_file_name(host), *path = path_absolute(directory, file);
  struct build_result result = {path_absolute(directory, host->name),
                                .refusals =
                                    xcalloc(source->entries.count + 1, sizeof(struct refusal))};
  struct bytes text = source_render(source), log = bytes_copy("", 0);
  write_in(directory, file, &text);
  write_header(directory, "probe_test.h");
  write_header(directory, INJECTION_HEADER);
  if (!host_build(host, source->inclusion, path, result.executable, &log)) {
    const char *said = bytes_text(&log);
    struct refusal failure =
        refusal_with_line(REFUSAL_DOES_NOT_BUILD, text_or(strstr(said, "undefined "),
                                                          text_or(strstr(said, "error: "), said)));
    if (blame(source, file, bytes_text(&text), (char *)log.data, result.refusals))
      refusal_free(&failure);
    else
      result.failure = failure;
    free(result.executable);
    result.executable = NULL;
  }
  bytes_free(&log);
  bytes_free(&text);
  free(path);
  free(file);
  free(directory);
  return result;
}

void build_result_free(struct build_result *result, size_t entry_count) {
  for (size_t i = 0; result->refusals && i < entry_count; i++)
    refusal_free(&result->refusals[i]);
  refusal_free(&result->failure);
  free(result->refusals);
  free(result->executable);
  *result = (struct build_result){0};
}
