#include "engine/driver/reading.h"
#include "support/tuning.h"

struct reader {
  struct api_request request; /* with the headers that are good so far */
  struct reading result;
  unsigned tries;
};

static bool try_with(struct reader *reader, char *const *headers, size_t count, char **error) {
  strings_t *good = &reader->request.headers;
  for (size_t i = 0; i < count; i++)
    VEC_PUSH(good, headers[i]);
  struct api *api = api_parse(&reader->request, error);
  if (!api) good->count -= count;
  if (api && reader->result.api) api_free(reader->result.api);
  if (api) reader->result.api = api;
  return api;
}

/* Halves the list until the bad ones stand alone. */
static void add_good(struct reader *reader, char *const *headers, size_t count) {
  char *error = NULL;
  bool may_try = reader->tries++ < READING_MAX_TRIES;
  if (!count || (may_try && try_with(reader, headers, count, &error))) return;
  if (may_try && count > 1) {
    add_good(reader, headers, count / 2);
    add_good(reader, headers + count / 2, count - count / 2);
  } else {
    for (size_t i = 0; i < count; i++)
      strings_add(&reader->result.left_out, headers[i]);
    if (!reader->result.error && error) reader->result.error = xstrdup(error);
  }
  free(error);
}

struct reading read_headers(struct api_request request, strings_t *flags) {
  static const char *const standard[] = {"stddef.h", "stdint.h", "stdarg.h", "stdio.h"};
  strings_t all = request.headers, again = {0};
  struct reader reader = {.request = request};
  reader.request.headers = (strings_t){0};
  reader.request.flags = *flags;
  char *error = NULL;
  if (!try_with(&reader, all.items, all.count, &error)) {
    for (size_t i = 0; i < COUNT_OF(standard); i++)
      strings_addf(flags, "-include%s", standard[i]);
    reader.request.flags = *flags;
    add_good(&reader, all.items, all.count);
  }
  /* One may have needed another that comes later. */
  if (reader.result.api && reader.result.left_out.count && reader.tries < READING_MAX_TRIES / 2) {
    again = reader.result.left_out;
    free(reader.result.error);
    reader.result = (struct reading){.api = reader.result.api};
    add_good(&reader, again.items, again.count);
  }
  if (reader.result.left_out.count && !reader.result.error) reader.result.error = xstrdup(error);
  VEC_FREE(&reader.request.headers);
  strings_free(&again);
  free(error);
  return reader.result;
}
