#include "runtime/coverage/modules.h"

#include "runtime/arch/cpu.h"
#include "runtime/base/export.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/param.h>

static void (*announce_module)(struct module *module);
static void (*refuse_module)(void);
static struct module *modules;

EXPORTED bool __symsan_has_switches;

void modules_use_switches(void) { __symsan_has_switches = true; }

void modules_enable(void (*announce)(struct module *module)) { announce_module = announce; }

void modules_refuse_old(void (*refuse)(void)) { refuse_module = refuse; }

const struct module *modules_first(void) { return modules; }

/* The list points into the library, which therefore must outlive a dlclose. */
static void pin_library(const struct module *module) {
  static const struct link_map *last_pinned;
  struct dl_find_object found;
  if (_dl_find_object((void *)module, &found) != 0 || found.dlfo_link_map == last_pinned) return;
  last_pinned = found.dlfo_link_map;
  if (*last_pinned->l_name) dlopen(last_pinned->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

EXPORTED void __symsan_register(struct module *module) {
  if (module->abi != MODULE_ABI && refuse_module) refuse_module();
  if (!announce_module || module->abi != MODULE_ABI) return;
  pin_library(module);
  module->next = modules;
  modules = module;
  announce_module(module);
}

void module_describe(const struct module *module, struct module_header *header,
                     struct iovec parts[MODULE_PARTS]) {
  *header = (struct module_header){module->id, module->site_count, module->counter_count,
                                   module->names_size};
  parts[0] = (struct iovec){header, sizeof *header};
  parts[1] = (struct iovec){(void *)module->sites, module->site_count * sizeof *module->sites};
  parts[2] = (struct iovec){(void *)module->names, module->names_size};
}

void modules_zero_counters(void) {
  for (const struct module *module = modules; module; module = module->next) {
    for (uint32_t i = 0; i < module->counter_count; i++)
      if (module->counters[i]) module->counters[i] = 0; /* leaves clean pages clean */
    for (uint32_t i = 0; i < module->switch_count; i++)
      if (module->met[i]) module->met[i] = 0;
  }
}

void modules_switch_on(uint32_t site) {
  for (const struct module *module = modules; module; module = module->next) {
    uint32_t index = site - (module->first_site + module->site_count - module->switch_count);
    if (module->first_site < MAX_SITES && index < module->switch_count) module->switches[index] = 1;
  }
}

#define EACH_PASSED(module, index)                                                                 \
  for (uint32_t block = 0; block < (module)->counter_count; block += 8)                            \
    for (uint32_t mask = arch_nonzero_of_eight((module)->counters + block), (index) = 0;           \
         mask && ((index) = block + __builtin_ctz(mask), true); mask &= mask - 1)

uint64_t modules_cost(void) {
  typedef uint64_t __attribute__((vector_size(16), may_alias)) four_counters;
  four_counters sums = {0};
  for (const struct module *module = modules; module; module = module->next)
    for (uint32_t i = 0; i < module->counter_count; i += 4) {
      four_counters four = *(const four_counters *)(module->counters + i);
      sums += (four & UINT32_MAX) + (four >> 32);
    }
  return sums[0] + sums[1];
}

/* The buckets of hit counts are 1, 2, 3, 4 to 7, 8 to 15, 16 to 127, and more. */
static uint8_t bucket_bit(uint32_t count) {
  static const uint8_t small[16] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
  return count < 16 ? small[count] : count < 128 ? 32 : 64;
}

void modules_collect(struct control *control, bool list_hits, uint32_t aim,
                     struct run_result *result) {
  bool normal = outcome_is_normal(result->outcome), novel = false;
  uint32_t hit_count = 0;
  for (const struct module *module = modules; module; module = module->next) {
    uint32_t first = module->first_site;
    if (first > MAX_SITES - module->counter_count) continue;
    if (aim - first < module->counter_count)
      result->arrived = MIN(module->counters[aim - first], UINT16_MAX);
    EACH_PASSED (module, i) {
      uint8_t bit = normal ? bucket_bit(module->counters[i]) : SEEN_ABNORMAL;
      if (list_hits) {
        control->hits[hit_count++ % MAX_SITES] = (struct hit){first + i, bit};
      } else if (!(control->seen[first + i] & bit)) {
        control->seen[first + i] |= bit;
        novel = true;
      }
    }
    first += module->site_count - module->switch_count;
    if (aim - first < module->switch_count) result->arrived = module->met[aim - first];
    for (uint32_t i = 0; list_hits && i < module->switch_count; i++)
      if (module->met[i]) control->hits[hit_count++ % MAX_SITES] = (struct hit){first + i, 1};
  }
  if (list_hits) control->hit_count = hit_count;
  result->novel = novel;
}

void modules_list_hot(struct control *control, uint64_t floor) {
  uint32_t count = 0;
  for (const struct module *module = modules; module; module = module->next)
    for (uint32_t i = 0; module->first_site < MAX_SITES && i < module->counter_count; i++)
      if (module->counters[i] > floor)
        control->hits[count++ % MAX_SITES] = (struct hit){module->first_site + i, SEEN_ABNORMAL};
  control->hit_count = count;
}

/* Each shared library has a gcov runtime, which may or may not write the others' counts too.
 * Writing adds the file's counts to those in memory, so they are zeroed before they can be written
 * again. */
void modules_dump_coverage(void) {
  void (*last)(void) = NULL;
  for (const struct module *module = modules; module; module = module->next) {
    if (!module->dump_coverage || module->dump_coverage == last) continue;
    module->dump_coverage();
    module->reset_coverage();
    last = module->dump_coverage;
  }
}
