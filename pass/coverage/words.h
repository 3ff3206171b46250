/* Lists the library's short string literals. Many are the keywords and names that it looks for in
 * its input, by a hash or a length that tracing does not see through. */
#pragma once

#include <llvm-c/Types.h>

struct sites;

/* Notes them before the optimiser turns the short ones into numbers. */
void words_note_pass(LLVMModuleRef module);

/* Adds a SITE_WORD for each one noted. Its line is where it is compared with something, or 0. */
void words_list(struct sites *sites);
