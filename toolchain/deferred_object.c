#include "toolchain/deferred_object.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/pool.h"
#include "support/progress.h"
#include "support/text.h"
#include "toolchain/base.h"
#include "toolchain/shared_parse.h"
#include "toolchain/snapshots.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define ORDER_PREFIX "deferred-"
#define ORDER_NAME "order"
#define REQUEST_PREFIX "symsan-"

enum { PARCEL_OBJECT, PARCEL_GCOV_NOTES, PARCEL_NOTE, PARCEL_PARTS };

void order_free(struct variant_order *order) {
  bytes_free(&order->text);
  compilation_note_free(&order->compilation);
  deferred_note_free(&order->note);
  free(order->notes);
  free(order->directory);
}

/* The order is to be freed either way. */
static bool order_parse(enum variant variant, struct span content, struct variant_order *order) {
  *order = (struct variant_order){.variant = variant};
  if (object_is_valid(content)) return false;
  const struct bytes text = order->text = bytes_copy(content.data, content.size);
  if (!compilation_note_decode(&text, &order->compilation) ||
      !deferred_note_decode(&text, &order->note))
    return false;
  order->notes =
      project_store_path(&(struct project){.store = order->note.store}, COMPILATION_NOTES,
                         order->compilation.output, order->compilation.source);
  order->directory =
      xformat("%s/" ORDER_PREFIX "%016" PRIx64, order->notes, bytes_hash(&order->text, 0));
  return true;
}

void orders_add(struct orders *orders, enum variant variant, struct span content) {
  if (object_is_valid(content) ||
      !table_add(&orders->seen, hash_bytes(content.data, content.size, variant)))
    return;
  struct variant_order order;
  if (order_parse(variant, content, &order))
    VEC_PUSH(&orders->list, order);
  else
    order_free(&order);
}

void orders_free(struct orders *orders) {
  VEC_EACH (order, &orders->list)
    order_free(order);
  VEC_FREE(&orders->list);
  table_free(&orders->seen);
}

void orders_forget(const char *notes) {
  strings_t names = {0};
  directory_list(notes, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(notes, *name);
    if (text_after(*name, ORDER_PREFIX)) tree_remove(path);
    free(path);
  }
  strings_free(&names);
}

/* An archive may hold an older object than the one beside it, whose notes must stay. */
static bool is_superseded(const struct variant_order *order) {
  struct bytes object = {0};
  file_read(order->compilation.output, &object);
  spans_t contents = object_variants(span_of(&object), VARIANT_SANITIZER);
  bool is = contents.count;
  VEC_EACH (content, &contents)
    is &= content->size != order->text.size ||
          memcmp(content->data, order->text.data, content->size) != 0;
  VEC_FREE(&contents);
  bytes_free(&object);
  return is;
}

bool order_accept(const struct variant_order *order) {
  char *path = path_absolute(order->directory, ORDER_NAME);
  bool is_current = file_exists(path);
  if (!is_current && (is_current = !is_superseded(order))) {
    free(project_store_directory(&(struct project){.store = order->note.store}, COMPILATION_NOTES,
                                 order->compilation.output, order->compilation.source));
    int lock = deferred_lock(order->notes, ORDER_NAME);
    if (!file_exists(path)) {
      orders_forget(order->notes);
      if (!directory_make(order->directory) ||
          !compilation_note_write(order->notes, &order->compilation))
        die("cannot write in %s: %s", order->notes, strerror(errno));
      write_or_die(path, span_of(&order->text));
    }
    close(lock);
  }
  free(path);
  return is_current;
}

/* Why the order cannot be built as things are, or null. */
static char *find_obstacle(const struct variant_order *order) {
  const struct compilation_note *compilation = &order->compilation;
  if (!file_exists(compilation->directory))
    return xformat("%s is gone, where %s was compiled with " DEFERRED_VARIABLE " unset",
                   compilation->directory, compilation->source);
  if (!order_accept(order))
    return xformat("%s has been compiled again since it was linked or archived",
                   compilation->source);
  char *roles = deferred_roles(order->note.root);
  bool has_same_roles = strcmp(roles, order->note.roles) == 0;
  free(roles);
  if (has_same_roles) return snapshots_check(&order->note);
  return xformat("test-code or library-code in symtest.ini has changed since %s was compiled",
                 compilation->source);
}

static char *variant_path(const struct variant_order *order, const char *prefix,
                          const char *extension) {
  return xformat("%s/%s%s.%s", order->directory, prefix, variant_key(order->variant), extension);
}

/* Where the coverage variant's compilation leaves its other files. */
static char *part_path(const struct variant_order *order, int part) {
  char *name = part == PARCEL_NOTE ? xstrdup(COMPILATION_NOTE_NAME)
                                   : default_output(order->compilation.source, "gcno");
  char *path = path_absolute(order->notes, name);
  free(name);
  return path;
}

/* The object comes last, since it says that all is there. */
static bool unpack_parcel(const struct variant_order *order, const char *path, const char *object) {
  struct bytes parcel = {0};
  spans_t parts = {0};
  if (file_read(path, &parcel)) records_split(span_of(&parcel), &parts);
  bool is_whole = parts.count == PARCEL_PARTS;
  for (int part = PARCEL_OBJECT + 1; is_whole && part < PARCEL_PARTS; part++) {
    char *place = part_path(order, part);
    if (parts.items[part].size) write_or_die(place, parts.items[part]);
    free(place);
  }
  if (is_whole && base_has_variant(order->variant))
    base_note_object(order->notes, order->variant, parts.items[PARCEL_OBJECT]);
  if (is_whole) write_or_die(object, parts.items[PARCEL_OBJECT]);
  VEC_FREE(&parts);
  bytes_free(&parcel);
  unlink(path);
  return is_whole;
}

