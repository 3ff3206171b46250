#include "engine/debuginfo/debuginfo.h"

#include "engine/debuginfo/dwarf_types.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/recipe.h"
#include "support/text.h"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

struct debug_file {
  int fd;
  Dwarf *dwarf;
};

struct debuginfo {
  VEC(struct debug_file) files;
  struct dwarf_types types;
  sources_t sources;
  VEC(Dwarf_Die) functions;
  struct table by_hash; /* an index plus 1, for a callee's hash alone and seeded with its unit */
};

struct indexing {
  struct debuginfo *debug;
  struct source source;
};

uint32_t debuginfo_callee_hash(const char *linkage_name) {
  uint32_t hash = (uint32_t)hash_text(linkage_name, 0);
  return hash ? hash : 1;
}

/* They differ in a digit, as C1E and C2E do. A match elsewhere in the name gives hashes that no
 * function has. */
callee_hashes_t debuginfo_callee_hashes(const char *linkage_name) {
  callee_hashes_t hashes = {0};
  VEC_PUSH(&hashes, debuginfo_callee_hash(linkage_name));
  char *name = xstrdup(linkage_name);
  for (char *at = name; text_after(name, "_ZN") && at[0] && at[1] && at[2]; at++) {
    if (!strchr("CD", at[0]) || !strchr("012", at[1]) || !strchr("EIB", at[2])) continue;
    for (at[1] = '0'; at[1] <= '2'; at[1]++)
      VEC_PUSH(&hashes, debuginfo_callee_hash(name));
    at[1] = linkage_name[at + 1 - name];
  }
  free(name);
  return hashes;
}

static uint64_t key_in_unit(uint32_t callee, const struct source *source) {
  return hash_number(callee, (uintptr_t)source->unit.addr);
}

static void add_name(struct indexing *job, Dwarf_Die *function, const char *name) {
  struct debuginfo *debug = job->debug;
  uint32_t callee = debuginfo_callee_hash(name);
  *table_at(&debug->by_hash, key_in_unit(callee, &job->source)) = debug->functions.count;
  if (dwarf_hasattr_integrate(function, DW_AT_external) || !table_get(&debug->by_hash, callee))
    *table_at(&debug->by_hash, callee) = debug->functions.count;
}

static void add_function(Dwarf_Die *function, void *context) {
  struct indexing *job = context;
  const char *name = die_text(function, DW_AT_linkage_name);
  if (!name && !(name = dwarf_diename(function))) return;
  VEC_PUSH(&job->debug->functions, *function);
  job->source.has_main |= strcmp(name, "main") == 0;
  add_name(job, function, name);
  /* A constructor is defined as C2, and called by its alias C1. */
  char *alias = xstrdup(name), *mark = strstr(alias, "C2E");
  if (mark) mark[1] = '1';
  if (mark) add_name(job, function, alias);
  free(alias);
}

static void describe_source(struct source *source, const char *recipe) {
  source->recipe = recipe_decode(recipe);
  source->path =
      path_absolute(die_text(&source->unit, DW_AT_comp_dir), dwarf_diename(&source->unit));
  source->is_cxx = die_is_cxx(&source->unit);
  Dwarf_Files *files = NULL;
  size_t count = 0;
  dwarf_getsrcfiles(&source->unit, &files, &count);
  for (size_t i = 0; i < count; i++)
    table_add(&source->headers, hash_text(path_name(dwarf_filesrc(files, i, NULL, NULL)), 0));
}

/* Only units that have a recipe are the project's own. */
static void add_units(struct debuginfo *debug, Dwarf *dwarf, bool is_program) {
  Dwarf_Die unit;
  for (Dwarf_CU *each = NULL; dwarf_get_units(dwarf, each, &each, NULL, NULL, &unit, NULL) == 0;) {
    const char *producer = die_text(&unit, DW_AT_producer);
    const char *recipe = producer ? strstr(producer, RECIPE_MARK) : NULL;
    if (!recipe || !dwarf_diename(&unit)) continue;
    struct indexing job = {debug, {.unit = unit}};
    dwarf_types_add(&debug->types, &unit, add_function, &job);
    if (!is_program) continue;
    describe_source(&job.source, recipe + strlen(RECIPE_MARK));
    VEC_PUSH(&debug->sources, job.source);
  }
}

struct debuginfo *debuginfo_open(const named_addresses_t *modules) {
  struct debuginfo *debug = xcalloc(1, sizeof *debug);
  VEC_EACH (module, modules) {
    int fd = open(module->name, O_RDONLY | O_CLOEXEC);
    if (fd < 0) continue;
    Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
    VEC_PUSH(&debug->files, (struct debug_file){fd, dwarf});
    if (dwarf) add_units(debug, dwarf, module == modules->items);
  }
  return debug;
}

void debuginfo_close(struct debuginfo *debug) {
  VEC_EACH (source, &debug->sources) {
    free(source->path);
    strings_free(&source->recipe);
    table_free(&source->headers);
  }
  VEC_EACH (file, &debug->files) {
    dwarf_end(file->dwarf);
    close(file->fd);
  }
  dwarf_types_free(&debug->types);
  table_free(&debug->by_hash);
  VEC_FREE(&debug->files);
  VEC_FREE(&debug->sources);
  VEC_FREE(&debug->functions);
  free(debug);
}

const sources_t *debuginfo_sources(const struct debuginfo *debug) { return &debug->sources; }

const struct source *debuginfo_source_at(const struct debuginfo *debug, uint64_t offset) {
  VEC_EACH (source, &debug->sources)
    if (source->recipe.count && dwarf_haspc(&source->unit, offset) > 0) return source;
  return NULL;
}

struct position debuginfo_call_position(const struct source *source, uint64_t offset) {
  Dwarf_Die unit = source->unit;
  Dwarf_Line *row = dwarf_haspc(&unit, offset - 1) > 0 ? dwarf_getsrc_die(&unit, offset - 1) : NULL;
  const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
  int line = 0, column = 0;
  if (!file || dwarf_lineno(row, &line) || dwarf_linecol(row, &column)) return (struct position){0};
  return (struct position){path_absolute(die_text(&unit, DW_AT_comp_dir), file), line, column};
}

const struct function *debuginfo_function(struct debuginfo *debug, const struct source *caller,
                                          uint32_t callee) {
  uint64_t number = table_get(&debug->by_hash, key_in_unit(callee, caller));
  if (!number) number = table_get(&debug->by_hash, callee);
  return number ? dwarf_types_function(&debug->types, &debug->functions.items[number - 1]) : NULL;
}
