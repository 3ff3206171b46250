/* Decides which cells of a table are inputs, by what the test does with each column. */
#include "pass/boundary/tables.h"

#include "pass/boundary/arguments.h"
#include "pass/boundary/callees.h"
#include "pass/boundary/cells.h"
#include "pass/boundary/constants.h"
#include "pass/boundary/inputs.h"
#include "pass/boundary/values.h"

#include <string.h>

struct sheet {
  struct unit *unit;
  struct place place;
  struct cells cells;
  struct reads reads;
  struct table length_columns; /* column to 2 + that of its length, which wraps to 1 for none */
};

static const struct cell *length_cell(struct sheet *sheet, const struct cell *cell) {
  uint64_t *known = table_at(&sheet->length_columns, cell_column(&sheet->cells, cell));
  if (!*known) *known = 2 + cells_length_column(&sheet->cells, cell);
  return *known - 2 == NO_COLUMN ? NULL : cell_beside(&sheet->cells, cell, *known - 2);
}

static struct flow trace_pointer(struct sheet *sheet, const struct cell *cell,
                                 const struct cell *length) {
  values_t starts = reads_of_column(&sheet->reads, cell_column(&sheet->cells, cell), true);
  values_t lengths = {0};
  if (length) lengths = reads_of_column(&sheet->reads, cell_column(&sheet->cells, length), false);
  struct flow flow = flow_trace(sheet->unit, &cell->content, &starts, &lengths);
  if (sheet->reads.escapes) flow_escape(&flow, length);
  if (sheet->reads.written) flow.min_storage = WHOLE_STORAGE;
  VEC_FREE(&starts);
  VEC_FREE(&lengths);
  return flow;
}

/* An array within a row is not followed, as it cannot outgrow its storage or leave it. */
static struct flow array_flow(const struct sheet *sheet, const struct cell *cell, bool has_length) {
  bool alone = cell->content.bytes.size == sheet->cells.row_size && sheet->cells.list.count == 1;
  return (struct flow){.feeds = sheet->reads.arrays_used || sheet->reads.escapes,
                       .passed = has_length || alone,
                       .measured = has_length,
                       .unmeasured = cell->content.terminated,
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

static bool fit_number(struct sheet *sheet, const struct cell *cell, struct input *input) {
  values_t loads = reads_of_column(&sheet->reads, cell_column(&sheet->cells, cell), false);
  LLVMValueRef call = NULL;
  VEC_EACH (load, &loads)
    if (!call) call = receiving_call(sheet->unit, *load);
  VEC_FREE(&loads);
  if (!call) return false;
  input->shape = (struct input_shape){.kind = INPUT_CONSTANT, .element_size = cell->content.size};
  input->flags |= LITERAL_FOR_CALLEE;
  input->callee = callee_identity(sheet->unit, call);
  return true;
}

static bool fit_data(struct sheet *sheet, const struct cell *cell, const struct cell *length,
                     struct measure measure, struct input *input) {
  struct flow flow = cell->kind == CELL_POINTER ? trace_pointer(sheet, cell, length)
                                                : array_flow(sheet, cell, length);
  if (length)
    flow_limit_size(&flow, &cell->content, measure_limit(measure, value_bits(length->value)));
  if (flow.feeds) input_fit(input, &flow);
  flow_free(&flow);
  return flow.feeds;
}

/* A string has the place of the first that equals it, which may be far from the table. */
static struct place place_of_cell(const struct sheet *sheet, const struct cell *cell) {
  struct place place = sheet->place;
  if (cell->kind != CELL_POINTER) return place;
  struct place own = place_of_global(sheet->unit->roles, cell->value);
  if (strcmp(own.file, place.file) == 0 &&
      (own.line > place.line || !object_is_string(cell->value)))
    place.line = own.line;
  return place;
}

/* The cell's struct table_field, or null if it is no input. */
static LLVMValueRef describe_cell(struct sheet *sheet, struct cell cell,
                                  const struct cell *length) {
  struct unit *unit = sheet->unit;
  struct measure measure = {0};
  if (!cell_take_length(&cell, length, &measure)) length = NULL;
  struct input input = {.content = cell.content,
                        .original = cell.kind == CELL_POINTER ? cell.value : NULL,
                        .place = place_of_cell(sheet, &cell),
                        .variant = 1 + cell_column(&sheet->cells, &cell),
                        .flags = cell.kind == CELL_POINTER ? 0 : LITERAL_IN_PLACE};
  if (!(cell.kind == CELL_NUMBER ? fit_number(sheet, &cell, &input)
                                 : fit_data(sheet, &cell, length, measure, &input)))
    return NULL;
  if (measure.extra) input.flags &= ~LITERAL_BARE;
  const struct ir *ir = &unit->ir;
  return RECORD(unit, input_describe(unit, &input), ir_i32(ir, cell.offset),
                ir_i32(ir, length ? length->offset : 0),
                ir_i32(ir, length ? length->content.size : 0), ir_i32(ir, measure.unit),
                ir_i32(ir, measure.extra));
}

static LLVMValueRef describe_table(struct unit *unit, const struct object *object,
                                   const values_t *fields, uint64_t row_size) {
  const struct ir *ir = &unit->ir;
  LLVMValueRef base = object->last_fill ? LLVMConstNull(ir->pointer) : object->address;
  LLVMValueRef list = LLVMConstArray(LLVMTypeOf(fields->items[0]), fields->items, fields->count);
  LLVMValueRef table = RECORD(unit, ir_define(ir, "__symsan_base", base, false),
                              ir_define(ir, "__symsan_fields", list, true),
                              ir_i32(ir, fields->count), ir_i32(ir, row_size));
  return ir_define(ir, "__symsan_cases", table, true);
}

void tables_plan(struct unit *unit, const struct object *object, planned_tables_t *plan) {
  struct sheet sheet = {.unit = unit,
                        .place = object_place(unit, object, &object->handles),
                        .cells = cells_read(unit, object->initializer)};
  values_t fields = {0};
  if (sheet.cells.list.count)
    sheet.reads = reads_find(unit, &object->handles, sheet.cells.row_size);
  VEC_EACH (cell, &sheet.cells.list) {
    LLVMValueRef field =
        describe_cell(&sheet, *cell, cell->kind == CELL_NUMBER ? NULL : length_cell(&sheet, cell));
    if (field) VEC_PUSH(&fields, field);
  }
  if (fields.count) {
    LLVMValueRef table = describe_table(unit, object, &fields, sheet.cells.row_size);
    VEC_PUSH(plan, (struct planned_table){object, table, sheet.reads});
  } else {
    VEC_FREE(&sheet.reads.list);
  }
  VEC_FREE(&fields);
  cells_free(&sheet.cells);
  table_free(&sheet.length_columns);
}

void tables_hook(struct unit *unit, planned_tables_t *plan) {
  const struct ir *ir = &unit->ir;
  VEC_EACH (planned, plan) {
    const struct object *object = planned->object;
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
