#include "model/invocation.h"

const char *invocation_test_shown(const struct invocation *invocation) {
  return invocation->harness_test ? invocation->harness_test : invocation->test;
}

void invocation_free(struct invocation *invocation) {
  VEC_EACH (file, &invocation->files) {
    free(file->path);
    bytes_free(&file->content);
  }
  VEC_FREE(&invocation->files);
  bytes_free(&invocation->standard_input);
  strings_free(&invocation->arguments);
  strings_free(&invocation->environment);
  free(invocation->test);
  free(invocation->harness_test);
  free(invocation->skip_detail);
  free(invocation->program);
  free(invocation->directory);
  free(invocation);
}
