#include "report/formats/html.h"

#include "report/formats/template.h"
#include "report/formats/template_data.h"

static const struct template_limits limits = {.findings = SIZE_MAX,
                                              .files = SIZE_MAX,
                                              .rows = 200,
                                              .frames = 64,
                                              .line_runs = 200,
                                              .input_bytes = 512,
                                              .text_bytes = 1 << 13};

char *html_render(const struct results *results, struct bytes *sink) {
  json_t *data = template_data(results, &limits);
  char *error = template_render("index.html", MARKUP_HTML, data, sink);
  json_decref(data);
  return error;
}
