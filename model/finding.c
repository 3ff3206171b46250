#include "model/finding.h"

static void frame_free(struct frame *frame) {
  free(frame->function);
  free(frame->file);
}

void finding_free(struct finding *finding) {
  free(finding->kind);
  free(finding->message);
  free(finding->doubt);
  frame_free(&finding->place);
  VEC_EACH (frame, &finding->stack)
    frame_free(frame);
  VEC_FREE(&finding->stack);
  free(finding->case_path);
  free(finding->replay);
  bytes_free(&finding->before);
  bytes_free(&finding->after);
  *finding = (struct finding){0};
}
