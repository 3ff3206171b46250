/* Compiles the first line as a regular expression with libiberty, and matches the rest with it. The
 * first byte chooses the syntax. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* As in libiberty's xregex.h, which Debian has only inside the archive of binutils' sources. */
enum { PATTERN_BYTES = 128, SYNTAX_FLAGS = 7, MAX_TEXT_BYTES = 64 };
int xregcomp(void *compiled, const char *pattern, int flags);
int xregexec(const void *compiled, const char *text, size_t count, void *matches, int flags);
void xregfree(void *compiled);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *pattern = size ? strndup((const char *)data + 1, size - 1) : NULL;
  if (!pattern) return 0;
  char *text = pattern + strcspn(pattern, "\n");
  if (*text) *text++ = 0;
  text[strnlen(text, MAX_TEXT_BYTES)] = 0;
  uint64_t compiled[PATTERN_BYTES / sizeof(uint64_t)] = {0}, matches[8];
  if (xregcomp(compiled, pattern, data[0] & SYNTAX_FLAGS) == 0) {
    xregexec(compiled, text, 4, matches, 0);
    xregfree(compiled);
  }
  free(pattern);
  return 0;
}
