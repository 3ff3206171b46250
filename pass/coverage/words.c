#include "pass/coverage/words.h"

#include "support/tuning.h"

#include <ctype.h>

/* Null unless it is a literal with no space and no `%`, which would make it a message. */
static const char *word_of(LLVMValueRef global) {
  LLVMValueRef content = LLVMGetInitializer(global);
  if (!content || !ir_name_starts(global, ".str") || !LLVMIsAConstantDataSequential(content) ||
      !LLVMIsConstantString(content))
    return NULL;
  size_t size = 0;
  const char *text = LLVMGetAsString(content, &size);
  if (size < 3 || size > TOKEN_MAX_BYTES + 1 || text[size - 1]) return NULL;
  for (size_t i = 0; i + 1 < size; i++)
    if (!isgraph((unsigned char)text[i]) || text[i] == '%') return NULL;
  return text;
}

void words_list(struct sites *sites) {
  for (LLVMValueRef global = LLVMGetFirstGlobal(sites->ir->module); global;
       global = LLVMGetNextGlobal(global)) {
    const char *word = word_of(global);
    if (!word) continue;
    struct source_place place = place_of_global(sites->roles, global);
    place.function = word;
    if (place.role == ROLE_LIBRARY) sites_add_word(sites, place);
  }
}
