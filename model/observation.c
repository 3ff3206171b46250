#include "model/observation.h"

static bool may_be_address(uint64_t value) { return value > UINT16_MAX && value >> 47 == 0; }

bool observations_agree_on_call(const struct observation *a, const struct observation *b,
                                size_t number) {
  if (number - 1 >= a->results.count || number - 1 >= b->results.count) return true;
  const struct call_result *x = &a->results.items[number - 1], *y = &b->results.items[number - 1];
  return x->end == y->end &&
         (x->value == y->value || (may_be_address(x->value) && may_be_address(y->value)));
}

void code_addresses_free(code_addresses_t *addresses) {
  VEC_EACH (address, addresses)
    free(address->module);
  VEC_FREE(addresses);
}

void sanitizer_reports_free(sanitizer_reports_t *reports) {
  VEC_EACH (report, reports) {
    free(report->kind);
    free(report->message);
    free(report->object_file);
    free(report->object_name);
    code_addresses_free(&report->stack);
    code_addresses_free(&report->allocation);
  }
  VEC_FREE(reports);
}

void observation_free(struct observation *observation) {
  VEC_FREE(&observation->results);
  VEC_FREE(&observation->input_addresses);
  sanitizer_reports_free(&observation->reports);
  free(observation->errors);
  observation->errors = NULL;
}
