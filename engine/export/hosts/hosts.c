/* Makes, names and keeps the hosts of host.h. */
#include "engine/export/escape.h"
#include "engine/export/hosts/details.h"
#include "engine/export/render/frameworks.h"
#include "support/files.h"
#include "support/hash.h"

#include <inttypes.h>
#include <string.h>

struct made_host {
  struct host host;
  struct host_details details;
  struct refusal refusal; /* why it cannot be used */
  bool is_apart;
};

struct hosts {
  const struct export_options *options;
  struct built built;
  strings_t test_sources;
  VEC(struct made_host *) all;
};

struct hosts *hosts_create(const struct export_options *options, const invocations_t *tests) {
  struct hosts *hosts = xcalloc(1, sizeof *hosts);
  strings_t programs = {0};
  VEC_EACH (invocation, tests)
    if (!(*invocation)->api) strings_add_once(&programs, (*invocation)->program);
  hosts->options = options;
  hosts->built = built_read(options->root, options->build, &programs, false);
  VEC_EACH (compilation, &hosts->built.compilations)
    if (source_is_test(options, compilation))
      strings_add_once(&hosts->test_sources, compilation->note.source);
  strings_free(&programs);
  return hosts;
}

static void made_host_free(struct made_host *made) {
  struct host_details *details = &made->details;
  VEC_EACH (addition, &details->additions)
    free(addition->recompiled);
  VEC_FREE(&details->additions);
  VEC_FREE(&details->companions);
  strings_free(&details->directories);
  strings_free(&details->externals);
  build_target_close(&details->target);
  strings_free(&made->host.headers);
  convention_free(&made->host.convention);
  free(made->host.entry_point);
  free(made->host.name);
  refusal_free(&made->refusal);
  free(made);
}

void hosts_destroy(struct hosts *hosts) {
  VEC_EACH (made, &hosts->all)
    made_host_free(*made);
  VEC_FREE(&hosts->all);
  strings_free(&hosts->test_sources);
  built_forget(&hosts->built, hosts->options->scratch);
  built_free(&hosts->built);
  free(hosts);
}

const strings_t *hosts_test_sources(const struct hosts *hosts) { return &hosts->test_sources; }

static bool is_taken(const struct hosts *hosts, const char *name) {
  VEC_EACH (made, &hosts->all)
    if ((*made)->host.name && strcmp((*made)->host.name, name) == 0) return true;
  return false;
}

/* "test" in a file's name is also what makes it test code to the pass. `source` tells apart two
 * hosts that wish for the same name. */
static char *choose_name(const struct hosts *hosts, const char *wish, const char *source) {
  char *word = escape_identifier(wish);
  uint64_t hash = hash_text(wish, 0);
  char *name = strcmp(word, wish) == 0 ? xformat("%s_generated_test", word) : NULL;
  while (!name || is_taken(hosts, name)) {
    if (name) hash = hash_text(source, hash);
    free(name);
    name = xformat("%s_%04" PRIx16 "_generated_test", word, (uint16_t)hash);
  }
  free(word);
  return name;
}

static char *name_after_test(const struct hosts *hosts, const struct made_host *made) {
  const char *file = path_name(made->host.source), *target = made->details.target.name;
  char *stem = xmemdup(file, strcspn(file, "."));
  char *both = strstr(target, stem) ? xstrdup(target) : xformat("%s_%s", target, stem);
  char *name = choose_name(hosts, both, path_shown(hosts->options->root, made->host.source));
  free(both);
  free(stem);
  return name;
}

static struct made_host *add_host(struct hosts *hosts, const struct invocation *invocation) {
  struct made_host *made = xcalloc(1, sizeof *made);
  made->host = (struct host){.invocation = invocation, .details = &made->details};
  made->details = (struct host_details){hosts->options, .built = &hosts->built};
  VEC_PUSH(&hosts->all, made);
  return made;
}

/* A program that only feeds files to the library has none of its own. */
static void find_convention(struct host *host) {
  const struct host_details *details = host->details;
  host->convention = convention_of(host->source, &details->model->note.headers);
  VEC_EACH (other, &details->built->compilations) {
    if (host->convention.style || other->is_cxx != host->is_cxx ||
        !source_is_test(details->options, other))
      continue;
    host->convention = convention_of(other->note.source, &other->note.headers);
    if (!host->convention.header || !path_below(details->options->root, host->convention.header))
      convention_free(&host->convention);
  }
  VEC_EACH (header, &details->model->note.headers)
    if (!host->entry_point) host->entry_point = convention_entry_point(*header);
}

