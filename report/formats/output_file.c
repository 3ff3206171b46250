#include "report/formats/output_file.h"

#include "support/files.h"

#include <errno.h>
#include <string.h>

char *output_failure(const char *path) {
  return xformat("cannot write %s: %s; make room there, or choose another directory with --out",
                 path, strerror(errno));
}

char *output_write(const char *out, const char *name, const struct bytes *content) {
  char *path = xformat("%s/%s", out, name);
  char *error = directory_make(out) && file_write(path, content->data, content->size)
                    ? NULL
                    : output_failure(path);
  free(path);
  return error;
}

static int append_piece(const char *piece, size_t size, void *sink) {
  bytes_append(sink, piece, size);
  return 0;
}

void output_append_json(struct bytes *sink, json_t *document, size_t flags) {
  if (json_dump_callback(document, append_piece, sink, flags | JSON_REAL_PRECISION(12)) != 0)
    die("cannot build a JSON report: out of memory");
  bytes_printf(sink, "\n");
  json_decref(document);
}
