#include "engine/driver/providers.h"

#include "engine/api/parse.h"
#include "engine/debuginfo/symbolizer.h"
#include "engine/driver/symbols.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

enum rank { RANK_TESTED, RANK_LIBRARY, RANK_OBJECT, RANK_RUN_PROGRAM, RANK_OTHER_PROGRAM };

struct provider {
  char *path; /* of the library, archive or object */
  struct symbols symbols;
  const struct compilation *compilation; /* that made it, if that is known */
  const struct linking *link;            /* that made a shared library */
  enum rank rank;
  bool is_library; /* and not test code */
  bool is_chosen, is_given_up;
};

struct providers {
  const struct built *built;
  VEC(struct provider) all;      /* the best first */
  struct table defined;          /* by the chosen ones: a symbol's hash to DEFINED_* */
  struct table library_in_tests; /* the hashes of functions' names as people write them */
};

enum { DEFINED_WEAKLY = 1, DEFINED_STRONGLY = 2, DEFINED_HIDDEN = 4 };

static bool defines(const struct provider *provider, const char *symbol) {
  return strings_have(&provider->symbols.strong, symbol) ||
         strings_have(&provider->symbols.weak, symbol);
}

static uint64_t how_defined(const struct providers *providers, const char *symbol) {
  return table_get(&providers->defined, hash_text(symbol, 0));
}

static bool is_defined(const struct providers *providers, const char *symbol) {
  return how_defined(providers, symbol) & (DEFINED_WEAKLY | DEFINED_STRONGLY);
}

/* A constructor has several linkage names, and one such name. */
static uint64_t hash_demangled(const char *symbol) {
  char *name = symbolizer_demangle(symbol);
  uint64_t hash = hash_text(name, 0);
  free(name);
  return hash;
}

static bool takes(const struct linking *link, const struct provider *provider) {
  bool is_object = !provider->link && !provider->symbols.member;
  return is_object ? linking_takes(link, provider->compilation)
                   : strings_have(&link->note.inputs, provider->path);
}

static void add(struct providers *providers, const char *path, struct provider provider) {
  bool is_run = false, is_object = !provider.link && !provider.symbols.member;
  provider.path = xstrdup(path);
  VEC_EACH (link, &providers->built->links)
    is_run = is_run || (link->is_run && takes(link, &provider));
  if (!provider.is_library || defines(&provider, "main"))
    provider.rank = is_run ? RANK_RUN_PROGRAM : RANK_OTHER_PROGRAM;
  else
    provider.rank = is_run ? RANK_TESTED : is_object ? RANK_OBJECT : RANK_LIBRARY;
  VEC_PUSH(&providers->all, provider);
}

static void add_object(struct providers *providers, const struct compilation *compilation) {
  members_t members = symbols_read(compilation->object);
  VEC_EACH (symbols, &members)
    add(providers, compilation->object,
        (struct provider){.symbols = *symbols,
                          .compilation = compilation,
                          .is_library = compilation->role == ROLE_LIBRARY});
  VEC_FREE(&members);
}

/* A link may name the library by a symbolic link, such as libx.so for libx.so.1.2. */
static const char *name_in_links(const struct built *built, const char *output) {
  char *real = realpath(output, NULL);
  const char *name = output;
  VEC_EACH (link, &built->links) {
    VEC_EACH (input, &link->note.inputs) {
      char *other = link->is_run && strstr(*input, ".so") ? realpath(*input, NULL) : NULL;
      if (real && other && strcmp(real, other) == 0) name = *input;
      free(other);
    }
  }
  free(real);
  return name;
}

static void add_shared(struct providers *providers, const struct linking *link) {
  const struct built *built = providers->built;
  bool has_library = false, has_other = false;
  VEC_EACH (compilation, &built->compilations)
    if (linking_takes(link, compilation))
      *(compilation->role == ROLE_LIBRARY ? &has_library : &has_other) = true;
  members_t members = symbols_read(link->note.output);
  VEC_EACH (symbols, &members)
    add(providers, name_in_links(built, link->note.output),
        (struct provider){
            .symbols = *symbols, .link = link, .is_library = has_library || !has_other});
  VEC_FREE(&members);
}

