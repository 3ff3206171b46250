#include "engine/debuginfo/dwarf_types.h"

#include "engine/debuginfo/abi_x86_64.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <dwarf.h>

#define EACH_CHILD(child, parent)                                                                  \
  for (Dwarf_Die child##_entry,                                                                    \
       *(child) = dwarf_child(parent, &child##_entry) ? NULL : &child##_entry;                     \
       (child); (child) = dwarf_siblingof(child, child) ? NULL : (child))

static const struct type void_type = {.kind = TYPE_VOID, .name = "void"};

/* Clang emits no DWARF for these classes, since libstdc++ has it, so their layout is stated here.
 */
static const struct {
  const char *prefix;
  struct type type;
} containers[] = {
    {"std::__cxx11::basic_string<char,", {TYPE_STRING, "std::string", 32, .in_memory = true}},
    {"std::basic_string_view<char,", {TYPE_VIEW, "std::string_view", 16, .in_memory = false}},
    {"std::vector<char,", {TYPE_VECTOR, "std::vector<char>", 24, .in_memory = true}},
    {"std::vector<unsigned char,",
     {TYPE_VECTOR, "std::vector<unsigned char>", 24, .in_memory = true}},
};

static void *keep(struct dwarf_types *types, void *block) {
  VEC_PUSH(&types->blocks, block);
  return block;
}

const char *die_text(Dwarf_Die *entry, unsigned attribute) {
  Dwarf_Attribute value;
  return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &value));
}

static uint64_t number_of(Dwarf_Die *entry, unsigned attribute, uint64_t otherwise) {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &value), &number) ? otherwise
                                                                                  : number;
}

static Dwarf_Die *follow(Dwarf_Die *entry, unsigned attribute, Dwarf_Die *result) {
  Dwarf_Attribute value;
  return dwarf_formref_die(dwarf_attr_integrate(entry, attribute, &value), result);
}

bool die_is_cxx(Dwarf_Die *entry) {
  Dwarf_Die unit;
  int language = dwarf_srclang(dwarf_diecu(entry, &unit, NULL, NULL));
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
         language == DW_LANG_C_plus_plus_14;
}

