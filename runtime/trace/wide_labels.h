/* The labels of wide values: vectors, aggregates and 128-bit integers. A wide label names an array
 * with a byte label for each byte. So a cast changes nothing, and lanes become nodes only when
 * something computes with them. */
#pragma once

#include "runtime/trace/shadow.h"

bool wide_labels_init(void);

/* A wide label for a value with these byte labels; 0 if they are all 0. */
label_t wide_label_create(const byte_label_t *byte_labels, size_t size);

/* The first `size` byte labels of a wide label, or of a scalar's label, or zeros for no label. */
void wide_label_read(label_t label, byte_label_t *byte_labels, size_t size);

/* The same, for a value that should consist of these bytes. */
void wide_label_read_checked(label_t label, byte_label_t *byte_labels, const uint8_t *bytes,
                             size_t size);