/* An archive does not say where a member came from: it is taken for the object that has its name
 * and its symbols, or else its name. */
static const struct compilation *origin_of(const struct providers *providers,
                                           const struct symbols *member) {
  const struct compilation *origin = NULL;
  VEC_EACH (compilation, &providers->built->compilations)
    if (!origin && strcmp(path_name(compilation->note.output), member->member) == 0)
      origin = compilation;
  VEC_EACH (object, &providers->all) {
    const strings_t *strong = &object->symbols.strong;
    if (object->link || object->symbols.member ||
        strcmp(path_name(object->path), member->member) != 0 ||
        strong->count != member->strong.count)
      continue;
    if (!strong->count || strcmp(strong->items[0], member->strong.items[0]) == 0)
      return object->compilation;
  }
  return origin;
}

static void add_archive(struct providers *providers, const char *path) {
  members_t members = symbols_read(path);
  bool is_ours = false;
  VEC_EACH (symbols, &members)
    is_ours |= symbols->is_ours && symbols->member;
  VEC_EACH (symbols, &members) {
    const struct compilation *origin = is_ours ? origin_of(providers, symbols) : NULL;
    if (is_ours)
      add(providers, path,
          (struct provider){.symbols = *symbols,
                            .compilation = origin,
                            .is_library = !origin || origin->role == ROLE_LIBRARY});
    else
      symbols_free(symbols);
  }
  VEC_FREE(&members);
}

static void add_archives_among(const strings_t *paths, strings_t *archives) {
  VEC_EACH (path, paths)
    if (name_in(*path, "*.a")) strings_add_once(archives, *path);
}

static strings_t list_archives(const struct built *built) {
  strings_t archives = {0};
  VEC_EACH (link, &built->links)
    add_archives_among(&link->note.inputs, &archives);
  add_archives_among(&built->files, &archives);
  VEC_EACH (file, &built->files) {
    strings_t names = {0}, paths = {0};
    if (strcmp(path_name(*file), ".libs") == 0) directory_list(*file, &names); /* libtool's */
    VEC_EACH (name, &names)
      strings_addf(&paths, "%s/%s", *file, *name);
    add_archives_among(&paths, &archives);
    strings_free(&paths);
    strings_free(&names);
  }
  return archives;
}

/* Of two shared libraries, the smaller is the one that a function belongs to: the other is a
 * binding for C++, say, that has a copy. */
static int by_rank(const void *a, const void *b) {
  const struct provider *x = a, *y = b;
  if (x->rank != y->rank) return x->rank < y->rank ? -1 : 1;
  if (!x->link != !y->link) return x->link ? -1 : 1;
  size_t x_size = x->symbols.strong.count, y_size = y->symbols.strong.count;
  if (x->link && x_size != y_size) return x_size < y_size ? -1 : 1;
  if (!x->symbols.member != !y->symbols.member) return x->symbols.member ? -1 : 1;
  int order = strcmp(x->path, y->path);
  return order || !x->symbols.member ? order : strcmp(x->symbols.member, y->symbols.member);
}

struct providers *providers_list(const struct built *built, const struct sites *sites) {
  struct providers *providers = xcalloc(1, sizeof *providers);
  providers->built = built;
  VEC_EACH (compilation, &built->compilations)
    add_object(providers, compilation);
  VEC_EACH (link, &built->links)
    if (link->is_shared) add_shared(providers, link);
  strings_t archives = list_archives(built);
  VEC_EACH (archive, &archives)
    add_archive(providers, *archive);
  strings_free(&archives);
  VEC_SORT(&providers->all, by_rank);
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind == SITE_ENTRY && site->role == ROLE_LIBRARY)
      table_add(&providers->library_in_tests, hash_demangled(site->function));
  }
  return providers;
}

void providers_destroy(struct providers *providers) {
  VEC_EACH (provider, &providers->all) {
    symbols_free(&provider->symbols);
    free(provider->path);
  }
  VEC_FREE(&providers->all);
  table_free(&providers->defined);
  table_free(&providers->library_in_tests);
  free(providers);
}

