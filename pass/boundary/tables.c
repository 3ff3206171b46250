/* Decides which items of a table are inputs, by what the test does with each column. */
#include "pass/boundary/tables.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/constants.h"
#include "pass/boundary/dataflow.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/table_rows.h"
#include "pass/boundary/values.h"

#include <string.h>

struct table_analysis {
  struct unit *unit;
  struct source_place place;
  struct table_rows rows;
  struct table_reads reads;
  struct table length_columns; /* column to 2 + that of its length, which wraps to 1 for none */
};

static const struct table_item *length_item(struct table_analysis *analysis,
                                            const struct table_item *item) {
  uint64_t *known = table_at(&analysis->length_columns, item_column(&analysis->rows, item));
  if (!*known) *known = 2 + rows_length_column(&analysis->rows, item);
  return *known - 2 == NO_COLUMN ? NULL : item_beside(&analysis->rows, item, *known - 2);
}

static struct flow pointer_flow(struct table_analysis *analysis, const struct table_item *item,
                                const struct table_item *length) {
  values_t starts = reads_of_column(&analysis->reads, item_column(&analysis->rows, item), true);
  values_t lengths = {0};
  if (length)
    lengths = reads_of_column(&analysis->reads, item_column(&analysis->rows, length), false);
  struct flow flow = dataflow_analyse(analysis->unit, &item->content, &starts, &lengths);
  if (analysis->reads.escapes) flow_escape(&flow, length);
  if (analysis->reads.written) flow.min_storage = WHOLE_STORAGE;
  VEC_FREE(&starts);
  VEC_FREE(&lengths);
  return flow;
}

/* An array within a row is not followed, as it cannot outgrow its storage or leave it. */
static struct flow array_flow(const struct table_analysis *analysis, const struct table_item *item,
                              bool has_length) {
  bool alone =
      item->content.bytes.size == analysis->rows.row_size && analysis->rows.list.count == 1;
  return (struct flow){.feeds = analysis->reads.arrays_used || analysis->reads.escapes,
                       .passed = has_length || alone,
                       .measured = has_length,
                       .unmeasured = item->content.terminated,
                       .sized = true,
                       .callee = CALLEE_IS_OTHER};
}

/* The library call that a loaded number goes straight to, if it has no buffer to be a length of. */
static LLVMValueRef receiving_call(struct unit *unit, LLVMValueRef number) {
  struct operand only = value_as_argument(unit, number);
  if (!only.user || !constant_may_change(unit, only.user, only.index)) return NULL;
  for (int i = 0; i < (int)LLVMGetNumArgOperands(only.user); i++)
    if (argument_buffer_size(unit, only.user, i)) return NULL;
  return only.user;
}

static bool fit_number(struct table_analysis *analysis, const struct table_item *item,
                       struct source_input *input) {
  values_t loads = reads_of_column(&analysis->reads, item_column(&analysis->rows, item), false);
  LLVMValueRef call = NULL;
  VEC_EACH (load, &loads)
    if (!call) call = receiving_call(analysis->unit, *load);
  VEC_FREE(&loads);
  if (!call) return false;
  input->shape = (struct input_shape){.kind = INPUT_CONSTANT, .element_size = item->content.size};
  input->flags |= LITERAL_FOR_CALLEE;
  input->callee = callee_identity(analysis->unit, call);
  return true;
}

static bool fit_data(struct table_analysis *analysis, const struct table_item *item,
                     const struct table_item *length, struct length_formula formula,
                     struct source_input *input) {
  struct flow flow = item->kind == ITEM_POINTER ? pointer_flow(analysis, item, length)
                                                : array_flow(analysis, item, length);
  if (length)
    flow_limit_size(&flow, &item->content, formula_max_size(formula, value_bits(length->value)));
  if (flow.feeds) input_fit(input, &flow);
  flow_free(&flow);
  return flow.feeds;
}

