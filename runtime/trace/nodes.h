/* The expression table: nodes are appended to the trace, and equal ones are stored once. */
#pragma once

#include "runtime/trace/state.h"

/* A node's marks. */
enum {
  MARK_BITS = 63,      /* one less than the number of low bits that can ever be set */
  MARK_RECORDED = 64,  /* the path already depends on it */
  MARK_OPTIONAL = 128, /* it has been recorded as an option or a fault */
};

bool nodes_init(void);
/* Where the index of the nodes lies. Once that is emptied, no earlier node is found. */
struct extent nodes_extent(void);
void nodes_empty(void);

/* The label of this node, or 0 if the running site may add no more; that is counted as a loss. */
label_t nodes_intern(const struct node *node);

/* Room for `size` bytes in the trace's tables; null if they are full. */
uint8_t *nodes_add_table(size_t size);
