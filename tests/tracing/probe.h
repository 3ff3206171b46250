/* Probes are small instrumented functions, each of which tests the tracing of one construct. They
 * are linked with predict.c, which says what is asked of them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum probe_kind { PROBE_BYTES, PROBE_TEXT, PROBE_LENGTH, PROBE_FAULT, PROBE_FREEZE };

struct probe {
  const char *name;
  /* The input is both at `in`, with a terminator, and in the file at `path`. */
  uint64_t (*run)(const unsigned char *in, const char *path);
  enum probe_kind kind;
  const char *seed;   /* null for bytes that the checker chooses */
  const char *wanted; /* the name of a fault's kind or of a freeze's reason */
  uint32_t numbers[3];
};

void probe_add(const struct probe *probe);

#ifdef __cplusplus
}
#endif

#define DEFINE_PROBE(name, ...)                                                                    \
  static uint64_t probe_##name(const unsigned char *in, const char *path);                         \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    static const struct probe probe = {#name, probe_##name, __VA_ARGS__};                          \
    probe_add(&probe);                                                                             \
  }                                                                                                \
  static uint64_t probe_##name(const unsigned char *in, const char *path)

/* The result depends on 64 bytes of any value. */
#define BYTES(name) DEFINE_PROBE(name, PROBE_BYTES)
/* On a text of this length, with no zero in it. */
#define TEXT(name, seed) DEFINE_PROBE(name, PROBE_TEXT, seed)
/* On the length of a text. */
#define LENGTH(name, seed) DEFINE_PROBE(name, PROBE_LENGTH, seed)
/* The input is one 32-bit number. `safe` causes no fault, and `trigger` one of this kind. */
#define FAULT(name, kind, seed, safe, trigger)                                                     \
  DEFINE_PROBE(name, PROBE_FAULT, NULL, #kind, {seed, safe, trigger})
/* Exactly these bytes are frozen. */
#define FREEZE(name, reason, seed, offset, size)                                                   \
  DEFINE_PROBE(name, PROBE_FREEZE, seed, #reason, {offset, size})
