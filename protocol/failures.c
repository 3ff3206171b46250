#include "protocol/failures.h"

const struct fallible fallibles[FALLIBLE_COUNT] = {
#define FALLIBLE(name, operation, ...) {#name, OPERATION_##operation, __VA_ARGS__},
#include "protocol/failures.def"
#undef FALLIBLE
};
