#include "model/observation.h"

static void addresses_free(code_addresses_t *addresses) {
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
    addresses_free(&report->stack);
    addresses_free(&report->allocation);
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
