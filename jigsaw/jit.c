/* Compiles shapes with ORC. One thread compiles at a time; the others go on interpreting. If LLVM
 * cannot make code here, say where memory may not be executable, shapes simply stay interpreted. */
#include "jigsaw/jit.h"

#include "jigsaw/codegen.h"
#include "support/alloc.h"
#include "support/table.h"

#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdio.h>

enum {
  COMPILE_WORK = 2500000,
  COMPILE_WORK_PER_INSTRUCTION = 50000,
  MAX_INSTRUCTIONS = 1500, /* LLVM's time grows faster than the shape */
  MAX_COMPILED = 4096,
};

struct jit {
  enum instruction_set set;
  enum jit_policy policy;
  pthread_mutex_t cache_lock; /* guards the next three */
  struct table heat, code;    /* by a shape's hash */
  uint64_t compiled_count;
  pthread_mutex_t compiler_lock; /* guards the rest */
  LLVMOrcLLJITRef compiler;
  bool failed;
};

struct jit *jit_create(enum instruction_set set, enum jit_policy policy) {
  struct jit *jit = xcalloc(1, sizeof *jit);
  jit->set = set;
  jit->policy = policy;
  pthread_mutex_init(&jit->cache_lock, NULL);
  pthread_mutex_init(&jit->compiler_lock, NULL);
  return jit;
}

static bool succeeded(LLVMErrorRef error) {
  if (error) LLVMConsumeError(error);
  return !error;
}

void jit_destroy(struct jit *jit) {
  if (jit->compiler) succeeded(LLVMOrcDisposeLLJIT(jit->compiler));
  pthread_mutex_destroy(&jit->cache_lock);
  pthread_mutex_destroy(&jit->compiler_lock);
  table_free(&jit->heat);
  table_free(&jit->code);
  free(jit);
}

static void start_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
}

static LLVMTargetMachineRef create_machine(enum instruction_set set) {
  static const char *const features[SET_COUNT] = {
      "", "", "+avx2", "+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512cd"};
  static const char triple[] = "x86_64-unknown-linux-gnu";
  LLVMTargetRef target = NULL;
  if (LLVMGetTargetFromTriple(triple, &target, NULL)) return NULL;
  return LLVMCreateTargetMachine(target, triple, "x86-64", features[set], LLVMCodeGenLevelLess,
                                 LLVMRelocPIC, LLVMCodeModelSmall);
}

static bool start_compiler(struct jit *jit) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_llvm);
  LLVMTargetMachineRef machine = create_machine(jit->set);
  if (!machine) return false;
  LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
  LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
      builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
  if (!succeeded(LLVMOrcCreateLLJIT(&jit->compiler, builder))) return false;
  /* Code may call floor, and the compiler's own routine for wide division. */
  LLVMOrcDefinitionGeneratorRef generator = NULL;
  if (!succeeded(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&generator, 0, NULL, NULL)))
    return false;
  LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit->compiler), generator);
  return true;
}

static LLVMOrcThreadSafeModuleRef build_module(const char *name, struct shape shape,
                                               enum instruction_set set) {
#if SYMTEST_LLVM_MAJOR >= 21
  LLVMContextRef context = LLVMContextCreate();
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
#else
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContext();
  LLVMContextRef context = LLVMOrcThreadSafeContextGetContext(owner);
#endif
  LLVMOrcThreadSafeModuleRef module =
      LLVMOrcCreateNewThreadSafeModule(codegen_module(context, name, shape, set), owner);
  LLVMOrcDisposeThreadSafeContext(owner);
  return module;
}

/* The address of the code, or 0. */
static uint64_t compile(struct jit *jit, struct shape shape, uint64_t hash) {
  if (!jit->compiler && !jit->failed) jit->failed = !start_compiler(jit);
  if (jit->failed) return 0;
  char name[32];
  snprintf(name, sizeof name, "shape_%016" PRIx64, hash);
  LLVMOrcExecutorAddress address = 0;
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit->compiler);
  jit->failed = !succeeded(LLVMOrcLLJITAddLLVMIRModule(jit->compiler, library,
                                                       build_module(name, shape, jit->set))) ||
                !succeeded(LLVMOrcLLJITLookup(jit->compiler, &address, name));
  return jit->failed ? 0 : address;
}

static bool is_due(struct jit *jit, struct shape shape, uint64_t hash, uint64_t heat) {
  if (jit->policy == JIT_ALWAYS) return true;
  if (!heat || jit->compiled_count >= MAX_COMPILED) return false;
  uint64_t total = *table_at(&jit->heat, hash) += heat;
  return total >= COMPILE_WORK + (uint64_t)COMPILE_WORK_PER_INSTRUCTION * shape.count;
}

shape_code *jit_code(struct jit *jit, struct shape shape, uint64_t hash, uint64_t heat) {
  if (jit->policy == JIT_NEVER || shape.count > MAX_INSTRUCTIONS) return NULL;
  pthread_mutex_lock(&jit->cache_lock);
  uint64_t address = table_get(&jit->code, hash);
  bool compiles =
      !address && is_due(jit, shape, hash, heat) && !pthread_mutex_trylock(&jit->compiler_lock);
  pthread_mutex_unlock(&jit->cache_lock);
  if (!compiles) return (shape_code *)address;

  address = compile(jit, shape, hash);
  pthread_mutex_lock(&jit->cache_lock);
  *table_at(&jit->code, hash) = address;
  jit->compiled_count += address != 0;
  pthread_mutex_unlock(&jit->compiler_lock);
  pthread_mutex_unlock(&jit->cache_lock);
  return (shape_code *)address;
}

enum instruction_set jit_set(const struct jit *jit) { return jit->set; }

uint64_t jit_compiled_count(struct jit *jit) {
  pthread_mutex_lock(&jit->cache_lock);
  uint64_t count = jit->compiled_count;
  pthread_mutex_unlock(&jit->cache_lock);
  return count;
}
