/* Finds the calls in the code of a draft, and their arguments as they are written. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"
#include "engine/export/draft/tokens.h"

struct code_span {
  const char *start;
  size_t length;
};

typedef VEC(struct code_span) code_spans_t;

/* The name in the first call of this function, whose scopes do not count; or with null, in the last
 * call that is within no other. It is a TOKEN_END if there is no such call. */
struct code_token call_in(const char *code, const char *function);

/* For a name that an opening bracket follows. */
code_spans_t call_arguments(struct code_token name);

/* What follows the last `::`. */
const char *name_without_scopes(const char *name);

/* The line that declares this variable, or null. */
const struct draft_line *draft_declaration_of(const struct draft *draft, struct code_span name);

static const char *const container_words[] = {"array", "object", "list", "map"};

/* The word for what a function makes: "array" for cJSON_CreateArray, "real" for json_real. Null
 * unless its name has no other word, but for a prefix and one like "new". The caller frees it. */
char *kind_made_by(const char *function);

/* Whether both are words for plain kinds of value, and not for the same: "array" and "true". The
 * first may be null. */
bool kinds_differ(const char *a, const char *b);

/* Whether a line before the subject's calls the function. */
bool draft_calls(const struct draft *draft, const char *function);

/* Adds the name of each argument that a call of it is written with; "" if one has none. */
void api_add_parameter_names(const struct api_function *function, strings_t *names);
