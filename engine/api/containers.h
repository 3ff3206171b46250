/* Makes arguments whose types are classes of the C++ standard library. */
#pragma once

#include "engine/api/builder.h"

/* If `is_kept`, the value is a variable, to which a reference or a pointer can be passed. */
int value_for_container(struct builder *builder, const char *name, CXType type, bool is_kept);
