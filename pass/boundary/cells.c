/* Flattens a constant. Its type says little of the table's, as clang gives rows that end in zeros
 * types of their own, so rows and arrays are told by their sizes. */
#include "pass/boundary/cells.h"

#include "pass/boundary/objects.h"
#include "pass/boundary/values.h"
#include "protocol/input.h"

enum {
  TELLING_LENGTH = 4, /* in a table of one row */
  MAX_CELLS_APART = 4,
};

/* An array that the test may write to must be reached through the table alone. */
static bool is_own_array(struct unit *unit, LLVMValueRef global) {
  if (!object_is_test_data(unit, global) || !type_element_size(LLVMGlobalGetValueType(global)))
    return false;
  if (LLVMIsGlobalConstant(global)) return true;
  EACH_USER (user, global)
    if (!unit_is_inert(unit, user)) return false;
  return !LLVMIsNull(LLVMGetInitializer(global));
}

static void add_cell(struct unit *unit, struct cells *cells, struct cell cell, LLVMValueRef data) {
  struct bytes bytes = {0};
  LLVMTypeRef type = LLVMTypeOf(data);
  if (unit_size_of(unit, type) > INPUT_MAX_BYTES || !content_append(unit, data, &bytes) ||
      !bytes.size) {
    bytes_free(&bytes);
    return;
  }
  cell.content = content_of(bytes, cell.kind == CELL_NUMBER ? bytes.size : type_element_size(type));
  if (cell.kind == CELL_NUMBER) content_unterminate(&cell.content);
  if (cell.kind == CELL_ARRAY) content_trim(&cell.content);
  VEC_PUSH(&cells->list, cell);
}

static void flatten(struct unit *unit, LLVMValueRef value, uint64_t offset, struct cells *cells) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (value_is_pointer(value)) {
    if (is_own_array(unit, value))
      add_cell(unit, cells, (struct cell){CELL_POINTER, offset, .value = value},
               LLVMGetInitializer(value));
  } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    add_cell(unit, cells, (struct cell){CELL_NUMBER, offset, .value = value}, value);
  } else if (LLVMIsNull(value) || LLVMIsUndef(value)) {
    return;
  } else if (type_element_size(type)) {
    add_cell(unit, cells, (struct cell){CELL_ARRAY, offset, .value = value}, value);
  } else if (LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value)) {
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      LLVMValueRef part = LLVMGetOperand(value, i);
      uint64_t at = LLVMIsAConstantArray(value) ? i * unit_size_of(unit, LLVMTypeOf(part))
                                                : LLVMOffsetOfElement(unit->layout, type, i);
      flatten(unit, part, offset + at, cells);
    }
  }
}

static uint64_t row_size_of(struct unit *unit, LLVMTypeRef type) {
  uint64_t size = unit_size_of(unit, type);
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return unit_size_of(unit, LLVMGetElementType(type));
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind || !LLVMCountStructElementTypes(type))
    return size;
  LLVMTypeRef first = LLVMStructGetTypeAtIndex(type, 0);
  if (LLVMCountStructElementTypes(type) == 1 && !type_element_size(first))
    return row_size_of(unit, first); /* std::array */
  if (!LLVMIsLiteralStruct(type) || !LLVMIsPackedStruct(type)) return size;
  /* The rows that are given, or an array of them, and then perhaps an array of empty ones. */
  bool holds_rows = LLVMGetTypeKind(first) == LLVMArrayTypeKind && !type_element_size(first);
  uint64_t row = holds_rows ? row_size_of(unit, first) : unit_size_of(unit, first);
  return row && size % row == 0 ? row : size;
}

struct cells cells_read(struct unit *unit, LLVMValueRef initializer) {
  struct cells cells = {.row_size = row_size_of(unit, LLVMTypeOf(initializer))};
  if (cells.row_size) flatten(unit, initializer, 0, &cells);
  return cells;
}

void cells_free(struct cells *cells) {
  VEC_EACH (cell, &cells->list)
    bytes_free(&cell->content.bytes);
  VEC_FREE(&cells->list);
}

const struct cell *cell_beside(const struct cells *cells, const struct cell *cell,
                               uint64_t column) {
  uint64_t offset = cell->offset - cell_column(cells, cell) + column;
  const struct cell *first = cells->list.items, *last = first + cells->list.count - 1;
  while (cell < last && cell->offset < offset)
    cell++;
  while (cell > first && cell->offset > offset)
    cell--;
  return cell->offset == offset && LLVMIsAConstantInt(cell->value) ? cell : NULL;
}

bool cell_take_length(struct cell *cell, const struct cell *length, struct measure *measure) {
  struct content *content = &cell->content;
  if (!length) return false;
  uint64_t number = LLVMConstIntGetZExtValue(length->value);
  if (content_has_length(content, (int64_t)number, measure) &&
      (!measure->extra || content_is_text(content) || object_is_string(cell->value)))
    return true;
  /* Binary data, whose last zeros are part of it as far as the length says. */
  uint64_t size = number * content->element_size;
  if (number > content->bytes.size || size > content->bytes.size ||
      size < (cell->kind == CELL_ARRAY ? content_used_size(content) : content->bytes.size))
    return false;
  content->size = size;
  content->terminated = false;
  *measure = (struct measure){content->element_size, 0};
  return true;
}

/* Most rows must agree. One row alone must have a number that would hardly match by chance. */
static bool is_length_column(const struct cells *cells, uint64_t column, uint64_t length_column) {
  size_t rows = 0, agreeing = 0;
  bool telling = false;
  VEC_EACH (cell, &cells->list) {
    if (cell->kind == CELL_NUMBER || cell_column(cells, cell) != column) continue;
    struct cell copy = *cell;
    struct measure measure;
    const struct cell *length = cell_beside(cells, cell, length_column);
    rows++;
    if (!cell_take_length(&copy, length, &measure)) continue;
    agreeing++;
    telling |= value_bits(length->value) == 64 || !content_is_text(&cell->content) ||
               LLVMConstIntGetZExtValue(length->value) >= TELLING_LENGTH;
  }
  return 2 * agreeing > rows && (telling || agreeing > 2);
}

uint64_t cells_length_column(const struct cells *cells, const struct cell *cell) {
  const struct cell *first = cells->list.items, *end = first + cells->list.count;
  uint64_t row = cell->offset / cells->row_size;
  /* What follows it is tried first. Past another text, a number is more likely that one's. */
  for (int direction = 1; direction >= -1; direction -= 2) {
    const struct cell *near = cell + direction;
    for (int i = 0; i < MAX_CELLS_APART && near >= first && near < end; i++, near += direction) {
      if (near->offset / cells->row_size != row || near->kind != CELL_NUMBER) break;
      if (is_length_column(cells, cell_column(cells, cell), cell_column(cells, near)))
        return cell_column(cells, near);
    }
  }
  return NO_COLUMN;
}
