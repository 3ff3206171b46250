#include "engine/api/free_api.h"

#include "engine/api/call_text.h"

void api_slot_free(struct api_slot *slot) {
  free((void *)slot->slot.values);
  free(slot->name);
  free(slot->type);
  strings_free(&slot->labels);
}

void api_constants_free(struct api *api) {
  VEC_EACH (constant, &api->constants)
    free(constant->name);
  VEC_FREE(&api->constants);
}

void api_function_free(struct api_function *function) {
  free(function->name);
  free(function->symbol);
  free(function->header);
  free(function->detail);
  VEC_EACH (slot, &function->slots)
    api_slot_free(slot);
  VEC_FREE(&function->slots);
  call_text_free(function->text);
}

void api_free(struct api *api) {
  if (!api) return;
  strings_free(&api->headers);
  strings_free(&api->include_names);
  VEC_EACH (function, &api->functions)
    api_function_free(function);
  VEC_FREE(&api->functions);
  VEC_EACH (type, &api->types) {
    free(type->name);
    VEC_FREE(&type->bases);
    VEC_FREE(&type->pointers);
  }
  VEC_FREE(&api->types);
  api_constants_free(api);
  VEC_EACH (stub, &api->stubs) {
    free(stub->name);
    free(stub->definition);
  }
  VEC_FREE(&api->stubs);
  free(api);
}
