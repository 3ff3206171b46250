#include "engine/export/catalogue.h"

#include "report/formats/text.h"
#include "support/files.h"
#include "support/hash.h"

#include <dwarf.h>

#define EACH_CHILD(child, parent)                                                                  \
  for (Dwarf_Die child##_entry,                                                                    \
       *(child) = dwarf_child(parent, &child##_entry) ? NULL : &child##_entry;                     \
       (child); (child) = dwarf_siblingof(child, child) ? NULL : (child))

static const struct type void_type = {.kind = TYPE_VOID, .name = "void"};

/* Clang leaves their definitions to libstdc++, so their layout is stated here. */
static const struct {
  const char *prefix;
  struct type type;
} holders[] = {
    {"std::__cxx11::basic_string<char,", {TYPE_STRING, "std::string", 32, .in_memory = true}},
    {"std::basic_string_view<char,", {TYPE_VIEW, "std::string_view", 16, .in_memory = false}},
    {"std::vector<char,", {TYPE_VECTOR, "std::vector<char>", 24, .in_memory = true}},
    {"std::vector<unsigned char,",
     {TYPE_VECTOR, "std::vector<unsigned char>", 24, .in_memory = true}},
};

enum { MAX_BYTES_IN_REGISTERS = 16 };

static void *keep(struct catalogue *catalogue, void *block) {
  VEC_PUSH(&catalogue->blocks, block);
  return block;
}

const char *catalogue_text(Dwarf_Die *entry, unsigned attribute) {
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

bool catalogue_is_cxx(Dwarf_Die *entry) {
  Dwarf_Die unit;
  int language = dwarf_srclang(dwarf_diecu(entry, &unit, NULL, NULL));
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
         language == DW_LANG_C_plus_plus_14;
}

static bool is_record(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static Dwarf_Die *scope_of(const struct catalogue *catalogue, const Dwarf_Die *entry) {
  uint64_t number = table_get(&catalogue->scopes, (uintptr_t)entry->addr);
  return number ? &catalogue->entries.items[number - 1] : NULL;
}

/* With its namespaces and classes; null if it has no name. */
static const char *full_name(struct catalogue *catalogue, Dwarf_Die *entry) {
  const char *name = dwarf_diename(entry);
  if (!name || !catalogue_is_cxx(entry)) return name;
  for (Dwarf_Die *scope = scope_of(catalogue, entry); scope; scope = scope_of(catalogue, scope))
    if (dwarf_diename(scope)) name = keep(catalogue, xformat("%s::%s", dwarf_diename(scope), name));
  return name;
}

static void add_children(struct catalogue *catalogue, Dwarf_Die *parent, uint64_t scope,
                         void (*visit)(Dwarf_Die *function, void *context), void *context) {
  EACH_CHILD (child, parent) {
    int tag = dwarf_tag(child);
    if (scope) *table_at(&catalogue->scopes, (uintptr_t)child->addr) = scope;
    if (tag == DW_TAG_subprogram && dwarf_hasattr(child, DW_AT_low_pc)) visit(child, context);
    if (tag != DW_TAG_namespace && !is_record(tag)) continue;
    VEC_PUSH(&catalogue->entries, *child);
    const char *name = is_record(tag) ? full_name(catalogue, child) : NULL;
    if (name && !dwarf_hasattr(child, DW_AT_declaration))
      *table_at(&catalogue->records, hash_text(name, 0)) = catalogue->entries.count;
    add_children(catalogue, child, catalogue->entries.count, visit, context);
  }
}

void catalogue_add(struct catalogue *catalogue, Dwarf_Die *unit,
                   void (*visit)(Dwarf_Die *function, void *context), void *context) {
  add_children(catalogue, unit, 0, visit, context);
}

static const struct type *type_of(struct catalogue *catalogue, Dwarf_Die *user);

static members_t *new_members(struct catalogue *catalogue) {
  members_t *members = keep(catalogue, xcalloc(1, sizeof *members));
  VEC_PUSH(&catalogue->lists, members);
  return members;
}

static const char *tagged_name(struct catalogue *catalogue, Dwarf_Die *entry, const char *keyword) {
  const char *name = full_name(catalogue, entry);
  return !name || catalogue_is_cxx(entry) ? name : keep(catalogue, xformat("%s %s", keyword, name));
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

static void convert_enum(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  members_t *members = new_members(catalogue);
  type->kind = TYPE_ENUM;
  type->name = tagged_name(catalogue, entry, "enum");
  type->is_signed = type_of(catalogue, entry)->is_signed;
  type->members = members;
  EACH_CHILD (child, entry) {
    const char *name = dwarf_diename(child);
    if (type->name && catalogue_is_cxx(entry))
      name = keep(catalogue, xformat("%s::%s", type->name, name));
    VEC_PUSH(members, (struct member){name, .offset = number_of(child, DW_AT_const_value, 0)});
  }
}

static void convert_pointer(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  int tag = dwarf_tag(entry);
  type->kind = tag == DW_TAG_pointer_type     ? TYPE_POINTER
               : tag == DW_TAG_reference_type ? TYPE_REFERENCE
                                              : TYPE_TEMPORARY;
  type->size = sizeof(void *);
  const struct type *target = type->target = type_of(catalogue, entry);
  if (!target->name) return;
  bool starred = target->name[strlen(target->name) - 1] == '*';
  type->name =
      keep(catalogue, starred ? xformat("%s%s*", target->name, target->is_const ? "const " : "")
                              : xformat("%s%s *", target->is_const ? "const " : "", target->name));
}

static struct member convert_member(struct catalogue *catalogue, Dwarf_Die *entry) {
  struct member member = {dwarf_diename(entry), type_of(catalogue, entry),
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

static void convert_members(struct catalogue *catalogue, Dwarf_Die *entry, members_t *members) {
  int tag = dwarf_tag(entry);
  uint64_t usual = tag == DW_TAG_class_type ? DW_ACCESS_private : DW_ACCESS_public;
  EACH_CHILD (child, entry) {
    if ((dwarf_tag(child) != DW_TAG_member && dwarf_tag(child) != DW_TAG_inheritance) ||
        dwarf_hasattr(child, DW_AT_declaration) || dwarf_hasattr(child, DW_AT_artificial) ||
        number_of(child, DW_AT_accessibility, usual) != DW_ACCESS_public)
      continue;
    struct member member = convert_member(catalogue, child);
    if (tag != DW_TAG_union_type || !members->count)
      VEC_PUSH(members, member);
    else if (member.type->size > members->items[0].type->size)
      members->items[0] = member;
  }
}

static void convert_record(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  const char *name = full_name(catalogue, entry);
  for (size_t i = 0; name && i < COUNT_OF(holders); i++) {
    if (!text_after(name, holders[i].prefix)) continue;
    *type = holders[i].type;
    return;
  }
  uint64_t number = name ? table_get(&catalogue->records, hash_text(name, 0)) : 0;
  if (number && dwarf_hasattr(entry, DW_AT_declaration))
    entry = &catalogue->entries.items[number - 1];
  type->name =
      tagged_name(catalogue, entry, dwarf_tag(entry) == DW_TAG_union_type ? "union" : "struct");
  type->size = number_of(entry, DW_AT_byte_size, 0);
  type->in_memory = !type->size || type->size > MAX_BYTES_IN_REGISTERS ||
                    number_of(entry, DW_AT_calling_convention, 0) == DW_CC_pass_by_reference;
  if (!type->size || (name && (text_after(name, "std::") || text_after(name, "_IO_")))) return;
  members_t *members = new_members(catalogue);
  type->kind = TYPE_RECORD;
  type->header = path_name(text_or(dwarf_decl_file(entry), ""));
  type->members = members;
  /* A record may lead back to a typedef of itself, which is then a copy of what is known so far. */
  *table_at(&catalogue->converted, (uintptr_t)entry->addr) = (uintptr_t)type;
  convert_members(catalogue, entry, members);
}

static void convert_array(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  Dwarf_Die range;
  Dwarf_Word size = 0;
  type->target = type_of(catalogue, entry);
  bool one_dimension = dwarf_child(entry, &range) == 0 && dwarf_siblingof(&range, &range) != 0;
  if (dwarf_aggregate_size(entry, &size) == 0) type->size = size;
  if (one_dimension && type->target->size) type->kind = TYPE_ARRAY;
}

/* A typedef or a qualified type. */
static void convert_alias(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  *type = *type_of(catalogue, entry);
  type->is_const |= dwarf_tag(entry) == DW_TAG_const_type;
  if (dwarf_tag(entry) == DW_TAG_typedef && !type_holds_bytes(type))
    type->name = full_name(catalogue, entry);
}

static void convert(struct catalogue *catalogue, Dwarf_Die *entry, struct type *type) {
  type->size = number_of(entry, DW_AT_byte_size, 0);
  switch (dwarf_tag(entry)) {
  case DW_TAG_base_type:
    convert_base(entry, type);
    break;
  case DW_TAG_enumeration_type:
    convert_enum(catalogue, entry, type);
    break;
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    convert_pointer(catalogue, entry, type);
    break;
  case DW_TAG_array_type:
    convert_array(catalogue, entry, type);
    break;
  case DW_TAG_subroutine_type:
    type->kind = TYPE_FUNCTION;
    break;
  case DW_TAG_typedef:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
    convert_alias(catalogue, entry, type);
    break;
  default:
    if (is_record(dwarf_tag(entry))) convert_record(catalogue, entry, type);
  }
}

/* The type of a variable, member or result, or the one that another type is made from. Every cycle
 * passes through a record, so only those need be known before they are complete. */
static const struct type *type_of(struct catalogue *catalogue, Dwarf_Die *user) {
  Dwarf_Die entry;
  if (!follow(user, DW_AT_type, &entry)) return &void_type;
  uint64_t known = table_get(&catalogue->converted, (uintptr_t)entry.addr);
  if (known) return (const struct type *)known;
  struct type *type = keep(catalogue, xcalloc(1, sizeof *type));
  if (is_record(dwarf_tag(&entry)))
    *table_at(&catalogue->converted, (uintptr_t)entry.addr) = (uintptr_t)type;
  convert(catalogue, &entry, type);
  *table_at(&catalogue->converted, (uintptr_t)entry.addr) = (uintptr_t)type;
  return type;
}

static bool names_class(const char *name, const char *class) {
  size_t size = strcspn(class, "<");
  return strcspn(name, "<") == size && strncmp(name, class, size) == 0;
}

const struct function *catalogue_function(struct catalogue *catalogue, Dwarf_Die *entry) {
  uint64_t known = table_get(&catalogue->converted, (uintptr_t)entry->addr);
  if (known) return (const struct function *)known;
  Dwarf_Die declaration = *entry;
  follow(entry, DW_AT_specification, &declaration);
  struct function *function = keep(catalogue, xcalloc(1, sizeof *function));
  VEC_PUSH(&catalogue->lists, &function->parameters);
  function->name = text_or(full_name(catalogue, &declaration), "");
  function->result = type_of(catalogue, entry);
  EACH_CHILD (child, entry) {
    function->is_variadic |= dwarf_tag(child) == DW_TAG_unspecified_parameters;
    if (dwarf_tag(child) == DW_TAG_formal_parameter)
      VEC_PUSH(&function->parameters,
               (struct member){dwarf_diename(child), .type = type_of(catalogue, child)});
  }
  Dwarf_Die *class = scope_of(catalogue, &declaration);
  if (class && dwarf_hasattr(entry, DW_AT_object_pointer)) {
    function->name = text_or(dwarf_diename(&declaration), "");
    function->kind = names_class(function->name, text_or(dwarf_diename(class), ""))
                         ? FUNCTION_CONSTRUCTOR
                         : FUNCTION_METHOD;
  }
  *table_at(&catalogue->converted, (uintptr_t)entry->addr) = (uintptr_t)function;
  return function;
}

void catalogue_free(struct catalogue *catalogue) {
  VEC_EACH (list, &catalogue->lists)
    VEC_FREE(*list);
  VEC_EACH (block, &catalogue->blocks)
    free(*block);
  VEC_FREE(&catalogue->lists);
  VEC_FREE(&catalogue->blocks);
  VEC_FREE(&catalogue->entries);
  table_free(&catalogue->scopes);
  table_free(&catalogue->records);
  table_free(&catalogue->converted);
}