static void send_request(const struct variant_order *order, const char *object, struct bytes *log) {
  char *request = variant_path(order, REQUEST_PREFIX, "c");
  char *parcel = variant_path(order, REQUEST_PREFIX, "o");
  char *text = xformat("const char request[] = \"%s %s\";\n", path_name(order->directory),
                       variant_key(order->variant));
  write_or_die(request, (struct span){(const uint8_t *)text, strlen(text)});
  char *wrapper = path_installed("bin/symsan-cc");
  char *argv[] = {order->note.cache, wrapper, "-c", request, "-o", parcel, NULL};
  /* ccache distrusts a source that is as new as the request, and turns itself off for the links
   * that it passes on. */
  char *environment[] = {"CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime",
                         "CCACHE_DISABLE", NULL};
  struct command command = {argv, order->directory, environment, .output = log, .errors = log};
  /* A cache that is gone or broken must not cost us the variant. */
  bool is_built = *order->note.cache && process_run(&command) != PROCESS_NOT_STARTED &&
                  unpack_parcel(order, parcel, object);
  command.argv++;
  if (!is_built && (process_run(&command), !unpack_parcel(order, parcel, object)))
    bytes_printf(log, "the %s variant of %s was not built\n", variant_name(order->variant),
                 order->compilation.source);
  unlink(request); /* a project that globs for sources must not find it */
  free(wrapper);
  free(text);
  free(parcel);
  free(request);
}

/* What does not compile is not tried again, but what is only out of date is. */
static void build(const struct variant_order *order, const char *object, struct bytes *log) {
  char *obstacle = find_obstacle(order);
  if (obstacle) {
    bytes_printf(log, "%s; build again\n", obstacle);
    free(obstacle);
    return;
  }
  /* If the sanitizer variant is under way, it will leave half of this one's work done. */
  if (order->variant == VARIANT_COVERAGE && strcmp(order->compilation.language, "c++") == 0)
    close(deferred_lock(order->directory, variant_key(VARIANT_SANITIZER)));
  int lock = deferred_lock(order->directory, variant_key(order->variant));
  if (!file_exists(object)) send_request(order, object, log);
  close(lock);
}

bool order_fetch(enum variant variant, struct span content, struct bytes *result) {
  struct variant_order order;
  bool is_order = order_parse(variant, content, &order);
  char *object = is_order ? variant_path(&order, "", "o") : NULL;
  struct bytes log = {0};
  if (object && !file_exists(object)) build(&order, object, &log);
  if (object && !file_read(object, result)) bytes_append(result, log.data, log.size);
  bytes_free(&log);
  free(object);
  order_free(&order);
  return is_order;
}

struct task {
  const struct variant_order *order;
  char *object;
};

static void run_task(void *tasks, size_t index) {
  const struct task *task = (struct task *)tasks + index;
  struct bytes log = {0};
  build(task->order, task->object, &log);
  bytes_free(&log);
  progress_advance(1);
}

/* The instrumented variant takes longest by far, so the others fill the gaps at the end. */
static int by_variant(const void *a, const void *b) {
  const struct variant_order *x = ((const struct task *)a)->order,
                             *y = ((const struct task *)b)->order;
  return x->variant != y->variant ? (int)x->variant - (int)y->variant : (x > y) - (x < y);
}

void orders_build(const struct orders *orders, unsigned jobs) {
  VEC(struct task) tasks = {0};
  VEC_EACH (order, &orders->list) {
    char *object = variant_path(order, "", "o");
    if (file_exists(object))
      free(object);
    else
      VEC_PUSH(&tasks, (struct task){order, object});
  }
  if (!tasks.count) return;
  VEC_SORT(&tasks, by_variant);
  progress_set(0, tasks.count);
  struct pool *pool = pool_create(jobs);
  pool_for(pool, tasks.count, run_task, tasks.items);
  pool_destroy(pool);
  VEC_EACH (task, &tasks) {
    if (task->order->variant == VARIANT_COVERAGE) shared_parse_discard(task->order->directory);
    free(task->object);
  }
  VEC_FREE(&tasks);
}

const char *request_of(const struct compiler_call *call) {
  const struct argument *source = arguments_find(&call->arguments, ARG_SOURCE);
  char *path = source ? path_absolute(NULL, source->value) : NULL;
  bool is_request = path && matches_any(path, "*/" COMPILATION_NOTES "/*/" ORDER_PREFIX
                                              "*/" REQUEST_PREFIX "*.c");
  free(path);
  return is_request ? source->value : NULL;
}

struct variant_order order_of_request(const char *request) {
  enum variant variant = 0;
  while (variant + 1 < VARIANT_COUNT && !strstr(path_name(request), variant_key(variant)))
    variant++;
  char *absolute = path_absolute(NULL, request), *path = path_absolute(absolute, "../" ORDER_NAME);
  free(absolute);
  struct bytes text = {0};
  struct variant_order order;
  if (!file_read(path, &text) || !order_parse(variant, span_of(&text), &order))
    die("cannot read %s; build again", path);
  bytes_free(&text);
  free(path);
  return order;
}

void order_pack_parcel(const struct variant_order *order, struct span object, const char *parcel) {
  struct bytes packed = {0};
  records_append(&packed, object);
  for (int part = PARCEL_OBJECT + 1; part < PARCEL_PARTS; part++) {
    struct bytes content = {0};
    char *path = part_path(order, part);
    if (order->variant == VARIANT_COVERAGE && object_is_valid(object)) file_read(path, &content);
    records_append(&packed, span_of(&content));
    free(path);
    bytes_free(&content);
  }
  write_or_die(parcel, span_of(&packed));
  bytes_free(&packed);
}
