/* A small unit test, whose literal is the input. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(void) {
  const char *text = "{\"a\": [1, true], \"b\": \"c\"}";
  return LLVMFuzzerTestOneInput((const uint8_t *)text, strlen(text));
}
