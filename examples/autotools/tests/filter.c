/* Unpacks standard input to standard output. */
#include "../unpack.h"

int main(void) {
  char data[256];
  size_t size = fread(data, 1, sizeof data, stdin);
  return unpack(data, size, stdout) ? 0 : 1;
}
