/* What else a test process sends: the input is read as a sanitizer's report, and as the description
 * of a module. */
#include "engine/debuginfo/sites.h"
#include "engine/execute/sanitizer_output.h"
#include "protocol/fork_server.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MODULES_PER_TABLE = 4096 };

static void try_as_report(const struct bytes *text) {
  sanitizer_reports_t reports = sanitizer_output_parse(bytes_text(text));
  VEC_EACH (report, &reports) {
    REQUIRE(report->kind && report->message && report->sanitizer <= SANITIZER_LEAK);
    VEC_EACH (frame, &report->stack)
      REQUIRE(strstr(bytes_text(text), frame->module));
  }
  sanitizer_reports_free(&reports);
}

/* The header is made to fit, as chance would never do that. */
static void try_as_module(const struct bytes *body) {
  static struct sites *sites;
  static uint64_t id;
  if (id++ % MODULES_PER_TABLE == 0) {
    if (sites) sites_destroy(sites);
    sites = sites_create();
  }
  uint32_t count = body->size ? body->data[0] % (1 + body->size / sizeof(struct site)) : 0;
  struct module_header header = {id, count, count / 2, body->size - count * sizeof(struct site)};
  struct bytes description = bytes_copy(&header, sizeof header);
  bytes_append(&description, body->data, body->size);
  uint32_t before = sites_count(sites);
  sites_add(sites, body);
  sites_add(sites, &description);
  for (uint32_t i = before; i < sites_count(sites); i++)
    REQUIRE(strlen(sites_at(sites, i)->file) + strlen(sites_at(sites, i)->function) <=
            2 * body->size);
  bytes_free(&description);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct bytes text = bytes_copy(data, size);
  try_as_report(&text);
  try_as_module(&text);
  bytes_free(&text);
  return 0;
}
