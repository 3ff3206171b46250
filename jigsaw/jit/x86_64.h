/* Everything in the solver that is particular to x86-64: its vector instruction sets, how to detect
 * them, and their names in LLVM and in the C compiler. */
#pragma once

#define TARGET_TRIPLE "x86_64-unknown-linux-gnu"
#define TARGET_CPU "x86-64"

/* From slowest to fastest. Scalar code evaluates one candidate at a time, and is used only by tests
 * and benchmarks. */
enum instruction_set { SET_SCALAR, SET_SSE2, SET_AVX2, SET_AVX512, SET_COUNT };

/* The sets that not every processor has, each with the string for the C compiler's `target`
 * attribute. */
#define VECTOR_EXTENSIONS(X)                                                                       \
  X(SET_AVX512, "avx512f,avx512bw,avx512dq,avx512vl")                                              \
  X(SET_AVX2, "avx2")

struct instruction_set_info {
  const char *name;
  unsigned lanes; /* of 32 bits, in one vector */
  const char *llvm_features;
  /* Intrinsics that shift each lane of 32 bits by its own amount, and give zero if that is too
   * large. Null if the set has none. */
  const char *shift_right, *shift_left;
};

static inline const struct instruction_set_info *instruction_set_info(enum instruction_set set) {
  static const struct instruction_set_info sets[SET_COUNT] = {
      [SET_SCALAR] = {.name = "scalar", .lanes = 1, .llvm_features = ""},
      [SET_SSE2] = {.name = "SSE2", .lanes = 4, .llvm_features = ""},
      [SET_AVX2] = {.name = "AVX2",
                    .lanes = 8,
                    .llvm_features = "+avx2",
                    .shift_right = "llvm.x86.avx2.psrlv.d.256",
                    .shift_left = "llvm.x86.avx2.psllv.d.256"},
      [SET_AVX512] = {.name = "AVX-512",
                      .lanes = 16,
                      .llvm_features = "+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512cd",
                      .shift_right = "llvm.x86.avx512.psrlv.d.512",
                      .shift_left = "llvm.x86.avx512.psllv.d.512"},
  };
  return &sets[set];
}

static inline const char *instruction_set_name(enum instruction_set set) {
  return instruction_set_info(set)->name;
}

/* The best that this processor runs. */
static inline enum instruction_set instruction_set_detect(void) {
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512cd"))
    return SET_AVX512;
  return __builtin_cpu_supports("avx2") ? SET_AVX2 : SET_SSE2;
}
