#include "packet.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_SIZE = 8, NAME_CAPACITY = 8 };
enum field_type { FIELD_SEQUENCE = 1, FIELD_TEXT = 2, FIELD_NAME = 0x4e };

static uint32_t read_u32(const uint8_t *bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t checksum(const uint8_t *bytes, size_t size) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}

static int read_name(struct packet *packet, const uint8_t *value, size_t size) {
  if (packet->name) return 0;
  packet->name = calloc(1, NAME_CAPACITY);
  if (packet->name) memcpy(packet->name, value, size); /* the bug: the name may be longer */
  return packet->name != NULL;
}

static int read_field(struct packet *packet, int type, const uint8_t *value, size_t size) {
  switch (type) {
  case FIELD_SEQUENCE:
    if (size != 4) return 0;
    packet->sequence = read_u32(value);
    return 1;
  case FIELD_TEXT:
    packet->text_size += size;
    return 1;
  case FIELD_NAME:
    return read_name(packet, value, size);
  default:
    return 0;
  }
}

struct packet *packet_parse(const uint8_t *bytes, size_t size) {
  if (size < HEADER_SIZE || memcmp(bytes, "PKT1", 4) != 0) return NULL;
  if (read_u32(bytes + 4) != checksum(bytes + HEADER_SIZE, size - HEADER_SIZE)) return NULL;
  struct packet *packet = calloc(1, sizeof *packet);
  for (size_t at = HEADER_SIZE; packet && at < size; at += 2 + bytes[at + 1]) {
    if (size - at < 2 || size - at - 2 < bytes[at + 1] ||
        !read_field(packet, bytes[at], bytes + at + 2, bytes[at + 1])) {
      packet_free(packet);
      return NULL;
    }
  }
  return packet;
}

void packet_free(struct packet *packet) {
  if (packet) free(packet->name);
  free(packet);
}
