#include "engine/export/render/namespaces.h"

#include "engine/export/draft/tokens.h"
#include "support/text.h"

#include <string.h>

/* Returns whether there was any. */
static bool strip_scope(const char *scope, struct bytes *code) {
  struct bytes stripped = bytes_copy("", 0);
  const char *rest = bytes_text(code);
  for (struct code_token token = token_at(rest); token.kind; token = token_after(token)) {
    if (token.kind != TOKEN_WORD || !text_after(token.start, scope) || token.start[-1] == ':' ||
        token.start < rest)
      continue;
    bytes_append(&stripped, rest, token.start - rest);
    rest = token.start + strlen(scope);
  }
  bool has_any = rest != bytes_text(code);
  bytes_printf(&stripped, "%s", rest);
  bytes_free(code);
  *code = stripped;
  return has_any;
}

void namespaces_follow(const char *original, bool repeats, struct bytes *code) {
  static const char directive[] = "\nusing namespace ";
  struct bytes head = {0};
  for (const char *at = original; (at = strstr(at, directive));) {
    at += strlen(directive);
    int length = strcspn(at, "; \n");
    char *scope = xformat("%.*s::", length, at);
    if (strcmp(scope, "std::") != 0 && strip_scope(scope, code) && repeats)
      bytes_printf(&head, "%s%.*s;\n", directive + (head.size > 0), length, at);
    free(scope);
  }
  bytes_printf(&head, "%s", bytes_text(code));
  bytes_free(code);
  *code = head;
}
