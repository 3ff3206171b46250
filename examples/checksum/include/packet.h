/* A packet is "PKT1", a 32-bit checksum of the rest, and fields: a type, a size, and that many
 * bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct packet {
  uint32_t sequence;
  char *name;
  size_t text_size;
};

/* Null if the bytes are no packet. */
struct packet *packet_parse(const uint8_t *bytes, size_t size);
void packet_free(struct packet *packet);
