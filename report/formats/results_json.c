#include "report/formats/results_json.h"

#include "report/formats/schema_json.h"
#include "support/files.h"

#include <errno.h>
#include <string.h>

char *results_json_render(const struct results *results, struct bytes *sink) {
  schema_append_versioned(sink, &results_schema, results);
  return NULL;
}

char *results_json_load(const char *directory, struct results *results) {
  char *path = xformat("%s/" RESULTS_JSON_NAME, directory), *problem = NULL, *error = NULL;
  struct bytes text = {0};
  if (!file_read(path, &text))
    error =
        xformat("cannot read %s: %s; name the output directory of a run", path, strerror(errno));
  else if ((problem =
                schema_parse_versioned(bytes_text(&text), text.size, &results_schema, results)))
    error = xformat("%s %s; repeat that run with this symtest", path, problem);
  bytes_free(&text);
  free(problem);
  free(path);
  return error;
}
