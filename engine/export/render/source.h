/* Writes a generated source: its includes, its tests in the host's framework, and its main. */
#pragma once

#include "engine/export/render/frameworks.h"
#include "engine/export/test.h"

/* One test of the framework's. It may have several of ours, as rows or blocks. */
struct source_entry {
  char *name, *suite; /* as the framework has them */
  char *comment;      /* or null */
  strings_t lines;
  const struct draft *draft; /* that has its fixture */
  unsigned blocks;           /* that its lines are in, if it has several */
  bool is_held;              /* it runs only if it is named */
};

struct generated_source {
  const struct host *host;
  const char *root;
  enum inclusion inclusion;
  VEC(struct source_entry) entries;
  VEC(const struct draft *) drafts; /* all, for their headers and definitions */
  bool is_probe;
  bool follows_convention; /* its assertions are those of the host's */
  bool can_pick_any;       /* main runs any test that is named, and not only those that are held */
};

struct bytes source_render(const struct generated_source *source);
void source_free(struct generated_source *source);

/* The arguments that run one entry; or with null, all that are not held. */
strings_t source_arguments(const struct generated_source *source, const struct source_entry *entry);

/* Whether this line of the rendered text is the entry's, or of a definition that it needs. */
bool source_entry_has(const struct generated_source *source, const struct source_entry *entry,
                      const char *text, unsigned long line);

/* Whether its main takes the name of the entry to run from a file, whatever its argument is. */
bool source_reads_name_from_file(const struct generated_source *source);
