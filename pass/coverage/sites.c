/* The site table. Its constants are laid out as the structs in protocol/module.h. */
#include "pass/coverage/sites.h"

#include "pass/coverage/conditions.h"
#include "pass/ir/cfg.h"
#include "support/hash.h"

static uint32_t name_offset(struct sites *sites, const char *name) {
  uint64_t *end = table_at(&sites->name_offsets, hash_text(name, 0));
  size_t size = strlen(name) + 1;
  if (!*end) {
    bytes_append(&sites->names, name, size);
    *end = sites->names.size;
  }
  return *end - size;
}

static struct site site_at(struct sites *sites, struct source_place place, enum site_kind kind) {
  struct site site = {.line = place.line, .kind = kind, .role = place.role};
  site.file = name_offset(sites, place.file);
  site.function = name_offset(sites, place.function);
  return site;
}

static bool has_counter(const struct sites *sites, struct source_place place) {
  return sites->variant != VARIANT_SANITIZER &&
         (place.role == ROLE_LIBRARY || place.role == ROLE_SYSTEM);
}

static void add_sites(struct sites *sites, LLVMValueRef owner, struct site site, size_t count) {
  *table_at(&sites->numbers, ir_key(owner)) = sites->table.count;
  while (count--)
    VEC_PUSH(&sites->table, site);
}

static void add_directions(struct sites *sites, LLVMValueRef terminator, struct source_place place,
                           const struct directions *directions, bool has_details) {
  size_t first = sites->table.count;
  add_sites(sites, terminator, site_at(sites, place, SITE_DIRECTION), directions->targets.count);
  for (size_t i = 0; has_details && i < directions->targets.count; i++)
    sites->table.items[first + i].detail =
        conditions_of_direction(terminator, i, directions->targets.items[i]);
}

static void number_function(struct sites *sites, LLVMValueRef function, bool counted) {
  struct source_place place = place_of_function(sites->roles, function);
  if (has_counter(sites, place) == counted)
    add_sites(sites, function, site_at(sites, place, SITE_ENTRY), 1);
  if (sites->variant == VARIANT_SANITIZER) return; /* nothing there counts or names a direction */
  bool has_details = sites->variant == VARIANT_COVERAGE && conditions_are_as_written(function);
  struct cfg cfg = cfg_create(function);
  VEC_EACH (block, &cfg.blocks) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*block);
    struct directions directions = directions_create(terminator);
    if (!directions.targets.count) continue;
    place = place_of_instruction(sites->roles, terminator);
    if (has_counter(sites, place) == counted)
      add_directions(sites, terminator, place, &directions,
                     has_details && place.role == ROLE_LIBRARY);
    directions_destroy(&directions);
  }
  cfg_destroy(&cfg);
}

static LLVMValueRef after_spare(const struct ir *ir, LLVMValueRef bytes) {
  LLVMValueRef one = ir_i64(ir, 1);
  return LLVMConstGEP2(ir->i8, bytes, &one, 1);
}

static LLVMValueRef module_content(const struct sites *sites, LLVMValueRef table,
                                   LLVMValueRef names, LLVMValueRef dump_coverage,
                                   LLVMValueRef reset_coverage) {
  const struct ir *ir = sites->ir;
  uint64_t id = bytes_hash(&sites->names, sites->variant);
  id = hash_bytes(sites->table.items, sites->table.count * sizeof(struct site), id);
  LLVMValueRef fields[] = {ir_i32(ir, MODULE_ABI),
                           ir_i32(ir, sites->variant),
                           ir_i64(ir, id),
                           ir_i32(ir, SITE_UNKNOWN),
                           ir_i32(ir, sites->table.count),
                           ir_i32(ir, sites->counter_count),
                           ir_i32(ir, sites->names.size),
                           sites->counters,
                           table,
                           names,
                           dump_coverage,
                           reset_coverage,
                           after_spare(ir, sites->met),
                           after_spare(ir, sites->switches),
                           ir_i32(ir, sites->switch_count),
                           LLVMConstNull(ir->pointer)};
  return LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false);
}

struct sites sites_create(const struct ir *ir, enum variant variant, const functions_t *functions) {
  struct sites sites = {.ir = ir, .roles = roles_create(ir->module), .variant = variant};
  VEC_EACH (function, functions)
    number_function(&sites, *function, true);
  sites.counter_count = sites.table.count;
  VEC_EACH (function, functions)
    number_function(&sites, *function, false);

  LLVMValueRef null = sites.counters = sites.met = sites.switches = LLVMConstNull(ir->pointer);
  if (variant == VARIANT_COVERAGE) {
    sites.met = ir_define(ir, "", LLVMConstNull(ir->i8), false);
    sites.switches = ir_define(ir, "", LLVMConstNull(ir->i8), false);
  }
  if (sites.counter_count) {
    LLVMTypeRef type = LLVMArrayType(ir->i32, (sites.counter_count + 7) & ~7U);
    sites.counters = ir_define(ir, "__symsan_counters", LLVMConstNull(type), false);
    LLVMSetAlignment(sites.counters, 32);
  }
  sites.module =
      ir_define(ir, "__symsan_module", module_content(&sites, null, null, null, null), false);
  return sites;
}

uint32_t sites_first(const struct sites *sites, LLVMValueRef function_or_terminator) {
  return table_get(&sites->numbers, ir_key(function_or_terminator));
}

