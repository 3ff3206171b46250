/* Numbers a module's sites (function entries, branch directions and other source lines), and builds
 * the `struct module` that hands their table to the runtime. */
#pragma once

#include "pass/ir/ir.h"
#include "pass/roles/roles.h"
#include "support/bytes.h"
#include "support/table.h"

typedef VEC(LLVMValueRef) functions_t;

struct sites {
  const struct ir *ir;
  struct roles *roles;
  enum variant variant;
  VEC(struct site) table;
  uint32_t counter_count, switch_count;
  struct bytes names;
  struct table name_offsets, numbers, others;
  LLVMValueRef module, counters; /* globals */
  LLVMValueRef met, switches;    /* stand-ins, until their size is known */
};

/* Numbers the entries and directions of these functions, those with counters first. */
struct sites sites_create(const struct ir *ir, enum variant variant, const functions_t *functions);
/* Writes the table into the module, with a constructor that registers it. */
void sites_finish(struct sites *sites);

/* The site of a function's entry, or of a terminator's first direction; the others follow it. */
uint32_t sites_first(const struct sites *sites, LLVMValueRef function_or_terminator);
/* Builds the addition of an i32 to the site's counter. */
void sites_add_to_counter(const struct sites *sites, uint32_t site, LLVMValueRef amount);
/* The SITE_OTHER of the instruction's source line. */
uint32_t sites_other(struct sites *sites, LLVMValueRef instruction);

/* The place has the word for its function. */
void sites_add_word(struct sites *sites, struct source_place place);

/* These return the index of the site's switch. No other kind of site may be added afterwards. */
uint32_t sites_add_boundary(struct sites *sites, LLVMValueRef comparison,
                            struct site_detail detail);
uint32_t sites_add_mutant(struct sites *sites, LLVMValueRef instruction, enum mutant_kind kind,
                          uint16_t guard);

enum { SPARE_SWITCH = 0 }; /* the index of one that belongs to no site, and is never on */

/* Builds the note that the site with this i64 index is met. Returns whether its switch is on. */
LLVMValueRef sites_meet(const struct sites *sites, LLVMValueRef index);
