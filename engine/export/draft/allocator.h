/* A library's *allocator setter*, such as `json_set_alloc_funcs`. Where there is one, a test makes
 * allocations fail and counts blocks through it, as the project's own tests would. It then has the
 * functions of injection.h without that header, and so runs on any system. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"

bool allocator_is_set_by(const struct api_function *function);

/* The statement that gives the library its usual allocator back, or null if none is known. The
 * caller frees it. */
char *allocator_restoring(const struct api_function *setter);

/* Whether a C test can give the library a counted allocator. */
bool allocator_can_be_counted(const struct api *api);

/* Adds a first and a last line to a whole draft, between which the library has that allocator. It
 * does nothing if the draft sets one of its own, or needs another function to fail. */
void allocator_count(struct draft *draft, const struct api *api);

/* For a draft that has lost those lines. */
void allocator_forget(struct draft *draft);