static void note_defined(struct providers *providers, const strings_t *symbols, uint64_t how) {
  VEC_EACH (symbol, symbols)
    *table_at(&providers->defined, hash_text(*symbol, 0)) |= how;
}

static void choose(struct providers *providers, struct provider *provider) {
  provider->is_chosen = true;
  note_defined(providers, &provider->symbols.strong, DEFINED_STRONGLY);
  note_defined(providers, &provider->symbols.weak, DEFINED_WEAKLY);
  note_defined(providers, &provider->symbols.hidden, DEFINED_HIDDEN);
}

static bool is_of_library(const struct providers *providers, const struct provider *provider,
                          const char *symbol) {
  return provider->is_library || table_get(&providers->library_in_tests, hash_demangled(symbol));
}

/* Whether it is another build of code that is chosen already. Two shared libraries may overlap,
 * since the loader makes one of each function. */
static bool is_second_copy(const struct providers *providers, const struct provider *provider) {
  VEC_EACH (symbol, &provider->symbols.strong)
    if (!provider->link && (how_defined(providers, *symbol) & DEFINED_STRONGLY) &&
        strcmp(*symbol, "main") != 0 && is_of_library(providers, provider, *symbol))
      return true;
  return false;
}

/* What providers_choose knows of a symbol that the API needs. */
enum { WANTED = 1, WANTED_AND_TEST_CODE };

static bool adds_to_api(const struct providers *providers, const struct provider *provider,
                        const strings_t *symbols, struct table *wanted) {
  bool adds = false;
  VEC_EACH (symbol, symbols) {
    uint64_t hash = hash_text(*symbol, 0);
    if (!table_get(wanted, hash) || is_defined(providers, *symbol)) continue;
    if (is_of_library(providers, provider, *symbol))
      adds |= provider->link || !how_defined(providers, *symbol);
    else
      *table_at(wanted, hash) = WANTED_AND_TEST_CODE;
  }
  return adds;
}

static bool needs_provider(const struct api_function *function) {
  return !function->is_inline && function->symbol;
}

void providers_choose(struct providers *providers, struct api *api) {
  struct table wanted = {0};
  VEC_EACH (function, &api->functions)
    if (needs_provider(function)) table_add(&wanted, hash_text(function->symbol, 0));
  VEC_EACH (provider, &providers->all)
    if ((adds_to_api(providers, provider, &provider->symbols.strong, &wanted) ||
         adds_to_api(providers, provider, &provider->symbols.weak, &wanted)) &&
        !is_second_copy(providers, provider))
      choose(providers, provider);

  size_t kept = 0;
  VEC_EACH (function, &api->functions) {
    const char *symbol = function->symbol ? function->symbol : "";
    if (table_get(&wanted, hash_text(symbol, 0)) == WANTED_AND_TEST_CODE ||
        built_role(providers->built, function->header, function->name, symbol) != ROLE_LIBRARY) {
      api_function_free(function);
      continue;
    }
    if (!function->uncallable && needs_provider(function) && !is_defined(providers, symbol))
      function->uncallable = UNCALLABLE_UNDEFINED;
    api->functions.items[kept++] = *function;
  }
  api->functions.count = kept;
  api_mark_unreachable(api);
  table_free(&wanted);
}

static bool any_in(const strings_t *symbols, const struct table *set) {
  VEC_EACH (symbol, symbols)
    if (table_get(set, hash_text(*symbol, 0))) return true;
  return false;
}

static void add_undefined(const struct providers *providers, const strings_t *symbols,
                          struct table *needed) {
  VEC_EACH (symbol, symbols)
    if (!is_defined(providers, *symbol)) table_add(needed, hash_text(*symbol, 0));
}

/* The best provider up to that rank which defines a symbol that is still undefined, or null. */
static struct provider *best_for(struct providers *providers, const strings_t *symbols,
                                 bool also_for_chosen, enum rank last) {
  struct table needed = {0};
  add_undefined(providers, symbols, &needed);
  VEC_EACH (provider, &providers->all)
    if (also_for_chosen && provider->is_chosen)
      add_undefined(providers, &provider->symbols.undefined, &needed);
  struct provider *best = NULL;
  VEC_EACH (provider, &providers->all)
    if (!best && !provider->is_chosen && !provider->is_given_up && provider->rank <= last &&
        (any_in(&provider->symbols.strong, &needed) || any_in(&provider->symbols.weak, &needed)))
      best = provider;
  table_free(&needed);
  return best;
}

