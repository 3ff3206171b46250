/* Builds paths for the solver's tests, by hand or at random, and checks answers. A test works on
 * one path at a time. */
#pragma once

#include "jigsaw/jigsaw.h"
#include "support/alloc.h"
#include "support/rng.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Starts a new path over a copy of this input, or over zeros if it is null. */
void path_begin(const void *input, size_t size);
/* A teardown for cmocka. */
int path_end(void **state);
/* The path so far. Its pinned bytes and length bounds are the caller's to set. */
struct path *current_path(void);

label_t add_node(struct node node);
label_t constant(uint64_t value, unsigned width);
label_t input(uint32_t offset, unsigned width);
label_t unary(enum op op, label_t a, unsigned width);
label_t binary(enum op op, label_t a, label_t b);
/* With a constant second operand. */
label_t with(enum op op, label_t a, uint64_t b);
label_t extract(label_t a, unsigned low, unsigned width);
label_t select_node(label_t condition, label_t then, label_t otherwise);
label_t lookup(label_t index, const void *table, uint32_t count, unsigned width);
unsigned width_of(label_t label);
uint64_t value_of(label_t label);

/* Makes a node the path's next constraint. */
void constrain(label_t label);
/* Asks for this value with all constraints so far. */
struct query query_for(label_t label, uint64_t value);

/* A value that is often at some edge, as an integer or as a float. */
uint64_t random_value(struct rng *rng, unsigned width);
/* A node of this operation and about this width, as far as the operation allows, whose operands are
 * made of constants and of nodes from `first` on. */
label_t random_node(struct rng *rng, enum op op, unsigned width, label_t first);
/* Any operation that is no leaf. */
enum op random_op(struct rng *rng);

/* The values of all nodes for an input of the path's size. They last until the next call. */
const uint64_t *evaluate_all(const uint8_t *bytes, size_t length);
/* Whether these values give the query's label its value, and keep the first `prefix` constraints.
 */
bool satisfies(const uint64_t *values, const struct query *query, uint32_t prefix);
/* Fails the test unless the answer is all that its status claims. */
void check_answer(const struct query *query, const struct answer *answer);
/* One checked answer by a new solver. Its patches last until the next call. */
struct answer ask(struct query query, uint64_t seed);
/* Makes the answer's input the path's, as the next trace would. Drops the constraints. */
void adopt(const struct answer *answer);
