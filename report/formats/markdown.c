#include "report/formats/markdown.h"

#include "report/formats/template.h"
#include "report/formats/template_data.h"

/* A comment on a pull request holds 65,536 characters. */
static const struct template_limits limits = {.findings = 5,
                                              .files = 15,
                                              .rows = 0,
                                              .frames = 6,
                                              .line_runs = 10,
                                              .input_bytes = 48,
                                              .text_bytes = 500};

char *markdown_render(const struct results *results, struct bytes *sink) {
  json_t *data = template_data(results, &limits);
  char *error = template_render("summary.md", MARKUP_MARKDOWN, data, sink);
  json_decref(data);
  return error;
}