/* A string has the place of the first that equals it, which may be far from the table. */
static struct source_place place_of_item(const struct table_analysis *analysis,
                                         const struct table_item *item) {
  struct source_place place = analysis->place;
  if (item->kind != ITEM_POINTER) return place;
  struct source_place own = place_of_global(analysis->unit->roles, item->value);
  if (strcmp(own.file, place.file) == 0 &&
      (own.line > place.line || !object_is_string(item->value)))
    place.line = own.line;
  return place;
}

/* The item's struct table_field, or null if it is no input. */
static LLVMValueRef describe_item(struct table_analysis *analysis, struct table_item item,
                                  const struct table_item *length) {
  struct unit *unit = analysis->unit;
  struct length_formula formula = {0};
  if (!item_take_length(&item, length, &formula)) length = NULL;
  struct source_input input = {.content = item.content,
                               .original = item.kind == ITEM_POINTER ? item.value : NULL,
                               .place = place_of_item(analysis, &item),
                               .use_hash = 1 + item_column(&analysis->rows, &item),
                               .flags = item.kind == ITEM_POINTER ? 0 : LITERAL_KEEPS_ADDRESS};
  if (!(item.kind == ITEM_NUMBER ? fit_number(analysis, &item, &input)
                                 : fit_data(analysis, &item, length, formula, &input)))
    return NULL;
  if (formula.extra) input.flags &= ~LITERAL_BARE;
  const struct ir *ir = &unit->ir;
  return RECORD(unit, input_describe(unit, &input), ir_i32(ir, item.offset),
                ir_i32(ir, length ? length->offset : 0),
                ir_i32(ir, length ? length->content.size : 0), ir_i32(ir, formula.unit),
                ir_i32(ir, formula.extra));
}

static LLVMValueRef describe_table(struct unit *unit, const struct test_object *object,
                                   const values_t *fields, uint64_t row_size) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef base = object->last_fill ? LLVMConstNull(ir->pointer) : object->address;
  LLVMValueRef list = LLVMConstArray(LLVMTypeOf(fields->items[0]), fields->items, fields->count);
  LLVMValueRef table = RECORD(unit, ir_define(ir, "__symsan_base", base, false),
                              ir_define(ir, "__symsan_fields", list, true),
                              ir_i32(ir, fields->count), ir_i32(ir, row_size));
  return ir_define(ir, "__symsan_cases", table, true);
}

void tables_plan(struct unit *unit, const struct test_object *object, planned_tables_t *plan) {
  struct table_analysis analysis = {.unit = unit,
                                    .place = object_place(unit, object, &object->handles),
                                    .rows = rows_read(unit, object->initializer)};
  values_t fields = {0};
  if (analysis.rows.list.count)
    analysis.reads = reads_find(unit, &object->handles, analysis.rows.row_size);
  VEC_EACH (item, &analysis.rows.list) {
    LLVMValueRef field = describe_item(
        &analysis, *item, item->kind == ITEM_NUMBER ? NULL : length_item(&analysis, item));
    if (field) VEC_PUSH(&fields, field);
  }
  if (fields.count) {
    LLVMValueRef table = describe_table(unit, object, &fields, analysis.rows.row_size);
    VEC_PUSH(plan, (struct planned_table){object, table, analysis.reads});
  } else {
    VEC_FREE(&analysis.reads.list);
  }
  VEC_FREE(&fields);
  rows_free(&analysis.rows);
  table_free(&analysis.length_columns);
}

void tables_hook(struct unit *unit, planned_tables_t *plan) {
  const struct ir *ir = &unit->ir;
  VEC_EACH (planned, plan) {
    const struct test_object *object = planned->object;
    if (object->last_fill) {
      unit_position_after(unit, object->last_fill);
      CALL_HOOK(unit, "table", ir->none, planned->table, object->address);
    } else {
      LLVMSetGlobalConstant(object->address, false);
    }
    VEC_EACH (read, &planned->reads.list) {
      LLVMPositionBuilderBefore(ir->builder, read->user);
      CALL_HOOK(unit, "row", ir->none, planned->table,
                read->address ? read->address : LLVMConstNull(ir->pointer));
    }
    VEC_FREE(&planned->reads.list);
  }
  VEC_FREE(plan);
}