static bool choose_all_for(struct providers *providers, const strings_t *symbols,
                           bool also_for_chosen, enum rank last) {
  bool any = false;
  for (struct provider *best; (best = best_for(providers, symbols, also_for_chosen, last));
       any = true)
    choose(providers, best);
  return any;
}

void providers_serve(struct providers *providers, const char *object) {
  members_t members = symbols_read(object);
  VEC_EACH (symbols, &members) {
    choose_all_for(providers, &symbols->undefined, true, RANK_TESTED);
    symbols_free(symbols);
  }
  VEC_FREE(&members);
}

/* Test code is taken only for what the linker has missed, so that a test's stub never stands in for
 * a function of the system or of another library. */
bool providers_resolve(struct providers *providers, const strings_t *missing) {
  bool any = choose_all_for(providers, missing, false, RANK_OTHER_PROGRAM);
  if (any) choose_all_for(providers, missing, true, RANK_OBJECT);
  return any;
}

/* The linker may have taken a member of an archive that was not chosen. */
static bool is_in_link(const struct providers *providers, const struct provider *provider) {
  VEC_EACH (other, &providers->all)
    if (other->is_chosen && strcmp(other->path, provider->path) == 0) return true;
  return false;
}

static bool needs_any(const struct provider *provider, const strings_t *missing) {
  VEC_EACH (symbol, missing)
    if (strings_have(&provider->symbols.undefined, *symbol)) return true;
  return false;
}

void providers_give_up(struct providers *providers, strings_t *missing) {
  for (bool grew = true; grew;) {
    grew = false;
    VEC_EACH (provider, &providers->all) {
      if (provider->is_given_up || !needs_any(provider, missing) ||
          !is_in_link(providers, provider))
        continue;
      provider->is_given_up = grew = true;
      VEC_EACH (symbol, &provider->symbols.strong)
        strings_add_once(missing, *symbol);
    }
  }
  VEC_EACH (provider, &providers->all)
    provider->is_chosen &= !provider->is_given_up;
}

static void add_externals(const strings_t *words, struct link_plan *plan) {
  VEC_EACH (word, words)
    strings_add_once(&plan->externals, *word);
}

static bool has_part(const struct link_plan *plan, const char *path) {
  VEC_EACH (part, &plan->parts)
    if (part->path && strcmp(part->path, path) == 0) return true;
  return false;
}

struct link_plan providers_plan(const struct providers *providers) {
  struct link_plan plan = {0};
  VEC_EACH (provider, &providers->all) {
    if (!provider->is_chosen) continue;
    const struct compilation *compilation = provider->compilation;
    if (compilation) add_externals(&compilation->note.externals, &plan);
    if (has_part(&plan, provider->path)) continue;
    bool is_source = compilation && compilation->is_linked && !provider->symbols.member;
    VEC_PUSH(&plan.parts, (struct link_part){is_source ? NULL : provider->path, compilation});
    VEC_EACH (link, &providers->built->links)
      if (link == provider->link || takes(link, provider))
        add_externals(&link->note.externals, &plan);
  }
  /* A header-only library needs what its tests do. */
  VEC_EACH (link, &providers->built->links)
    if (!plan.parts.count && link->is_run) add_externals(&link->note.externals, &plan);
  return plan;
}

void link_plan_free(struct link_plan *plan) {
  VEC_FREE(&plan->parts);
  strings_free(&plan->externals);
}

strings_t providers_idle_fuzz_targets(const struct providers *providers) {
  strings_t programs = {0};
  VEC_EACH (provider, &providers->all) {
    if (provider->link || !defines(provider, "LLVMFuzzerTestOneInput")) continue;
    VEC_EACH (link, &providers->built->links)
      if (!link->is_shared && !link->is_run && takes(link, provider))
        strings_add_once(&programs, link->note.output);
  }
  return programs;
}
