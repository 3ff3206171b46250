#include "engine/api/free_api.h"

#include "engine/api/call_text.h"

static void parts_free(api_parts_t *parts) {
  VEC_EACH (part, parts) {
    VEC_EACH (label, &part->labels)
      free(label->name);
    VEC_FREE(&part->labels);
    free(part->form);
    free(part->guard);
    free(part->field);
  }
  VEC_FREE(parts);
}

void api_slot_free(struct api_slot *slot) {
  free((void *)slot->slot.values);
  free(slot->name);
  free(slot->type);
  strings_free(&slot->labels);
  parts_free(&slot->parts);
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
  parts_free(&function->result_parts);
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
    parts_free(&type->parts);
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
