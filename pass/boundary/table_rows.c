/* Flattens a constant. Clang gives a row that ends in zeros a type of its own, so the constant's
 * type is no guide, and rows and arrays are recognised by their sizes. */
#include "pass/boundary/table_rows.h"

#include "pass/boundary/objects.h"
#include "pass/boundary/values.h"
#include "protocol/input.h"
#include "support/tuning.h"

/* An array that the test may write to must be reached through the table alone. */
static bool is_own_array(struct unit *unit, LLVMValueRef global) {
  if (!object_is_test_data(unit, global) || !type_element_size(LLVMGlobalGetValueType(global)))
    return false;
  if (LLVMIsGlobalConstant(global)) return true;
  EACH_USER (user, global)
    if (!unit_is_inert(unit, user)) return false;
  return !LLVMIsNull(LLVMGetInitializer(global));
}

static void add_item(struct unit *unit, struct table_rows *rows, struct table_item item,
                     LLVMValueRef data) {
  struct bytes bytes = {0};
  LLVMTypeRef type = LLVMTypeOf(data);
  if (unit_size_of(unit, type) > INPUT_MAX_BYTES || !content_append(unit, data, &bytes) ||
      !bytes.size) {
    bytes_free(&bytes);
    return;
  }
  item.content = content_of(bytes, item.kind == ITEM_NUMBER ? bytes.size : type_element_size(type));
  if (item.kind == ITEM_NUMBER) content_unterminate(&item.content);
  if (item.kind == ITEM_ARRAY) content_trim(&item.content);
  VEC_PUSH(&rows->list, item);
}

static void flatten(struct unit *unit, LLVMValueRef value, uint64_t offset,
                    struct table_rows *rows) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (value_is_pointer(value)) {
    if (is_own_array(unit, value))
      add_item(unit, rows, (struct table_item){ITEM_POINTER, offset, .value = value},
               LLVMGetInitializer(value));
  } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    add_item(unit, rows, (struct table_item){ITEM_NUMBER, offset, .value = value}, value);
  } else if (LLVMIsNull(value) || LLVMIsUndef(value)) {
    return;
  } else if (type_element_size(type)) {
    add_item(unit, rows, (struct table_item){ITEM_ARRAY, offset, .value = value}, value);
  } else if (LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value)) {
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      LLVMValueRef part = LLVMGetOperand(value, i);
      uint64_t at = LLVMIsAConstantArray(value) ? i * unit_size_of(unit, LLVMTypeOf(part))
                                                : LLVMOffsetOfElement(unit->layout, type, i);
      flatten(unit, part, offset + at, rows);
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

struct table_rows rows_read(struct unit *unit, LLVMValueRef initializer) {
  struct table_rows rows = {.row_size = row_size_of(unit, LLVMTypeOf(initializer))};
  if (rows.row_size) flatten(unit, initializer, 0, &rows);
  return rows;
}

void rows_free(struct table_rows *rows) {
  VEC_EACH (item, &rows->list)
    bytes_free(&item->content.bytes);
  VEC_FREE(&rows->list);
}

const struct table_item *item_beside(const struct table_rows *rows, const struct table_item *item,
                                     uint64_t column) {
  uint64_t offset = item->offset - item_column(rows, item) + column;
  const struct table_item *first = rows->list.items, *last = first + rows->list.count - 1;
  while (item < last && item->offset < offset)
    item++;
  while (item > first && item->offset > offset)
    item--;
  return item->offset == offset && LLVMIsAConstantInt(item->value) ? item : NULL;
}

bool item_take_length(struct table_item *item, const struct table_item *length,
                      struct length_formula *formula) {
  struct content *content = &item->content;
  if (!length) return false;
  uint64_t number = LLVMConstIntGetZExtValue(length->value);
  if (content_has_length(content, (int64_t)number, formula) &&
      (!formula->extra || content_is_text(content) || object_is_string(item->value)))
    return true;
  /* Binary data, whose last zeros are part of it as far as the length says. */
  uint64_t size = number * content->element_size;
  if (number > content->bytes.size || size > content->bytes.size ||
      size < (item->kind == ITEM_ARRAY ? content_used_size(content) : content->bytes.size))
    return false;
  content->size = size;
  content->terminated = false;
  *formula = (struct length_formula){content->element_size, 0};
  return true;
}

/* The number must be the length in most rows. With fewer than three such rows, one of them must
 * have a number that would hardly match by chance. */
static bool is_length_column(const struct table_rows *rows, uint64_t column,
                             uint64_t length_column) {
  size_t total = 0, agreeing = 0;
  bool is_convincing = false;
  VEC_EACH (item, &rows->list) {
    if (item->kind == ITEM_NUMBER || item_column(rows, item) != column) continue;
    struct table_item copy = *item;
    struct length_formula formula;
    const struct table_item *length = item_beside(rows, item, length_column);
    total++;
    if (!item_take_length(&copy, length, &formula)) continue;
    agreeing++;
    is_convincing |= value_bits(length->value) == 64 || !content_is_text(&item->content) ||
                     LLVMConstIntGetZExtValue(length->value) >= PASS_MIN_SURE_LENGTH;
  }
  return 2 * agreeing > total && (is_convincing || agreeing > 2);
}

uint64_t rows_length_column(const struct table_rows *rows, const struct table_item *item) {
  const struct table_item *first = rows->list.items, *end = first + rows->list.count;
  uint64_t row = item->offset / rows->row_size;
  /* Later columns are tried first. A number beyond another text is more likely that text's. */
  for (int direction = 1; direction >= -1; direction -= 2) {
    const struct table_item *near = item + direction;
    for (int i = 0; i < PASS_LENGTH_COLUMN_DISTANCE && near >= first && near < end;
         i++, near += direction) {
      if (near->offset / rows->row_size != row || near->kind != ITEM_NUMBER) break;
      if (is_length_column(rows, item_column(rows, item), item_column(rows, near)))
        return item_column(rows, near);
    }
  }
  return NO_COLUMN;
}