bool tag_is_record(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static Dwarf_Die *scope_of(const struct dwarf_types *types, const Dwarf_Die *entry) {
  uint64_t number = table_get(&types->scopes, (uintptr_t)entry->addr);
  return number ? &types->entries.items[number - 1] : NULL;
}

/* With its namespaces and classes; null if it has no name. */
static const char *full_name(struct dwarf_types *types, Dwarf_Die *entry) {
  const char *name = dwarf_diename(entry);
  if (!name || !die_is_cxx(entry)) return name;
  for (Dwarf_Die *scope = scope_of(types, entry); scope; scope = scope_of(types, scope))
    if (dwarf_diename(scope)) name = keep(types, xformat("%s::%s", dwarf_diename(scope), name));
  return name;
}

static void add_children(struct dwarf_types *types, Dwarf_Die *parent, uint64_t scope,
                         void (*visit)(Dwarf_Die *function, void *context), void *context) {
  EACH_CHILD (child, parent) {
    int tag = dwarf_tag(child);
    if (scope) *table_at(&types->scopes, (uintptr_t)child->addr) = scope;
    if (tag == DW_TAG_subprogram && dwarf_hasattr(child, DW_AT_low_pc)) visit(child, context);
    if (tag != DW_TAG_namespace && !tag_is_record(tag)) continue;
    VEC_PUSH(&types->entries, *child);
    const char *name = tag_is_record(tag) ? full_name(types, child) : NULL;
    if (name && !dwarf_hasattr(child, DW_AT_declaration))
      *table_at(&types->records, hash_text(name, 0)) = types->entries.count;
    add_children(types, child, types->entries.count, visit, context);
  }
}

void dwarf_types_add(struct dwarf_types *types, Dwarf_Die *unit,
                     void (*visit)(Dwarf_Die *function, void *context), void *context) {
  add_children(types, unit, 0, visit, context);
}

static const struct type *type_of(struct dwarf_types *types, Dwarf_Die *user);

static members_t *new_members(struct dwarf_types *types) {
  members_t *members = keep(types, xcalloc(1, sizeof *members));
  VEC_PUSH(&types->lists, members);
  return members;
}

static const char *tagged_name(struct dwarf_types *types, Dwarf_Die *entry, const char *keyword) {
  const char *name = full_name(types, entry);
  return !name || die_is_cxx(entry) ? name : keep(types, xformat("%s %s", keyword, name));
}

static void convert_base(Dwarf_Die *entry, struct type *type) {
  uint64_t encoding = number_of(entry, DW_AT_encoding, 0);
  type->name = dwarf_diename(entry);
  type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  if (type->size > sizeof(uint64_t) || encoding == DW_ATE_complex_float) return;
  type->kind = encoding == DW_ATE_boolean ? TYPE_BOOL
               : encoding == DW_ATE_float ? TYPE_FLOATING
                                          : TYPE_INTEGER;
}

static void convert_enum(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  members_t *members = new_members(types);
  type->kind = TYPE_ENUM;
  type->name = tagged_name(types, entry, "enum");
  type->is_signed = type_of(types, entry)->is_signed;
  type->members = members;
  Dwarf_Die *scope = dwarf_hasattr(entry, DW_AT_enum_class) ? entry : scope_of(types, entry);
  const char *prefix = scope && die_is_cxx(entry) ? full_name(types, scope) : NULL;
  EACH_CHILD (child, entry) {
    const char *name = dwarf_diename(child);
    if (prefix) name = keep(types, xformat("%s::%s", prefix, name));
    VEC_PUSH(members, (struct member){name, .offset = number_of(child, DW_AT_const_value, 0)});
  }
}

static void convert_pointer(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  int tag = dwarf_tag(entry);
  type->kind = tag == DW_TAG_pointer_type     ? TYPE_POINTER
               : tag == DW_TAG_reference_type ? TYPE_REFERENCE
                                              : TYPE_TEMPORARY;
  type->size = sizeof(void *);
  const struct type *target = type->target = type_of(types, entry);
  if (!target->name) return;
  bool starred = target->name[strlen(target->name) - 1] == '*';
  type->name =
      keep(types, starred ? xformat("%s%s*", target->name, target->is_const ? "const " : "")
                          : xformat("%s%s *", target->is_const ? "const " : "", target->name));
}

static struct member convert_member(struct dwarf_types *types, Dwarf_Die *entry) {
  struct member member = {dwarf_diename(entry), type_of(types, entry),
                          number_of(entry, DW_AT_data_member_location, 0),
                          .bits = number_of(entry, DW_AT_bit_size, 0)};
  if (!member.bits) return member;
  /* The older attribute counts from the most significant bit of the storage unit. */
  uint64_t end = 8 * (member.offset + number_of(entry, DW_AT_byte_size, member.type->size));
  uint64_t bit = number_of(entry, DW_AT_data_bit_offset,
                           end - number_of(entry, DW_AT_bit_offset, 0) - member.bits);
  member.offset = bit / 8;
  member.shift = bit % 8;
  return member;
}

static void convert_members(struct dwarf_types *types, Dwarf_Die *entry, members_t *members,
                            members_t *parts) {
  int tag = dwarf_tag(entry);
  uint64_t usual = tag == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;
  EACH_CHILD (child, entry) {
    if ((dwarf_tag(child) != DW_TAG_member && dwarf_tag(child) != DW_TAG_inheritance) ||
        dwarf_hasattr(child, DW_AT_declaration))
      continue;
    struct member member = convert_member(types, child);
    member.is_hidden = dwarf_hasattr(child, DW_AT_artificial) ||
                       number_of(child, DW_AT_accessibility, usual) != DW_ACCESS_public;
    VEC_PUSH(parts, member);
    if (member.is_hidden) continue;
    if (tag != DW_TAG_union_type || !members->count)
      VEC_PUSH(members, member);
    else if (member.type->size > members->items[0].type->size)
      members->items[0] = member;
  }
}

static void convert_standard(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  const char *name = dwarf_diename(entry);
  type->standard_name = keep(types, xmemdup(name, strcspn(name, "<")));
  EACH_CHILD (child, entry)
    if (dwarf_tag(child) == DW_TAG_template_type_parameter && !type->element)
      type->element = type_of(types, child);
}

static void convert_record(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  const char *name = full_name(types, entry);
  for (size_t i = 0; name && i < COUNT_OF(containers); i++) {
    if (!text_after(name, containers[i].prefix)) continue;
    *type = containers[i].type;
    return;
  }
  uint64_t number = name ? table_get(&types->records, hash_text(name, 0)) : 0;
  if (number && dwarf_hasattr(entry, DW_AT_declaration)) entry = &types->entries.items[number - 1];
  type->name =
      tagged_name(types, entry, dwarf_tag(entry) == DW_TAG_union_type ? "union" : "struct");
  type->size = number_of(entry, DW_AT_byte_size, 0);
  type->in_memory = !type->size || abi_passes_by_address(type->size) ||
                    number_of(entry, DW_AT_calling_convention, 0) == DW_CC_pass_by_reference;
  if (name && text_after(name, "std::")) convert_standard(types, entry, type);
  if (!type->size || type->standard_name || (name && text_after(name, "_IO_"))) return;
  members_t *members = new_members(types), *parts = new_members(types);
  type->parts = parts;
  type->is_union = dwarf_tag(entry) == DW_TAG_union_type;
  type->kind = TYPE_RECORD;
  type->header = path_name(text_or(dwarf_decl_file(entry), ""));
  type->members = members;
  /* A record may lead back to a typedef of itself, which is then a copy of what is known so far. */
  *table_at(&types->converted, (uintptr_t)entry->addr) = (uintptr_t)type;
  convert_members(types, entry, members, parts);
}

static void convert_array(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  Dwarf_Die range;
  Dwarf_Word size = 0;
  type->target = type_of(types, entry);
  bool one_dimension = dwarf_child(entry, &range) == 0 && dwarf_siblingof(&range, &range) != 0;
  if (dwarf_aggregate_size(entry, &size) == 0) type->size = size;
  if (one_dimension && type->target->size) type->kind = TYPE_ARRAY;
}

/* A typedef or a qualified type. */
static void convert_alias(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  *type = *type_of(types, entry);
  type->is_const |= dwarf_tag(entry) == DW_TAG_const_type;
  if (dwarf_tag(entry) == DW_TAG_typedef && !type_is_container(type))
    type->name = full_name(types, entry);
}

static void convert(struct dwarf_types *types, Dwarf_Die *entry, struct type *type) {
  type->size = number_of(entry, DW_AT_byte_size, 0);
  switch (dwarf_tag(entry)) {
  case DW_TAG_base_type:
    convert_base(entry, type);
    break;
  case DW_TAG_enumeration_type:
    convert_enum(types, entry, type);
    break;
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    convert_pointer(types, entry, type);
    break;
  case DW_TAG_array_type:
    convert_array(types, entry, type);
    break;
  case DW_TAG_subroutine_type:
    type->kind = TYPE_FUNCTION;
    break;
  case DW_TAG_typedef:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
    convert_alias(types, entry, type);
    break;
  default:
    if (tag_is_record(dwarf_tag(entry))) convert_record(types, entry, type);
  }
}

/* The type of a variable, member or result, or the one that another type is made from. Every cycle
 * passes through a record, so only those need be known before they are complete. */
static const struct type *type_of(struct dwarf_types *types, Dwarf_Die *user) {
  Dwarf_Die entry;
  if (!follow(user, DW_AT_type, &entry)) return &void_type;
  uint64_t known = table_get(&types->converted, (uintptr_t)entry.addr);
  if (known) return (const struct type *)known;
  struct type *type = keep(types, xcalloc(1, sizeof *type));
  if (tag_is_record(dwarf_tag(&entry)))
    *table_at(&types->converted, (uintptr_t)entry.addr) = (uintptr_t)type;
  convert(types, &entry, type);
  *table_at(&types->converted, (uintptr_t)entry.addr) = (uintptr_t)type;
  return type;
}

static bool names_class(const char *name, const char *class) {
  size_t size = strcspn(class, "<");
  return strcspn(name, "<") == size && strncmp(name, class, size) == 0;
}

const struct function *dwarf_types_function(struct dwarf_types *types, Dwarf_Die *entry) {
  uint64_t known = table_get(&types->converted, (uintptr_t)entry->addr);
  if (known) return (const struct function *)known;
  Dwarf_Die declaration = *entry;
  follow(entry, DW_AT_specification, &declaration);
  struct function *function = keep(types, xcalloc(1, sizeof *function));
  VEC_PUSH(&types->lists, &function->parameters);
  function->name = text_or(full_name(types, &declaration), "");
  function->result = type_of(types, entry);
  EACH_CHILD (child, entry) {
    function->is_variadic |= dwarf_tag(child) == DW_TAG_unspecified_parameters;
    if (dwarf_tag(child) == DW_TAG_formal_parameter)
      VEC_PUSH(&function->parameters,
               (struct member){dwarf_diename(child), .type = type_of(types, child)});
  }
  Dwarf_Die *class = scope_of(types, &declaration);
  if (class && dwarf_hasattr(entry, DW_AT_object_pointer)) {
    function->name = text_or(dwarf_diename(&declaration), "");
    function->kind = names_class(function->name, text_or(dwarf_diename(class), ""))
                         ? FUNCTION_CONSTRUCTOR
                         : FUNCTION_METHOD;
  }
  *table_at(&types->converted, (uintptr_t)entry->addr) = (uintptr_t)function;
  return function;
}

void dwarf_types_free(struct dwarf_types *types) {
  VEC_EACH (list, &types->lists)
    VEC_FREE(*list);
  VEC_EACH (block, &types->blocks)
    free(*block);
  VEC_FREE(&types->lists);
  VEC_FREE(&types->blocks);
  VEC_FREE(&types->entries);
  table_free(&types->scopes);
  table_free(&types->records);
  table_free(&types->converted);
}
