#include "packet.h"

#include <stdio.h>

int main(int argc, char **argv) {
  uint8_t bytes[256];
  FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 2;
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  struct packet *packet = packet_parse(bytes, size);
  int passed = packet && packet->sequence == 7 && packet->text_size == 12;
  packet_free(packet);
  return passed ? 0 : 1;
}
