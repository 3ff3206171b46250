#include "engine/export/conditions.h"

#include <stdlib.h>

struct condition condition_of_site(const struct sites *sites, uint32_t site) {
  (void)sites, (void)site;
  return (struct condition){0};
}

void condition_free(struct condition *condition) {
  free(condition->clause);
  free(condition->words);
}
