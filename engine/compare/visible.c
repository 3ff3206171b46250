#include "engine/compare/visible.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>

static void add_fields(struct table *fields, const char *text) {
  for (const char *at = text; (at = strpbrk(at, ".>"));) {
    bool selects = *at == '.' || (at > text && at[-1] == '-');
    size_t size = 0;
    for (at++; isalnum((uint8_t)at[size]) || at[size] == '_';)
      size++;
    if (selects && size) table_add(fields, hash_bytes(at, size, 0));
  }
}

struct visible visible_read(const struct base *base) {
  struct visible visible = {0};
  VEC_EACH (path, &base->seen_files)
    table_add(&visible.files, hash_text(path_name(*path), 0));
  VEC_EACH (path, &base->test_files) {
    struct bytes text = {0};
    file_read(*path, &text);
    add_fields(&visible.fields, bytes_text(&text));
    bytes_free(&text);
  }
  return visible;
}

void visible_free(struct visible *visible) {
  table_free(&visible->files);
  table_free(&visible->fields);
}

bool visible_has_record(const struct visible *visible, const struct type *record) {
  return table_get(&visible->files, hash_text(text_or(record->header, ""), 0));
}

bool visible_has_field(const struct visible *visible, const char *name) {
  return table_get(&visible->fields, hash_text(name, 0));
}
