#include "engine/discover/repeats.h"

#include "protocol/variant_note.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

static uint64_t hash_all_but_environment(const struct noted_process *noted) {
  const struct invocation *invocation = noted->invocation;
  uint64_t hash = hash_number(invocation->skip_reason, noted->large_versions);
  hash = hash_text(invocation->program, hash_text(invocation->directory, hash));
  /* Automake's tests share what they explore, as their ids do, but each is listed if it is skipped.
   */
  hash = hash_text(invocation->skip_reason ? invocation_test_shown(invocation) : invocation->test,
                   hash);
  VEC_EACH (argument, &invocation->arguments)
    hash = hash_text(*argument, hash);
  VEC_EACH (file, &invocation->files)
    hash = bytes_hash(&file->content, hash);
  return bytes_hash(&invocation->standard_input, hash);
}

static uint64_t hash_environment(const struct invocation *invocation) {
  uint64_t sum = 0;
  VEC_EACH (variable, &invocation->environment)
    sum += hash_text(*variable, 0);
  return sum;
}

static bool is_process_id(const struct noted_process *noted, const char *digits, size_t count) {
  VEC_EACH (ancestor, &noted->ancestors)
    if (strlen(ancestor->pid) == count && memcmp(ancestor->pid, digits, count) == 0) return true;
  return false;
}

/* "RUN=job-$$" is the same in every shell. */
static uint64_t hash_without_process_ids(const struct noted_process *noted, const char *variable) {
  static const char digits[] = "0123456789";
  uint64_t hash = 0;
  for (size_t size = 0; *variable; variable += size) {
    size = strspn(variable, digits);
    if (!size) size = strcspn(variable, digits);
    hash = hash_bytes(variable, is_process_id(noted, variable, size) ? 0 : size, hash);
  }
  return hash;
}

static bool was_looked_up(const struct noted_process *noted, const char *variable) {
  VEC_EACH (name, &noted->lookups) {
    const char *rest = text_after(variable, *name);
    if (rest && *rest == '=') return true;
  }
  return false;
}

/* Its behaviour shows what a program made of variables that it did not ask getenv for, such as
 * LANG. */
static uint64_t hash_effect_of_environment(const struct noted_process *noted) {
  uint64_t sum = noted->behaviour;
  VEC_EACH (variable, &noted->invocation->environment)
    if (was_looked_up(noted, *variable)) sum += hash_without_process_ids(noted, *variable);
  return sum;
}

static bool is_new(const struct noted_process *noted, struct table *seen) {
  uint64_t rest = hash_number(noted->program_version, hash_all_but_environment(noted));
  if (noted->invocation->skip_reason) return table_add(seen, rest);
  bool new_environment = table_add(seen, hash_number(hash_environment(noted->invocation), rest));
  return new_environment && table_add(seen, hash_number(hash_effect_of_environment(noted), ~rest));
}

static struct invocation *stand_in(const struct invocation *invocation, const struct skip *gap) {
  struct invocation copy = {.test = xstrdup(invocation->test),
                            .harness_test = xstrdup(invocation_test_shown(invocation)),
                            .program = xstrdup(invocation->program),
                            .directory = xstrdup(invocation->directory),
                            .skip_reason = gap->reason,
                            .skip_detail = gap->detail ? xstrdup(gap->detail) : NULL};
  VEC_EACH (variable, &invocation->environment)
    strings_add(&copy.environment, *variable);
  return xmemdup(&copy, sizeof copy);
}

/* The coverage variant of a library does not show with what optimisation the others are built. */
static uint64_t hash_with_own_output(const struct bytes *variant) {
  struct variant_note note;
  struct bytes output = {0};
  if (variant_note_in_file(variant->data, variant->size, &note)) file_read(note.output, &output);
  uint64_t hash = bytes_hash(&output, bytes_hash(variant, 0));
  bytes_free(&output);
  return hash;
}

/* A file that is built again has a new time, and often the same content. */
static uint64_t hash_content(const char *directory, const char *name, struct table *known) {
  char *path = path_absolute(directory, name);
  uint64_t *hash = table_at(known, hash_text(path, 0));
  struct bytes content = {0};
  if (!*hash) {
    file_read(path, &content);
    *hash = hash_with_own_output(&content);
  }
  bytes_free(&content);
  free(path);
  return *hash;
}

static uint64_t fingerprint(const struct noted_process *noted, struct table *contents) {
  const struct invocation *invocation = noted->invocation;
  uint64_t hash = hash_number(hash_effect_of_environment(noted), hash_all_but_environment(noted));
  hash = hash_number(hash_content("/", invocation->program, contents), hash);
  VEC_EACH (name, &noted->loaded)
    hash = hash_number(hash_content(invocation->directory, *name, contents), hash);
  VEC_EACH (file, &invocation->files)
    hash = hash_text(file->path, hash);
  return hash;
}

void take_fingerprints(const noted_processes_t *processes) {
  struct table contents = {0}; /* for a path, the hash of its file */
  VEC_EACH (noted, processes)
    if (noted->loaded.count && !noted->invocation->skip_reason && !deadline_passed())
      noted->invocation->fingerprint = fingerprint(noted, &contents);
  table_free(&contents);
}

invocations_t take_distinct_invocations(noted_processes_t *processes) {
  invocations_t taken = {0};
  struct table seen = {0};
  VEC_EACH (noted, processes) {
    struct invocation *invocation = noted->invocation;
    if (is_new(noted, &seen)) {
      VEC_PUSH(&taken, invocation);
      noted->invocation = NULL;
    }
    uint64_t place =
        hash_text(invocation->program, hash_text(invocation_test_shown(invocation), 0));
    VEC_EACH (gap, &noted->gaps)
      if (!invocation->skip_reason &&
          table_add(&seen, hash_text(text_or(gap->detail, ""), place + gap->reason)))
        VEC_PUSH(&taken, stand_in(invocation, gap));
  }
  table_free(&seen);
  return taken;
}