/* Once its model and link are known. */
static struct refusal follow_test(struct made_host *made, const char *program) {
  const struct export_options *options = made->details.options;
  made->host.source = made->details.model->note.source;
  made->host.is_cxx = made->details.model->is_cxx;
  struct refusal refusal = build_target_open(&made->details.target, options->build, program);
  char *shown = path_between(options->root, made->host.source);
  if (!escape_is_plain(shown)) refusal_set(&refusal, REFUSAL_UNSAFE_NAME, shown);
  if (!refusal.reason) host_read_sources(&made->host);
  if (!refusal.reason && framework_is_plain(&made->host)) find_convention(&made->host);
  free(shown);
  return refusal;
}

static const struct host *usable(const struct made_host *made, struct refusal *refusal) {
  if (!made->refusal.reason) return &made->host;
  refusal_set(refusal, made->refusal.reason, made->refusal.detail);
  return NULL;
}

static const struct linking *link_of(const struct built *built, const char *program) {
  char *output = built_output_of(program);
  const struct linking *found = NULL;
  VEC_EACH (link, &built->links)
    if (strcmp(link->note.output, output) == 0) found = link;
  free(output);
  return found;
}

static const struct compilation *compilation_of(const struct built *built,
                                                const struct linking *link, const char *source) {
  VEC_EACH (compilation, &built->compilations) {
    char *rest =
        linking_takes(link, compilation) ? layout_below(compilation->note.source, source) : NULL;
    bool is_same = rest != NULL;
    free(rest);
    if (is_same) return compilation;
  }
  return NULL;
}

const struct host *host_of_test(struct hosts *hosts, const struct invocation *invocation,
                                const char *source, struct refusal *refusal) {
  const struct linking *link = link_of(&hosts->built, invocation->program);
  if (!link) refusal_set(refusal, REFUSAL_NO_LINK_RECIPE, path_name(invocation->program));
  const struct compilation *model = link ? compilation_of(&hosts->built, link, source) : NULL;
  if (!model) {
    refusal_set(refusal, REFUSAL_FOREIGN_SOURCE, NULL);
    return NULL;
  }
  VEC_EACH (each, &hosts->all) {
    const struct host_details *details = &(*each)->details;
    if (!details->driver && details->link == link && details->model == model)
      return usable(*each, refusal);
  }
  struct made_host *made = add_host(hosts, invocation);
  made->details.link = link;
  made->details.model = model;
  made->refusal = follow_test(made, invocation->program);
  if (!made->refusal.reason) made->host.name = name_after_test(hosts, made);
  return usable(made, refusal);
}

/* A project with C headers too has a second driver. */
static const char *wish_of(const struct built_driver *driver, bool is_apart) {
  if (is_apart) return "api_failures";
  return strstr(driver->test, "C++") ? "api_cxx" : "api";
}

const struct host *host_of_driver(struct hosts *hosts, const struct built_driver *driver,
                                  const struct invocation *invocation, bool is_apart,
                                  struct refusal *refusal) {
  VEC_EACH (each, &hosts->all)
    if ((*each)->details.driver == driver && (*each)->is_apart == is_apart)
      return usable(*each, refusal);
  struct made_host *made = add_host(hosts, invocation);
  struct host_details *details = &made->details;
  details->driver = driver;
  made->is_apart = is_apart;
  made->host.is_cxx = driver->api->is_cxx;
  made->host.name = choose_name(hosts, wish_of(driver, is_apart), driver->test);
  host_choose_model(details);
  const struct compilation_note *note = details->model ? &details->model->note : NULL;
  made->refusal = note && details->link ? follow_test(made, details->link->note.output)
                  : note ? build_target_of_object(&details->target, note->directory, note->output)
                         : build_target_of_object(&details->target, hosts->options->build, "");
  if (!made->refusal.reason) made->refusal = host_add_needs(&made->host);
  return usable(made, refusal);
}
