/* Builds a generated source in the scratch directory, for us to run. */
#pragma once

#include "engine/export/refusal.h"
#include "engine/export/render/source.h"

struct build_result {
  char *executable;         /* null if it could not be built */
  struct refusal *refusals; /* then, for each entry, why it is to blame; or all zero */
  struct refusal failure;   /* or else why none is */
};

/* `stage` tells its directory from those of the host's other builds. */
struct build_result source_build(const struct export_options *options,
                                 const struct generated_source *source, const char *stage);
void build_result_free(struct build_result *result, size_t entry_count);

/* The name of the host's generated source. The caller frees it. */
char *source_file_name(const struct host *host);
