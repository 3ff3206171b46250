/* Classifies callees: by role if the unit defines them, otherwise by name. */
#include "pass/boundary/callees.h"

#include "pass/boundary/values.h"
#include "protocol/boundary.h"
#include "roles/names.h"
#include "support/hash.h"

#include <string.h>

/* The first match counts. C names are given without the marks of _FORTIFY_SOURCE. */
static const struct {
  enum callee_kind kind;
  const char *names;
} known_callees[] = {
    {CALLS_GENERATOR,
     "_ZN7testing6Values* _ZN7testing8ValuesIn* _ZN5Catch10Generators* "
     "_ZN7testing6Return* _ZN7testing13SetArgPointee* _ZN7testing16SetArrayArgument* "
     "_will_return"},
    {CALLS_FRAMEWORK, "Unity[A-Z]* _assert_* _cmocka_* _expect_*_count _check_expected _mock _ck_* "
                      "_mark_point tcase_fn_start _tcase_add_test tcase_create suite_create "
                      "_ZN7testing* _ZNK7testing* _ZN5Catch* _ZNK5Catch* _ZN7doctest* "
                      "_ZNK7doctest* _ZN5boost9unit_test* _ZN5boost10test_tools* munit_* "
                      "CuAssert* CuFail* CU_* greatest_*"},
    {CALLS_STRLEN, "strlen wcslen"},
    {CALLS_SEARCH, "strchr strrchr strstr strcasestr strpbrk memchr memmem wcschr wcsstr"},
    {CALLS_STRDUP, "strdup wcsdup"},
    {CALLS_STRCPY, "strcpy stpcpy strcat wcscpy wcscat sprintf snprintf asprintf swprintf "
                   "vsprintf vsnprintf vasprintf vswprintf"},
    {CALLS_MEMCPY, "llvm.mem* memcpy memmove memset strncpy strncat strlcpy strlcat strndup "
                   "wmemcpy wcsncpy"},
    {CALLS_WITH_PATH, "fopen fopen64 freopen open open64 creat remove unlink rename mkdir rmdir "
                      "opendir stat lstat access chdir mkstemp mkdtemp dlopen "
                      "_ZNSt14basic_[io]fstream*C[12]* _ZNSt13basic_fstream*C[12]*"},
    {CALLS_WITH_COMMAND, "system popen exec[lv] exec[lv][ep] execvpe"},
    {CALLS_WITH_VARIABLE, "getenv setenv putenv unsetenv setlocale"},
    {CALLS_READER, "strcmp strncmp strcasecmp strncasecmp memcmp bcmp wcscmp wcsncmp wmemcmp "
                   "vprintf vfprintf vdprintf vwprintf vfwprintf "
                   "printf fprintf dprintf wprintf fwprintf puts fputs fwrite perror fflush fclose "
                   "malloc calloc realloc free abort exit assert_fail *setjmp *longjmp cxa_* "
                   "errno_location ctype_*_loc clang_call_terminate dynamic_cast llvm.* "
                   "_Z[nd][wal]* _ZSteq* _ZStne* _ZNSt3__1eq* _ZNSt3__1ne* _ZNKSt*7compare* "
                   "_ZNKSt*[45]*find* _ZNSt*_errorC[12]*"},
    {CALLS_CXX_STANDARD,
     "_ZZNSt* _ZZNKSt* _ZS[tasiod]* _ZNS[tasiod]* _ZNKS[tasiod]* _ZN9__gnu_cxx* _ZNK9__gnu_cxx*"},
};

static enum callee_kind kind_by_name(const char *name) {
  char *plain = xstrdup(name + (strncmp(name, "__", 2) == 0 ? 2 : 0));
  char *suffix = strstr(plain, name[0] == '_' ? "_chk" : ".inline");
  if (suffix) *suffix = '\0';
  enum callee_kind kind = CALLS_UNKNOWN;
  for (size_t i = 0; i < COUNT_OF(known_callees) && kind == CALLS_UNKNOWN; i++)
    if (name_in(plain, known_callees[i].names)) kind = known_callees[i].kind;
  free(plain);
  return kind;
}

static enum callee_kind classify(struct unit *unit, LLVMValueRef function) {
  enum callee_kind by_name = kind_by_name(ir_name(function));
  if (!ir_is_defined(function) || by_name == CALLS_GENERATOR) return by_name;
  switch (place_of_function(unit->roles, function).role) {
  case ROLE_LIBRARY:
    return CALLS_LIBRARY;
  case ROLE_TEST:
    return CALLS_TEST;
  case ROLE_FRAMEWORK:
    return CALLS_FRAMEWORK;
  default:
    return by_name;
  }
}

LLVMValueRef callee_through_alias(LLVMValueRef value) {
  return LLVMIsAFunction(LLVMIsAGlobalAlias(value) ? LLVMAliasGetAliasee(value) : value);
}

LLVMValueRef callee_function(LLVMValueRef call) {
  return callee_through_alias(LLVMGetCalledValue(call));
}

bool callee_is_destructor(LLVMValueRef call) { return name_in(callee_name(call), "_ZN*D[012]Ev"); }

const char *callee_name(LLVMValueRef call) {
  LLVMValueRef called = LLVMGetCalledValue(call);
  return LLVMIsAGlobalValue(called) ? ir_name(called) : "";
}

enum callee_kind callee_kind(struct unit *unit, LLVMValueRef call) {
  if (LLVMIsAInlineAsm(LLVMGetCalledValue(call))) return CALLS_READER;
  LLVMValueRef function = callee_function(call);
  if (!function) return CALLS_UNKNOWN;
  uint64_t *kind = table_at(&unit->callees, ir_key(function));
  if (!*kind) *kind = 1 + classify(unit, function);
  return *kind - 1;
}

uint64_t callee_identity(struct unit *unit, LLVMValueRef call) {
  enum callee_kind kind = callee_kind(unit, call);
  if (kind != CALLS_UNKNOWN) return kind == CALLS_LIBRARY ? CALLEE_IS_LIBRARY : CALLEE_IS_OTHER;
  return *callee_name(call) ? hash_text(callee_name(call), 0) : CALLEE_IS_INDIRECT;
}

int callee_fixed_count(LLVMValueRef call) {
  /* A call without a prototype has a variadic type too; the function's own has no parameters. */
  LLVMValueRef function = callee_function(call);
  LLVMTypeRef type = function ? LLVMGlobalGetValueType(function) : LLVMGetCalledFunctionType(call);
  unsigned fixed = LLVMCountParamTypes(type), given = LLVMGetNumArgOperands(call);
  return LLVMIsFunctionVarArg(type) && fixed ? (int)(fixed < given ? fixed : given) : -1;
}

bool callee_is_like_vprintf(LLVMValueRef call) {
  unsigned count = LLVMGetNumArgOperands(call);
  return count >= 2 && value_is_pointer(LLVMGetOperand(call, count - 1)) &&
         callee_fixed_count(call) < 0 &&
         name_in(callee_name(call),
                 "v*printf* *_v*printf* v*scanf *_v*scanf *vsyslog* vwarn vwarnx verr verrx");
}

int callee_format_index(LLVMValueRef call) {
  for (int index = callee_fixed_count(call) - 1; index >= 0; index--)
    if (value_is_pointer(LLVMGetOperand(call, index))) return index;
  return -1;
}

bool callee_has_attribute(LLVMValueRef call, LLVMAttributeIndex index, const char *name) {
  LLVMValueRef function = callee_function(call);
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return LLVMGetCallSiteEnumAttribute(call, index, kind) ||
         (function && ir_attribute(function, index, name));
}
