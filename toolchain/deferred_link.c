#include "toolchain/deferred_link.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/machine.h"
#include "support/text.h"

#include <errno.h>
#include <unistd.h>

uint64_t deferred_link_digest(const struct compiler_call *call, struct link_input *const *inputs) {
  uint64_t hash = 0;
  for (size_t i = 0; i < call->arguments.count; i++)
    if (inputs[i]) hash = hash_number(link_input_hash(inputs[i]), hash);
  return hash;
}

/* Null unless the argument is an object. */
static char *kept_path(const char *directory, const arguments_t *arguments, size_t index) {
  const struct argument *argument = &arguments->items[index];
  if (argument->kind != ARG_FILE || !matches_any(argument->value, "*.o *.obj")) return NULL;
  return xformat("%s/%zx.o", directory, (size_t)hash_text(argument->value, 0));
}

void deferred_link_note(const struct compiler_call *call, const char *directory,
                        struct link_input *const *inputs) {
  for (size_t i = 0; i < call->arguments.count; i++) {
    char *kept = kept_path(directory, &call->arguments, i);
    /* Without the link, the object only has to stay. */
    if (kept && link(call->arguments.items[i].value, kept) != 0) errno = 0;
    free(kept);
  }
  struct deferred_note note = deferred_note_of(call, deferred_link_digest(call, inputs));
  struct bytes text = {0};
  deferred_note_encode(&note, &text);
  char *path = path_absolute(directory, DEFERRED_LINK_NOTE);
  write_or_die(path, span_of(&text));
  deferred_mark(call->project.store);
  free(path);
  bytes_free(&text);
  deferred_note_free(&note);
}

bool deferred_link_is_pending(const char *directory) {
  char *path = path_absolute(directory, DEFERRED_LINK_NOTE);
  bool is_pending = file_exists(path);
  free(path);
  return is_pending;
}

bool deferred_link_run(const char *directory, struct bytes *messages) {
  char *program = path_installed("bin/" DEFERRED_PROGRAM);
  char *argv[] = {program, DEFERRED_LINK_OPTION, (char *)directory, NULL};
  int status = process_run(&(struct command){argv, .output = messages, .errors = messages});
  if (status == PROCESS_NOT_STARTED) die("cannot run %s: %s", program, strerror(errno));
  free(program);
  return status == 0;
}

void deferred_link_prepare(const struct compiler_call *call, struct link_input *const *inputs) {
  struct orders orders = {0};
  for (size_t i = 0; i < call->arguments.count; i++) {
    if (!inputs[i]) continue;
    link_input_add_orders(inputs[i], &orders);
    char *directory = link_input_directory(inputs[i]);
    if (directory && deferred_link_is_pending(directory) &&
        !strstr(text_or(getenv(DEFERRED_LINK_WAITING), ""), directory))
      deferred_link_run(directory, NULL);
    free(directory);
  }
  if (orders.list.count) orders_build(&orders, machine_cores(cgroup_limits_read("")));
  orders_free(&orders);
}

void deferred_link_use_kept(const char *directory, arguments_t *arguments) {
  for (size_t i = 0; i < arguments->count; i++) {
    char *kept = kept_path(directory, arguments, i), **value = &arguments->items[i].value;
    if (kept && !file_exists(*value) && file_exists(kept)) {
      free(*value);
      *value = xstrdup(kept);
    }
    free(kept);
  }
}