void sites_add_to_counter(const struct sites *sites, uint32_t site, LLVMValueRef amount) {
  const struct ir *ir = sites->ir;
  LLVMValueRef counter = ir_offset(ir, sites->counters, site * sizeof(uint32_t));
  ir_store(ir, LLVMBuildAdd(ir->builder, ir_load(ir, ir->i32, counter), amount, ""), counter);
}

uint32_t sites_other(struct sites *sites, LLVMValueRef instruction) {
  struct site site = site_at(sites, place_of_instruction(sites->roles, instruction), SITE_OTHER);
  uint64_t *end = table_at(&sites->others, hash_bytes(&site, sizeof site, 0));
  if (!*end) {
    VEC_PUSH(&sites->table, site);
    *end = sites->table.count;
  }
  return *end - 1;
}

void sites_add_word(struct sites *sites, struct source_place place) {
  struct site site = site_at(sites, place, SITE_WORD);
  VEC_PUSH(&sites->table, site);
}

uint32_t sites_add_boundary(struct sites *sites, LLVMValueRef comparison,
                            struct site_detail detail) {
  struct site site = site_at(sites, place_of_instruction(sites->roles, comparison), SITE_BOUNDARY);
  site.detail = detail;
  VEC_PUSH(&sites->table, site);
  return ++sites->switch_count;
}

uint32_t sites_add_mutant(struct sites *sites, LLVMValueRef instruction, enum mutant_kind kind,
                          uint16_t guard) {
  struct site_detail detail = {conditions_of_comparison(instruction).column, .way = kind};
  uint32_t index = sites_add_boundary(sites, instruction, detail);
  struct site *site = &sites->table.items[sites->table.count - 1];
  site->kind = SITE_MUTANT;
  site->guard = guard;
  return index;
}

LLVMValueRef sites_meet(const struct sites *sites, LLVMValueRef index) {
  const struct ir *ir = sites->ir;
  ir_store(ir, LLVMConstInt(ir->i8, 1, false),
           LLVMBuildGEP2(ir->builder, ir->i8, sites->met, &index, 1, ""));
  LLVMValueRef on =
      ir_load(ir, ir->i8, LLVMBuildGEP2(ir->builder, ir->i8, sites->switches, &index, 1, ""));
  return LLVMBuildTrunc(ir->builder, on, LLVMInt1TypeInContext(ir->context), "");
}

static void give_size(const struct sites *sites, LLVMValueRef *stand_in, const char *name) {
  LLVMTypeRef type = LLVMArrayType(sites->ir->i8, sites->switch_count + 1);
  LLVMValueRef bytes = ir_define(sites->ir, name, LLVMConstNull(type), false);
  LLVMReplaceAllUsesWith(*stand_in, bytes);
  LLVMDeleteGlobal(*stand_in);
  *stand_in = bytes;
}

static LLVMValueRef define_bytes(const struct ir *ir, const char *name, const void *bytes,
                                 size_t size) {
  LLVMValueRef content = LLVMConstStringInContext(ir->context, bytes, size, true);
  LLVMValueRef global = ir_define(ir, name, content, true);
  LLVMSetAlignment(global, _Alignof(struct site));
  return global;
}

/* Each program and shared library has a gcov runtime of its own, or none if nothing is counted. */
static LLVMValueRef gcov_function(const struct sites *sites, const char *name) {
  const struct ir *ir = sites->ir;
  if (sites->variant != VARIANT_COVERAGE) return LLVMConstNull(ir->pointer);
  LLVMValueRef function = ir_declare(ir, name, LLVMFunctionType(ir->none, NULL, 0, false));
  if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function)) {
    LLVMSetLinkage(function, LLVMExternalWeakLinkage);
    LLVMSetVisibility(function, LLVMHiddenVisibility);
  }
  return function;
}

static void add_registration(const struct ir *ir, LLVMValueRef module) {
  LLVMValueRef constructor =
      LLVMAddFunction(ir->module, "__symsan_construct", LLVMFunctionType(ir->none, NULL, 0, false));
  LLVMSetLinkage(constructor, LLVMInternalLinkage);
  ir_add_attribute(ir, constructor, "nounwind");
  LLVMPositionBuilderAtEnd(ir->builder,
                           LLVMAppendBasicBlockInContext(ir->context, constructor, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMTypeRef parameter = ir->pointer, type = LLVMFunctionType(ir->none, &parameter, 1, false);
  LLVMBuildCall2(ir->builder, type, ir_declare(ir, "__symsan_register", type), &module, 1, "");
  LLVMBuildRetVoid(ir->builder);
  ir_add_constructor(ir, constructor, 1);
}

void sites_finish(struct sites *sites) {
  const struct ir *ir = sites->ir;
  if (sites->variant == VARIANT_COVERAGE) {
    give_size(sites, &sites->met, "__symsan_met");
    give_size(sites, &sites->switches, "__symsan_switches");
  }
  LLVMValueRef table = define_bytes(ir, "__symsan_sites", sites->table.items,
                                    sites->table.count * sizeof(struct site));
  LLVMValueRef names = define_bytes(ir, "__symsan_names", sites->names.data, sites->names.size);
  LLVMValueRef dump = gcov_function(sites, "__gcov_dump"),
               reset = gcov_function(sites, "__gcov_reset");
  LLVMSetInitializer(sites->module, module_content(sites, table, names, dump, reset));
  add_registration(ir, sites->module);

  roles_destroy(sites->roles);
  VEC_FREE(&sites->table);
  bytes_free(&sites->names);
  table_free(&sites->name_offsets);
  table_free(&sites->numbers);
  table_free(&sites->others);
}
