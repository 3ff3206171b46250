/* Gives each function its role. In order: the project's overrides, the names that frameworks give
 * to test bodies, and the source path (pass/roles/paths.h). Answers are cached by debug
 * information node, as the tracing pass asks about every branch. */
#include "pass/roles/roles.h"

#include "pass/ir/debug.h"
#include "pass/roles/overrides.h"
#include "pass/roles/paths.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <llvm-c/DebugInfo.h>

struct roles {
  LLVMContextRef context;
  char *root;
  struct overrides *overrides;
  enum role undescribed;        /* of a function without debug information */
  struct table paths;           /* DIFile to its absolute path */
  struct table places;          /* DISubprogram, function or global to its struct source_place */
  struct table implementations; /* hashes of the paths that define a strong external function */
  VEC(void *) owned;
};

static void *own(struct roles *roles, void *block) {
  VEC_PUSH(&roles->owned, block);
  return block;
}

static const char *path_of_file(struct roles *roles, LLVMMetadataRef file) {
  if (!file) return "";
  uint64_t *path = table_at(&roles->paths, (uintptr_t)file);
  if (!*path) *path = (uintptr_t)own(roles, debug_file_path(file));
  return (const char *)*path;
}

static const char *path_of_scope(struct roles *roles, LLVMMetadataRef scope) {
  return path_of_file(roles, LLVMDIScopeGetFile(scope));
}

/* The part of `path` below the root, whichever of the two is spelled through a symbolic link. */
static const char *below_root(struct roles *roles, const char *path) {
  const char *relative = path_below(roles->root, path);
  if (relative) return relative;
  const char *real_root = own(roles, realpath(roles->root, NULL));
  const char *real_path = own(roles, realpath(path, NULL));
  return real_root && real_path ? path_below(real_root, real_path) : NULL;
}

static bool is_test_body(const char *linkage_name) {
  static const char *const marks[] = {"_Test8TestBodyEv", "DOCTEST_ANON_", "CATCH2_INTERNAL_TEST",
                                      "C_A_T_C_H_T_E_S_T"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (strstr(linkage_name, marks[i])) return true;
  return false;
}

static enum role role_of(struct roles *roles, const char *path, const char *name,
                         const char *linkage_name) {
  const char *relative = below_root(roles, path);
  enum role role;
  if (overrides_match(roles->overrides, relative ? relative : path, name, linkage_name, &role))
    return role;
  role = relative
             ? role_inside_project(relative)
             : role_outside_project(path, table_get(&roles->implementations, hash_text(path, 0)));
  return role == ROLE_LIBRARY && is_test_body(linkage_name) ? ROLE_TEST : role;
}

static struct source_place remember(struct roles *roles, const void *node,
                                    struct source_place place) {
  *table_at(&roles->places, (uintptr_t)node) = (uintptr_t)own(roles, xmemdup(&place, sizeof place));
  return place;
}

static struct source_place place_of_subprogram(struct roles *roles, LLVMMetadataRef subprogram) {
  const struct source_place *known = (void *)table_get(&roles->places, (uintptr_t)subprogram);
  if (known) return *known;
  const char *name = own(roles, debug_string(roles->context, subprogram, DEBUG_NAME));
  const char *linkage = own(roles, debug_string(roles->context, subprogram, DEBUG_LINKAGE_NAME));
  struct source_place place = {.file = path_of_scope(roles, subprogram),
                               .function = *linkage ? linkage : name,
                               .line = LLVMDISubprogramGetLine(subprogram)};
  place.role = *place.file ? role_of(roles, place.file, name, place.function) : roles->undescribed;
  return remember(roles, subprogram, place);
}

struct source_place place_of_function(struct roles *roles, LLVMValueRef function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  if (subprogram) return place_of_subprogram(roles, subprogram);
  const struct source_place *known = (void *)table_get(&roles->places, (uintptr_t)function);
  if (known) return *known;
  size_t length;
  const char *name = LLVMGetValueName2(function, &length);
  return remember(
      roles, function,
      (struct source_place){"", own(roles, xmemdup(name, length)), 0, roles->undescribed});
}

struct source_place place_of_global(struct roles *roles, LLVMValueRef global) {
  const struct source_place *known = (void *)table_get(&roles->places, (uintptr_t)global);
  if (known) return *known;
  LLVMMetadataRef variable = debug_variable(global);
  if (!variable) return (struct source_place){"", "", 0, roles->undescribed};
  struct source_place place = {.file = path_of_file(roles, LLVMDIVariableGetFile(variable)),
                               .function = "",
                               .line = LLVMDIVariableGetLine(variable)};
  LLVMMetadataRef owner = debug_subprogram(roles->context, LLVMDIVariableGetScope(variable));
  place.role = owner ? place_of_subprogram(roles, owner).role : role_of(roles, place.file, "", "");
  return remember(roles, global, place);
}

struct source_place place_of_instruction(struct roles *roles, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  if (!location)
    return place_of_function(roles, LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
  for (;;) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    LLVMMetadataRef caller = LLVMDILocationGetInlinedAt(location);
    struct source_place place = place_of_subprogram(roles, debug_subprogram(roles->context, scope));
    if (place.role != ROLE_SYSTEM || !caller) {
      if (LLVMDILocationGetLine(location)) {
        place.file = path_of_scope(roles, scope);
        place.line = LLVMDILocationGetLine(location);
      }
      return place;
    }
    location = caller;
  }
}

struct roles *roles_create(LLVMModuleRef module) {
  struct roles *roles = xcalloc(1, sizeof *roles);
  const char *root = getenv("SYMSAN_ROOT");
  roles->context = LLVMGetModuleContext(module);
  roles->root = path_absolute(NULL, root && *root ? root : ".");
  roles->overrides = overrides_read(roles->root);

  size_t length;
  const char *name = LLVMGetSourceFileName(module, &length);
  const char *source = own(roles, path_absolute(NULL, own(roles, xmemdup(name, length))));
  table_add(&roles->implementations, hash_text(source, 0));
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage && LLVMGetSubprogram(f))
      table_add(&roles->implementations, hash_text(path_of_scope(roles, LLVMGetSubprogram(f)), 0));

  /* Where the rest has debug information, what lacks it is the compiler's own. */
  bool described = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu") > 0;
  roles->undescribed = described ? ROLE_SYSTEM : role_of(roles, source, "", "");
  return roles;
}

void roles_destroy(struct roles *roles) {
  VEC_EACH (block, &roles->owned)
    free(*block);
  VEC_FREE(&roles->owned);
  table_free(&roles->paths);
  table_free(&roles->places);
  table_free(&roles->implementations);
  overrides_destroy(roles->overrides);
  free(roles->root);
  free(roles);
}
