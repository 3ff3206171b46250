/* Models of qsort and bsearch. The comparison that they call back is instrumented; the models
 * record what they do with its result, and move labels with the elements. */
#include "runtime/models/model.h"

#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *a, const void *b, void *context);

struct ordering {
  comparison *compare;
  void *context;
  uint32_t site;
};

static struct term compare(const struct ordering *ordering, const void *a, const void *b) {
  int result = ordering->compare(a, b, ordering->context);
  struct term order = argument(take_call(), SLOT_RESULT, result, 32);
  __symsan_thread.site = ordering->site;
  return order;
}

static int compare_pointed_to(const void *a, const void *b, void *ordering) {
  struct term order = compare(ordering, *(const void *const *)a, *(const void *const *)b);
  record_condition(term_with(OP_SLE, order, 0));
  return (int)order.bits;
}

static void move(void *to, const void *from, size_t size) {
  REAL_AS(memcpy, "memcpy")(to, from, size);
  shadow_copy(to, from, size);
}

/* The real function sorts pointers, with the comparisons that it would have made on the elements.
 */
MODEL(void, qsort_r, void *elements, size_t count, size_t size, comparison *order, void *context) {
  struct passed_labels call = take_call();
  record_value(size_argument(call, 1, count));
  char **pointers = run_has_begun() && count > 1 ? calloc(count, sizeof *pointers + size) : NULL;
  if (!pointers) {
    REAL(qsort_r)(elements, count, size, order, context);
    return;
  }
  for (size_t i = 0; i < count; i++)
    pointers[i] = (char *)elements + i * size;
  struct ordering ordering = {order, context, __symsan_thread.site};
  REAL(qsort_r)(pointers, count, sizeof *pointers, compare_pointed_to, &ordering);
  char *sorted = (char *)(pointers + count);
  for (size_t i = 0; i < count; i++)
    move(sorted + i * size, pointers[i], size);
  move(elements, sorted, count * size);
  free(pointers);
}

/* A comparison without a context ignores the register that would hold it. */
MODEL(void, qsort, void *elements, size_t count, size_t size, comparison *order) {
  model_qsort_r(elements, count, size, order, NULL);
}

struct key_search {
  struct ordering ordering;
  const void *key;
};

static int compare_with_key(const void *argument, const void *element, void *unused) {
  (void)unused;
  const struct key_search *search = argument;
  struct term order = compare(&search->ordering, search->key, element);
  record_condition(term_with(OP_EQ, order, 0));
  record_condition(term_is_negative(order));
  return (int)order.bits;
}

MODEL(void *, bsearch, const void *key, const void *elements, size_t count, size_t size,
      comparison *order) {
  take_call();
  struct key_search search = {{order, NULL, __symsan_thread.site}, key};
  return REAL(bsearch)(&search, elements, count, size, compare_with_key);
}
