/* Gives each function its role. In order: the project's overrides, the names that frameworks give
 * to test bodies, and the source path (roles/layout.h). Answers are cached by debug
 * information node, as the tracing pass asks about every branch. */
#include "pass/roles/roles.h"

#include "pass/ir/debug.h"
#include "roles/layout.h"
#include "roles/overrides.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/line_directives.h"
#include "support/table.h"
#include "support/text.h"

#include <errno.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>

struct roles {
  LLVMContextRef context;
  struct layout layout;
  struct overrides *overrides;
  enum role undescribed;        /* of a function without debug information */
  struct table paths;           /* DIFile to its absolute path */
  struct table places;          /* DISubprogram, function or global to its struct source_place */
  struct table implementations; /* hashes of the paths that define a strong external function */
  struct table conventions;     /* the hash of a path to 1 + its role, overrides aside */
  struct table test_files;      /* hashes of the paths that the wrapper has been told of */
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

static bool is_test_body(const char *linkage_name) {
  static const char *const marks[] = {"_Test8TestBodyEv", "DOCTEST_ANON_", "CATCH2_INTERNAL_TEST",
                                      "C_A_T_C_H_T_E_S_T"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (strstr(linkage_name, marks[i])) return true;
  return false;
}

static enum role role_by_convention(struct roles *roles, const char *path) {
  uint64_t key = hash_text(path, 0), *known = table_at(&roles->conventions, key);
  if (!*known)
    *known = 1 + layout_role(&roles->layout, path, table_get(&roles->implementations, key));
  return *known - 1;
}

static void note_test_file(struct roles *roles, const char *path) {
  const char *list = getenv(TEST_FILES_VARIABLE);
  if (!list || !table_add(&roles->test_files, hash_text(path, 0))) return;
  FILE *stream = fopen(list, "ae");
  if (!stream || fprintf(stream, "%s\n", path) < 0 || fclose(stream) != 0)
    die("cannot write %s: %s", list, strerror(errno));
}

static enum role role_of(struct roles *roles, const char *path, const char *name,
                         const char *linkage_name) {
  enum role role;
  if (!overrides_match(roles->overrides, path, name, linkage_name, &role)) {
    role = role_by_convention(roles, path);
    if (role == ROLE_LIBRARY && is_test_body(linkage_name)) role = ROLE_TEST;
  }
  if (role == ROLE_TEST || role == ROLE_FRAMEWORK) note_test_file(roles, path);
  return role;
}

/* What #line gives to a grammar, a table of cases or a missing file has the role of the source that
 * it stands in, unless the name of a file that exists says more. */
static void inherit_roles(struct roles *roles, const char *source) {
  line_directives_t directives = line_directives_read(source);
  enum role role = role_of(roles, source, "", "");
  struct table seen = {0};
  VEC_EACH (directive, &directives) {
    if (!directive->name || !table_add(&seen, hash_text(directive->name, 0))) continue;
    const char *path = own(roles, line_directive_path(directive->name, source, roles->layout.root));
    if (line_directive_is_source(path)) continue;
    table_add(&roles->implementations, hash_text(path, 0));
    if (role != ROLE_LIBRARY || !file_exists(path))
      *table_at(&roles->conventions, hash_text(path, 0)) = 1 + role;
  }
  table_free(&seen);
  line_directives_free(&directives);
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
  roles->layout = layout_find(own(roles, path_absolute(NULL, text_or(root, "."))),
                              own(roles, path_absolute(NULL, ".")));
  roles->overrides = overrides_read(roles->layout.root);

  size_t length;
  const char *name = LLVMGetSourceFileName(module, &length);
  const char *source = own(roles, path_absolute(NULL, own(roles, xmemdup(name, length))));
  table_add(&roles->implementations, hash_text(source, 0));
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage && LLVMGetSubprogram(f))
      table_add(&roles->implementations, hash_text(path_of_scope(roles, LLVMGetSubprogram(f)), 0));
  inherit_roles(roles, source);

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
  table_free(&roles->conventions);
  table_free(&roles->test_files);
  layout_free(&roles->layout);
  free(roles);
}
