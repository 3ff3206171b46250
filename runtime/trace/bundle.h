/* Bundles: the labels of wide values. A bundle is a cell for each byte, so casting one changes
 * nothing and its lanes become nodes only when something computes with them. */
#pragma once

#include "runtime/trace/shadow.h"

bool bundles_init(void);

/* The label of these cells; 0 if they are all 0. */
label_t bundle_create(const cell_t *cells, size_t size);

/* The first `size` cells of a bundle, or of a scalar's label, or zeros for no label. */
void bundle_read(label_t label, cell_t *cells, size_t size);

/* The same, for a value that should consist of these bytes. */
void bundle_read_checked(label_t label, cell_t *cells, const uint8_t *bytes, size_t size);
