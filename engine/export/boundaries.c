#include "engine/export/boundaries.h"

cases_t boundaries_find(const struct export_options *options, const target_candidates_t *seeds,
                        const struct table *reached,
                        bool (*wanted)(void *context, const struct site_info *site),
                        void *context) {
  (void)options, (void)seeds, (void)reached, (void)wanted, (void)context;
  return (cases_t){0};
}
