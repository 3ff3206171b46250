/* The variants of an object that were deferred. In place of each, the object holds an *order*: its
 * compilation note, followed by a deferred note. So an object that a compiler cache restores says
 * all that is needed, though the wrapper never ran. An order is known by the hash of its text:
 *
 *   STORE/notes/HASH/deferred-ID/order         the text
 *   STORE/notes/HASH/deferred-ID/symsan-KEY.c  a *request* for one variant
 *   STORE/notes/HASH/deferred-ID/KEY.o         that variant, or the compiler's messages
 *
 * A variant is built by having the wrapper "compile" its request into a *parcel*, which holds the
 * object and its coverage notes. That is an ordinary call, which ccache and sccache can keep. */
#pragma once

#include "support/table.h"
#include "toolchain/deferred.h"

/* One variant of one object. */
struct variant_order {
  enum variant variant;
  struct bytes text;
  struct compilation_note compilation;
  struct deferred_note note;
  char *notes, *directory; /* STORE/notes/HASH, and the order's own in it */
};

/* All zero is an empty set. */
struct orders {
  VEC(struct variant_order) list;
  struct table seen;
};

/* `content` is what an object holds for the variant, and is left out if it is no order. */
void orders_add(struct orders *orders, enum variant variant, struct span content);
void orders_free(struct orders *orders);

/* Gives the order its directory and its compilation its note. False if it is out of date. */
bool order_accept(const struct variant_order *order);
/* Builds those that are not built yet, and counts them as progress. Links report the failures. */
void orders_build(const struct orders *orders, unsigned jobs);

/* If `content` is an order, appends the variant's object to `result`, or else why there is none,
 * and returns true. It is built first if need be. */
bool order_fetch(enum variant variant, struct span content, struct bytes *result);

/* Removes what earlier orders left in the directory of a compilation. */
void orders_forget(const char *notes);

/* The request that the call is for, or null. */
const char *request_of(const struct compiler_call *call);
/* For the wrapper's answer to it. `object` is the variant, or the compiler's messages. */
struct variant_order order_of_request(const char *request);
void order_pack_parcel(const struct variant_order *order, struct span object, const char *parcel);
void order_free(struct variant_order *order);
