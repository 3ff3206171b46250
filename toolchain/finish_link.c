#include "toolchain/finish_link.h"

#include "support/files.h"
#include "support/text.h"
#include "toolchain/deferred_link.h"
#include "toolchain/link.h"

#include <unistd.h>

static void remove_kept_objects(const char *directory) {
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    if (matches_any(*name, "*.o")) unlink(path);
    free(path);
  }
  strings_free(&names);
}

/* No lock is held while other links are waited for. */
static void finish(const char *directory, const struct link_note *linked,
                   const struct deferred_note *note, const char *note_path) {
  char **command = linked->command.items;
  struct compiler_call call;
  bool has_call =
      deferred_resume(note, command[LINK_COMMAND_DIRECTORY], command[LINK_COMMAND_LANGUAGE],
                      command + LINK_COMMAND_ARGUMENTS, &call);
  if (has_call) deferred_link_use_kept(directory, &call.arguments);
  struct link_input **inputs = has_call ? link_open_inputs(&call) : NULL;
  bool is_same =
      has_call && deferred_link_digest(&call, inputs) == strtoull(note->digest, NULL, 16);
  if (is_same) deferred_link_prepare(&call, inputs);
  int lock = deferred_lock(directory, DEFERRED_LINK_NOTE);
  if (file_exists(note_path) && is_same)
    link_noted_variants(&call, linked, directory, inputs);
  else if (file_exists(note_path))
    link_give_up(linked, "what it was linked from has changed or is gone; build again\n");
  unlink(note_path);
  remove_kept_objects(directory);
  close(lock);
  if (!has_call) return;
  link_close_inputs(&call, inputs);
  compiler_call_free(&call);
}

void finish_link(const char *directory) {
  char *waiting = xformat("%s:%s", text_or(getenv(DEFERRED_LINK_WAITING), ""), directory);
  setenv(DEFERRED_LINK_WAITING, waiting, 1);
  char *path = path_absolute(directory, DEFERRED_LINK_NOTE);
  struct bytes text = {0};
  if (file_read(path, &text)) {
    struct deferred_note note;
    struct link_note linked;
    if (!deferred_note_decode(&text, &note) || !link_note_read(directory, &linked) ||
        linked.command.count < LINK_COMMAND_ARGUMENTS || linked.variants.count != VARIANT_COUNT)
      die("%s is damaged; remove it, and build again", directory);
    finish(directory, &linked, &note, path);
    link_note_free(&linked);
    deferred_note_free(&note);
  }
  bytes_free(&text);
  free(path);
  free(waiting);
}
