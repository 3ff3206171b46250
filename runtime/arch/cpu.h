/* Particular instructions and control registers, for what happens once in every run. */
#pragma once

#include "runtime/arch/machine.h"

#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

/* A bit for each of eight counters that is not zero. They must be aligned to 16 bytes. */
static inline unsigned arch_nonzero_of_eight(const uint32_t *counters) {
  __m128i halves = _mm_packs_epi32(_mm_load_si128((const __m128i *)counters),
                                   _mm_load_si128((const __m128i *)counters + 1));
  __m128i zero = _mm_cmpeq_epi8(_mm_packs_epi16(halves, halves), _mm_setzero_si128());
  return ~(unsigned)_mm_movemask_epi8(zero) & 0xff;
}

/* Copies without calling memcpy, which a project may replace with code of its own. */
static inline void arch_copy_page(void *to, const void *from) {
  size_t size = PAGE;
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

/* The same for memset. */
static inline void arch_zero(void *start, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(0) : "memory");
}

/* The rounding mode and exception flags of floating point, which longjmp does not restore. */
static inline unsigned arch_float_control(void) { return _mm_getcsr(); }
static inline void arch_set_float_control(unsigned control) { _mm_setcsr(control); }
