/* Compiles with LLVM's ORC. One thread compiles at a time; the others go on interpreting. If LLVM
 * cannot make code, say because memory may not be executable, everything stays interpreted. */
#include "jigsaw/jit/jit.h"

#include "jigsaw/jit/codegen.h"
#include "support/alloc.h"
#include "support/table.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdio.h>

struct jit {
  enum instruction_set set;
  enum jit_policy policy;
  pthread_mutex_t cache_lock;          /* guards the next three */
  struct table interpreted_work, code; /* by an expression's hash */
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
  table_free(&jit->interpreted_work);
  table_free(&jit->code);
  free(jit);
}

static void start_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
}

static LLVMTargetMachineRef create_machine(enum instruction_set set) {
  LLVMTargetRef target = NULL;
  if (LLVMGetTargetFromTriple(TARGET_TRIPLE, &target, NULL)) return NULL;
  return LLVMCreateTargetMachine(target, TARGET_TRIPLE, TARGET_CPU,
                                 instruction_set_info(set)->llvm_features, LLVMCodeGenLevelLess,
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

static LLVMOrcThreadSafeModuleRef build_module(const char *name, struct normalized_expr expr,
                                               enum instruction_set set) {
#if SYMTEST_LLVM_MAJOR >= 21
  LLVMContextRef context = LLVMContextCreate();
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
#else
  LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContext();
  LLVMContextRef context = LLVMOrcThreadSafeContextGetContext(owner);
#endif
  LLVMOrcThreadSafeModuleRef module =
      LLVMOrcCreateNewThreadSafeModule(codegen_module(context, name, expr, set), owner);
  LLVMOrcDisposeThreadSafeContext(owner);
  return module;
}

/* The address of the code, or 0. */
static uint64_t compile(struct jit *jit, struct normalized_expr expr, uint64_t hash) {
  if (!jit->compiler && !jit->failed) jit->failed = !start_compiler(jit);
  if (jit->failed) return 0;
  char name[32];
  snprintf(name, sizeof name, "kernel_%016" PRIx64, hash);
  LLVMOrcExecutorAddress address = 0;
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit->compiler);
  jit->failed = !succeeded(LLVMOrcLLJITAddLLVMIRModule(jit->compiler, library,
                                                       build_module(name, expr, jit->set))) ||
                !succeeded(LLVMOrcLLJITLookup(jit->compiler, &address, name));
  return jit->failed ? 0 : address;
}

static bool is_due(struct jit *jit, struct normalized_expr expr, uint64_t hash,
                   uint64_t interpreted_work) {
  if (jit->policy == JIT_ALWAYS) return true;
  if (!interpreted_work || jit->compiled_count >= SOLVER_MAX_COMPILED) return false;
  uint64_t total = *table_at(&jit->interpreted_work, hash) += interpreted_work;
  return total >= SOLVER_COMPILE_COST + (uint64_t)SOLVER_COMPILE_COST_PER_INSTRUCTION * expr.count;
}

kernel_code *jit_code(struct jit *jit, struct normalized_expr expr, uint64_t hash,
                      uint64_t interpreted_work) {
  if (jit->policy == JIT_NEVER || expr.count > SOLVER_MAX_COMPILED_INSTRUCTIONS) return NULL;
  pthread_mutex_lock(&jit->cache_lock);
  uint64_t address = table_get(&jit->code, hash);
  bool compiles = !address && is_due(jit, expr, hash, interpreted_work) &&
                  !pthread_mutex_trylock(&jit->compiler_lock);
  pthread_mutex_unlock(&jit->cache_lock);
  if (!compiles) return (kernel_code *)address;

  address = compile(jit, expr, hash);
  pthread_mutex_lock(&jit->cache_lock);
  *table_at(&jit->code, hash) = address;
  jit->compiled_count += address != 0;
  pthread_mutex_unlock(&jit->compiler_lock);
  pthread_mutex_unlock(&jit->cache_lock);
  return (kernel_code *)address;
}

enum instruction_set jit_set(const struct jit *jit) { return jit->set; }

uint64_t jit_compiled_count(struct jit *jit) {
  pthread_mutex_lock(&jit->cache_lock);
  uint64_t count = jit->compiled_count;
  pthread_mutex_unlock(&jit->cache_lock);
  return count;
}
