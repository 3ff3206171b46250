/* The cases that a project has committed along with its exported tests. A directory of those is
 * marked by its manifest, and holds the cases in the store's format. */
#pragma once

#include "engine/corpus/store.h"

#define MANIFEST_NAME ".generated-tests.json"

/* Exported tests skip themselves while the first is set, and set the second for their programs. */
#define SKIP_EXPORTED_VARIABLE "SKIP_GENERATED_TESTS"
#define IS_EXPORTED_VARIABLE "IN_GENERATED_TEST"

/* Adds the cases of every such directory in the project. Returns null, or a message. */
char *committed_load(const char *root, cases_t *cases);

/* Removes the invocations that exported tests made, since their inputs are cases already. */
void committed_drop_invocations(invocations_t *invocations);
