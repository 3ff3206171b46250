#include "engine/debuginfo/signature.h"

#include "engine/debuginfo/abi_x86_64.h"
#include "engine/debuginfo/dwarf_types.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef VEC(Dwarf_Die) entries_t;

/* Adds the functions whose code holds the offset, outermost first. */
static void find_functions(Dwarf_Die *parent, uint64_t offset, entries_t *functions) {
  Dwarf_Die child;
  for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if (tag != DW_TAG_namespace && dwarf_haspc(&child, offset) <= 0) continue;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) VEC_PUSH(functions, child);
    find_functions(&child, offset, functions);
  }
}

/* Moves from an entry to its type, less typedefs and qualifiers. Returns the tag, or 0 for void. */
static int go_to_type(Dwarf_Die *entry) {
  Dwarf_Attribute type;
  bool known = dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &type), entry) &&
               dwarf_peel_type(entry, entry) == 0;
  return known ? dwarf_tag(entry) : 0;
}

static bool is_address(int tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
         tag == DW_TAG_rvalue_reference_type;
}

static bool is_constructor(Dwarf_Die *function) {
  const char *name = die_text(function, DW_AT_linkage_name);
  return name && (strstr(name, "C1E") || strstr(name, "C2E"));
}

static struct signature signature_of(Dwarf_Die function) {
  Dwarf_Die entry = function;
  int result = go_to_type(&entry), size = result ? dwarf_bytesize(&entry) : 0;
  struct signature signature = {
      .result_words =
          tag_is_record(result) && size > 0 && abi_word_count(size) == 2 ? 2 : result != 0,
      .gives_pointer = is_address(result) || tag_is_record(result) || is_constructor(&function)};
  uint32_t word = !tag_is_record(result); /* the next argument's bit; 0 once that is not certain */
  for (int end = dwarf_child(&function, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
    if (dwarf_tag(&entry) != DW_TAG_formal_parameter) continue;
    Dwarf_Die type = entry;
    int tag = go_to_type(&type), target = is_address(tag) ? go_to_type(&type) : -1;
    signature.gives_pointer |= target == DW_TAG_pointer_type;
    if (target == 0 || target == DW_TAG_base_type || target == DW_TAG_pointer_type)
      signature.buffers |= word;
    word = tag_is_record(tag) ? 0 : word << 1;
  }
  return signature;
}

/* The debug information of a module, open at one function. */
struct found_function {
  int fd;
  Dwarf *dwarf;
  bool is_known;
  Dwarf_Die entry;
};

static struct found_function function_open(const char *module, uint64_t offset, size_t depth) {
  struct found_function found = {.fd = open(module, O_RDONLY | O_CLOEXEC)};
  found.dwarf = found.fd >= 0 ? dwarf_begin(found.fd, DWARF_C_READ) : NULL;
  entries_t functions = {0};
  Dwarf_Die unit;
  for (Dwarf_CU *each = NULL;
       found.dwarf && dwarf_get_units(found.dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;)
    if (!functions.count && dwarf_haspc(&unit, offset) > 0)
      find_functions(&unit, offset, &functions);
  found.is_known = depth < functions.count;
  if (found.is_known) {
    Dwarf_Attribute origin; /* an inlined copy lists only the parameters that it uses */
    found.entry = functions.items[functions.count - 1 - depth];
    dwarf_formref_die(dwarf_attr(&found.entry, DW_AT_abstract_origin, &origin), &found.entry);
  }
  VEC_FREE(&functions);
  return found;
}

static void function_close(const struct found_function *found) {
  dwarf_end(found->dwarf);
  if (found->fd >= 0) close(found->fd);
}

struct signature signature_at(const char *module, uint64_t offset, size_t depth) {
  struct found_function found = function_open(module, offset, depth);
  struct signature signature = {.result_words = 1, .gives_pointer = true};
  if (found.is_known) signature = signature_of(found.entry);
  function_close(&found);
  return signature;
}

static bool declares(Dwarf_Die *type, uint64_t word) {
  int size = dwarf_bytesize(type);
  uint64_t mask = size > 0 && size < 8 ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
  Dwarf_Die each;
  int end = dwarf_child(type, &each);
  if (end) return true; /* one with no enumerators, as std::byte, is meant to hold any value */
  for (; !end; end = dwarf_siblingof(&each, &each)) {
    Dwarf_Attribute attribute;
    Dwarf_Sword value = 0;
    if (dwarf_formsdata(dwarf_attr(&each, DW_AT_const_value, &attribute), &value) == 0 &&
        !(((uint64_t)value ^ word) & mask))
      return true;
  }
  return false;
}

bool signature_lacks_enumerator(const char *module, uint64_t offset, size_t depth,
                                const struct call *call) {
  struct found_function found = function_open(module, offset, depth);
  Dwarf_Die entry = found.entry;
  bool lacks = false;
  int result = found.is_known ? go_to_type(&entry) : 0;
  size_t parameters = 0; /* counted first, since a result in memory adds a word before them */
  for (int end = !found.is_known || dwarf_child(&found.entry, &entry); !end;
       end = dwarf_siblingof(&entry, &entry))
    parameters += dwarf_tag(&entry) == DW_TAG_formal_parameter;
  size_t word = tag_is_record(result) && call->arguments.count > parameters;
  for (int end = !found.is_known || dwarf_child(&found.entry, &entry);
       !end && word < call->arguments.count; end = dwarf_siblingof(&entry, &entry)) {
    if (dwarf_tag(&entry) != DW_TAG_formal_parameter) continue;
    Dwarf_Die type = entry;
    int tag = go_to_type(&type);
    if (tag_is_record(tag)) break;
    lacks |=
        tag == DW_TAG_enumeration_type && !declares(&type, call->arguments.items[word].words[0]);
    word++;
  }
  function_close(&found);
  return lacks;
}
