#include "engine/export/draft/helpers.h"

#include "report/formats/template.h"

#include <string.h>

char *helper_definition(const char *name) {
  struct bytes text = {0};
  char *path = xformat("export/%s.c.in", name), *error = template_read(path, &text);
  if (error) die("%s", error);
  bytes_resize(&text, text.size - 1);
  free(path);
  return (char *)text.data;
}

bool bytes_are_text(const struct bytes *bytes) {
  return !bytes->size || !memchr(bytes->data, 0, bytes->size);
}
