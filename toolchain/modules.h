/* C++20 modules that are built in two steps: --precompile makes a .pcm file from the source, and
 * -c an object from that. A .pcm file fixes which sanitizers its code gets, so each variant has
 * one of its own in the store. Importers read the project's in every variant. */
#pragma once

#include "toolchain/clang.h"

bool module_is_interface(const struct argument *source);
bool module_is_precompiled(const struct argument *source);

/* Makes the directory for the variants of the project's .pcm file, without any earlier ones. */
void module_clear_variants(const char *precompiled);
/* Where that variant of the file, as it is now, is kept. */
char *module_variant_path(const char *precompiled, enum variant variant);
