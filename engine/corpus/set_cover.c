#include "engine/corpus/set_cover.h"

static size_t count_news(const site_list_t *set, const struct bytes *covered) {
  size_t count = 0;
  VEC_EACH (site, set)
    count += *site >= covered->size || !covered->data[*site];
  return count;
}

set_cover_t set_cover(const site_list_t *sets, size_t count, const struct bytes *covered) {
  struct bytes so_far = bytes_copy(bytes_text(covered), covered->size);
  /* What a set adds only falls, so it is counted again only if it might still be the best. */
  size_t *bounds = xcalloc(count + 1, sizeof *bounds);
  for (size_t i = 0; i < count; i++)
    bounds[i] = sets[i].count;
  set_cover_t cover = {0};
  for (;;) {
    size_t best = 0, gain = 0;
    for (size_t i = 0; i < count; i++) {
      if (bounds[i] > gain) bounds[i] = count_news(&sets[i], &so_far);
      if (bounds[i] > gain) gain = bounds[best = i];
    }
    if (!gain) break;
    VEC_PUSH(&cover, best);
    VEC_EACH (site, &sets[best]) {
      if (*site >= so_far.size) bytes_resize(&so_far, (size_t)*site + 1);
      so_far.data[*site] = true;
    }
  }
  free(bounds);
  bytes_free(&so_far);
  return cover;
}
