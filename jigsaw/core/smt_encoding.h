/* Encodes expressions as Z3 terms. Every node becomes a bit vector, even a float or a truth value.
 */
#pragma once

#include "protocol/expr.h"

#include <z3.h>

/* A context in which an error makes a call return null, and does not end the program. */
Z3_context smt_context(void);

/* The input byte at an offset. */
Z3_ast smt_byte(Z3_context context, uint32_t offset);

/* The term for any node but LENGTH, given `terms` for the labels before it. */
Z3_ast smt_term(Z3_context context, const struct node *nodes, const uint8_t *tables, label_t label,
                const Z3_ast *terms);

/* The formula that says that a term has this value. */
Z3_ast smt_equals(Z3_context context, Z3_ast term, uint64_t value);
