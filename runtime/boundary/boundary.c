#include "runtime/boundary/boundary.h"

#include "runtime/boundary/call_trace.h"
#include "runtime/boundary/calls.h"
#include "runtime/boundary/input_copies.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/boundary/properties.h"
#include "runtime/boundary/state.h"

void boundary_enable(struct boundary_callbacks callbacks) {
  library_scan();
  boundary.announce = callbacks.announce;
  boundary.end_run = callbacks.end_run;
  boundary.drop_run = callbacks.drop_run;
  boundary.note_callee = callbacks.note_callee;
  boundary.enabled = callbacks.end_run; /* without runs, no frame needs following */
}

void boundary_note_load(void) { library_scan_names(); }

void boundary_begin(struct call_log *log, const uint8_t *input, size_t size) {
  boundary.log = log;
  boundary.input = (struct candidate){input, size};
  log->summary = (struct call_summary){0};
  __symsan_call_count = 0;
  input_copies_begin(input, size);
  if (call_trace) call_trace_input();
  properties_begin_run();
  calls_begin_run();
}
