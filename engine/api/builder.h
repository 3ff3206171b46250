/* Adds slots and values to the description of one function. Whatever returns an int here returns
 * the number of a value, or NO_VALUE for a type of which we can make none. */
#pragma once

#include "engine/api/call_text.h"
#include "engine/api/reader.h"

struct builder {
  struct reader *reader;
  const struct declaration *declared;
  struct api_function *function;
  unsigned depth;       /* how many structs and containers lie around the value */
  uint16_t extra_flags; /* for each new slot */
  /* Those of the parameter or field that is being described, and of its length if it has one. */
  struct location location, length_location;
  /* That of containers.h, whose elements are in turn made by parameters.h. */
  int (*value_for_container)(struct builder *builder, const char *name, CXType type, bool is_kept);
};

/* A copy that lasts as long as the function. */
const char *builder_keep(struct builder *builder, const char *text);
struct call_value *builder_value(struct builder *builder, int value);
/* The slot of a value that has one. */
struct api_slot *builder_slot(struct builder *builder, int value);

/* `type` is that of the slot's content. */
int add_slot(struct builder *builder, const char *name, const char *type, struct slot slot);
/* A slot that points to a block of elements. */
int add_block(struct builder *builder, const char *name, const char *type, CXType element,
              struct slot slot);
int add_length(struct builder *builder, const char *name, const char *type, int block);
/* Adds a legal value to a SLOT_CHOICE. */
void add_choice(struct builder *builder, int value, int64_t number, const char *label);

int add_form(struct builder *builder, const char *format, ...) PRINTF_LIKE(2, 3);
/* Gives a form a SLOT_PRESENCE, and the text that stands for it when it is absent. */
int make_optional(struct builder *builder, int form, const char *name, const char *absent);
/* `form` may be null. */
int add_variable(struct builder *builder, const char *name, const char *type, const char *form);
void add_assignment(struct builder *builder, int variable, const char *member, int value);

/* For taking back what was added for a value that could not be finished. */
struct checkpoint {
  size_t slot_count, value_count;
};
struct checkpoint builder_checkpoint(const struct builder *builder);
void builder_roll_back(struct builder *builder, struct checkpoint checkpoint);
