/* See record.h. */
#include "report/formats/record.h"

#include "report/formats/json.h"
#include "report/formats/output.h"
#include "support/files.h"

#include <errno.h>
#include <string.h>

enum { FORMAT = 1 };

void record_append(struct bytes *sink, const struct shape *shape, const void *value) {
  json_t *json = OBJECT_OF({"format", json_integer(FORMAT)});
  json_object_update_new(json, schema_to_json(shape, value, SPELL_EXACT));
  output_append_json(sink, json, JSON_COMPACT);
}

char *record_parse(const char *text, size_t size, const struct shape *shape, void *value) {
  json_error_t syntax;
  json_t *json = json_loadb(text, size, 0, &syntax);
  if (!json) return xformat("is damaged (%s)", syntax.text);
  json_int_t format = json_integer_value(json_object_get(json, "format"));
  const char *wrong = format == FORMAT ? schema_from_json(shape, json, value) : "format";
  json_decref(json);
  if (format > FORMAT)
    return xformat("has format %lld, from a symtest newer than " SYMTEST_VERSION,
                   (long long)format);
  return wrong ? xformat("is damaged (its \"%s\" is missing or wrong)", wrong) : NULL;
}

char *record_render(const struct results *results, struct bytes *sink) {
  record_append(sink, &results_shape, results);
  return NULL;
}

char *record_load(const char *directory, struct results *results) {
  char *path = xformat("%s/" RECORD_NAME, directory), *problem = NULL, *error = NULL;
  struct bytes text = {0};
  if (!file_read(path, &text))
    error =
        xformat("cannot read %s: %s; name the output directory of a run", path, strerror(errno));
  else if ((problem = record_parse(bytes_text(&text), text.size, &results_shape, results)))
    error = xformat("%s %s; repeat that run with this symtest", path, problem);
  bytes_free(&text);
  free(problem);
  free(path);
  return error;
}
