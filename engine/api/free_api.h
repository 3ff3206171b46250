/* Frees an API, or a part that is taken out of one. */
#pragma once

#include "engine/api/api.h"

void api_free(struct api *api);
void api_function_free(struct api_function *function);
void api_slot_free(struct api_slot *slot);
void api_constants_free(struct api *api);
