#include "engine/export/probe/values.h"

#include <string.h>

struct record {
  uint32_t line, form, size;
};

static struct probed_value value_of(struct record record, const uint8_t *payload) {
  struct probed_value value = {.form = record.form};
  if (record.form && strchr("tsyvx", (int)record.form))
    value.bytes = bytes_copy(payload, record.size);
  else if (record.size != sizeof value.number || !record.form ||
           !strchr("iubcefdp", (int)record.form))
    value.form = FORM_BEGUN;
  else if (record.form == FORM_FLOAT || record.form == FORM_DOUBLE)
    memcpy(&value.real, payload, sizeof value.real);
  else
    memcpy(&value.number, payload, sizeof value.number);
  return value;
}

/* Takes the value that a line has had this time. */
static void merge_value(struct probed_value *line, struct probed_value *latest) {
  if (!latest->form) return;
  unsigned times = line->times;
  if (!times) {
    *line = *latest;
    *latest = (struct probed_value){0};
  } else if (!values_equal(line, latest)) {
    value_free(line);
    line->form = FORM_BEGUN;
  }
  line->times = times + 1;
  value_free(latest);
}

struct probed_values values_read(const struct bytes *file, size_t line_count) {
  struct probed_values values = {xcalloc(line_count + 1, sizeof *values.of_line), line_count, 0};
  struct probed_value latest = {0};
  struct record record;
  for (size_t at = 0; file->size - at >= sizeof record; at += record.size) {
    memcpy(&record, file->data + at, sizeof record);
    at += sizeof record;
    if (record.size > file->size - at || record.line > line_count) break;
    if (record.form == FORM_BEGUN || record.line != values.last_begun) {
      merge_value(&values.of_line[values.last_begun], &latest);
      values.last_begun = record.line;
    }
    struct probed_value value = value_of(record, file->data + at);
    if (latest.form == FORM_VECTOR) {
      latest.elements = xrealloc(latest.elements, latest.element_count + 1, sizeof value);
      latest.elements[latest.element_count++] = value;
    } else {
      value_free(&latest);
      latest = value;
    }
  }
  merge_value(&values.of_line[values.last_begun], &latest);
  return values;
}

void value_free(struct probed_value *value) {
  for (size_t i = 0; i < value->element_count; i++)
    value_free(&value->elements[i]);
  free(value->elements);
  bytes_free(&value->bytes);
  *value = (struct probed_value){0};
}

void values_free(struct probed_values *values) {
  for (size_t i = 0; values->of_line && i <= values->line_count; i++)
    value_free(&values->of_line[i]);
  free(values->of_line);
  *values = (struct probed_values){0};
}

/* NaN equals nothing, so it is never checked. */
bool values_equal(const struct probed_value *a, const struct probed_value *b) {
  bool is_equal = a->form == b->form && a->number == b->number && a->real == b->real &&
                  bytes_equal(&a->bytes, &b->bytes) && a->element_count == b->element_count;
  for (size_t i = 0; is_equal && i < a->element_count; i++)
    is_equal = values_equal(&a->elements[i], &b->elements[i]);
  return is_equal;
}

bool value_is_blank(const struct probed_value *value) {
  if (value->form == FORM_VECTOR) return !value->element_count;
  for (size_t i = 0; i < value->bytes.size; i++)
    if (value->bytes.data[i]) return false;
  return !value->number && value->real == 0;
}
