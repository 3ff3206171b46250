/* The variant of an archive has all of its members, since code at -O0 may need some that the
 * project's own build does not. */
#include "toolchain/link_input.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "toolchain/base.h"
#include "toolchain/clang.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define THIN_MAGIC "!<thin>\n"

struct link_input {
  char *path;
  enum { INPUT_OBJECT, INPUT_ARCHIVE, INPUT_SHARED } kind;
  spans_t mappings;
  spans_t members;          /* an object is its own only member */
  struct timespec changed;  /* the latest time of any file that was read */
  struct variant_note note; /* of a shared library */
};

/* Empty if the file cannot be read, which the linker will report. */
static struct span map_file(struct link_input *input, const char *path) {
  struct span file = {0};
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return file;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return file;
  void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (data == MAP_FAILED) return file;
  file = (struct span){data, status.st_size};
  VEC_PUSH(&input->mappings, file);
  struct timespec time = status.st_ctim, *latest = &input->changed;
  if (time.tv_sec != latest->tv_sec ? time.tv_sec > latest->tv_sec : time.tv_nsec > latest->tv_nsec)
    *latest = time;
  return file;
}

static bool starts_with(struct span file, const char *magic) {
  return file.size >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

static size_t read_decimal(const char *field, size_t size) {
  size_t number = 0;
  for (size_t i = 0; i < size && field[i] >= '0' && field[i] <= '9'; i++)
    number = 10 * number + (field[i] - '0');
  return number;
}

/* A thin archive has only the member's path, in its table of long names. */
static struct span map_thin_member(struct link_input *input, struct span names, size_t offset) {
  const uint8_t *end =
      offset < names.size ? memmem(names.data + offset, names.size - offset, "/\n", 2) : NULL;
  if (!end) return (struct span){0};
  char *name = xmemdup(names.data + offset, end - names.data - offset);
  char *directory = path_parent(input->path);
  char *path = name[0] == '/' ? xstrdup(name) : xformat("%s/%s", directory, name);
  struct span member = map_file(input, path);
  free(path);
  free(directory);
  free(name);
  return member;
}

static void read_members(struct link_input *input, struct span archive) {
  bool thin = starts_with(archive, THIN_MAGIC);
  struct span names = {0};
  for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= archive.size;) {
    const struct ar_hdr *header = (const struct ar_hdr *)(archive.data + at);
    const char *name = header->ar_name;
    at += sizeof *header;
    bool is_table = name[0] == '/' && (name[1] < '0' || name[1] > '9');
    if (thin && !is_table) {
      size_t offset = read_decimal(name + 1, sizeof header->ar_name - 1);
      VEC_PUSH(&input->members, map_thin_member(input, names, offset));
      continue;
    }
    struct span member = {archive.data + at, read_decimal(header->ar_size, sizeof header->ar_size)};
    if (member.size > archive.size - at) return;
    if (!is_table) VEC_PUSH(&input->members, member);
    if (is_table && name[1] == '/') names = member;
    at += member.size + member.size % 2;
  }
}

struct link_input *link_input_open(const char *path) {
  struct link_input *input = xcalloc(1, sizeof *input);
  input->path = xstrdup(path);
  struct span file = map_file(input, path);
  if (starts_with(file, ARMAG) || starts_with(file, THIN_MAGIC)) {
    input->kind = INPUT_ARCHIVE;
    read_members(input, file);
  } else if (variant_note_in_file(file.data, file.size, &input->note)) {
    input->kind = INPUT_SHARED;
  } else {
    VEC_PUSH(&input->members, file);
  }
  if (link_input_has_variant(input, VARIANT_SANITIZER)) return input;
  link_input_close(input);
  return NULL;
}

void link_input_close(struct link_input *input) {
  if (!input) return;
  VEC_EACH (mapping, &input->mappings)
    munmap((void *)mapping->data, mapping->size);
  VEC_FREE(&input->mappings);
  VEC_FREE(&input->members);
  free(input->path);
  free(input);
}

const char *link_input_path(const struct link_input *input) { return input->path; }

bool link_input_has_variant(const struct link_input *input, enum variant variant) {
  if (input->kind == INPUT_SHARED) return *input->note.paths[variant];
  VEC_EACH (member, &input->members)
    if (object_has_variant(*member, variant)) return true;
  return false;
}

void link_input_add_orders(const struct link_input *input, struct orders *orders) {
  VEC_EACH (member, &input->members) {
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
      spans_t contents = object_variants(*member, variant);
      VEC_EACH (content, &contents)
        orders_add(orders, variant, *content);
      VEC_FREE(&contents);
    }
  }
}

uint64_t link_input_hash(const struct link_input *input) {
  uint64_t hash = 0;
  VEC_EACH (member, &input->members) {
    spans_t contents = object_variants(*member, VARIANT_COVERAGE);
    VEC_EACH (content, &contents)
      hash += hash_bytes(content->data, content->size, 0);
    VEC_FREE(&contents);
  }
  return hash;
}

char *link_input_directory(const struct link_input *input) {
  if (input->kind != INPUT_SHARED) return NULL;
  return path_absolute(input->note.paths[VARIANT_SANITIZER], "../..");
}

/* The variant that an object holds or orders. `storage` is to be freed after its use. */
static struct span resolve(enum variant variant, struct span content, struct bytes *storage) {
  return order_fetch(variant, content, storage) ? span_of(storage) : content;
}

bool link_input_has_base(const struct link_input *input, const struct project *project) {
  char *found = input->kind == INPUT_SHARED
                    ? base_library(project, input->note.paths[VARIANT_COVERAGE])
                    : NULL;
  VEC_EACH (member, &input->members) {
    spans_t objects = object_variants(*member, VARIANT_COVERAGE);
    VEC_EACH (object, &objects) {
      struct bytes storage = {0};
      if (!found) found = base_object(project, resolve(VARIANT_COVERAGE, *object, &storage));
      bytes_free(&storage);
    }
    VEC_FREE(&objects);
  }
  bool has_base = found;
  free(found);
  return has_base;
}

/* False if it is no object, but the messages of a compilation that failed. */
static bool unpack_object(struct span object, const struct project *project, const char *directory,
                          strings_t *paths, struct bytes *log) {
  static unsigned serial;
  struct bytes replacement = {0};
  char *base = base_object(project, object);
  if (base && file_read(base, &replacement)) object = span_of(&replacement);
  bool is_valid = object_is_valid(object);
  if (is_valid) {
    strings_addf(paths, "%s/%u.o", directory, serial++);
    write_or_die(paths->items[paths->count - 1], object);
  } else {
    bytes_append(log, object.data, object.size);
  }
  bytes_free(&replacement);
  free(base);
  return is_valid;
}

/* Writes each member's variants, or the member itself if it has none, into the directory. */
static bool unpack(const struct link_input *input, enum variant variant,
                   const struct project *project, const char *directory, strings_t *paths,
                   struct bytes *log) {
  bool whole = true;
  VEC_EACH (member, &input->members) {
    spans_t objects = object_variants(*member, variant);
    if (!objects.count && object_is_valid(*member)) VEC_PUSH(&objects, *member);
    VEC_EACH (object, &objects) {
      struct bytes storage = {0};
      whole &= unpack_object(resolve(variant, *object, &storage), project, directory, paths, log);
      bytes_free(&storage);
    }
    VEC_FREE(&objects);
  }
  return whole;
}

/* Makes the archive's variant at `path`, unless that is up to date: it is given the time of what it
 * was made from. Parallel links may each make it, so it is renamed into place. */
static bool update_archive(const struct link_input *input, enum variant variant,
                           const struct project *project, const char *path, const char *scratch,
                           struct bytes *log) {
  struct stat status;
  if (stat(path, &status) == 0 && status.st_mtim.tv_sec == input->changed.tv_sec &&
      status.st_mtim.tv_nsec == input->changed.tv_nsec)
    return true;
  char *fresh = xformat("%s/fresh.a", scratch);
  strings_t words = {0};
  strings_add(&words, SYMTEST_LLVM_BINDIR "/llvm-ar");
  strings_add(&words, "qcs");
  strings_add(&words, fresh);
  bool made = unpack(input, variant, project, scratch, &words, log) &&
              tool_run(&words, &(struct command){.output = log, .errors = log}) == 0;
  if (made && (utimensat(AT_FDCWD, fresh, (struct timespec[]){input->changed, input->changed}, 0) ||
               rename(fresh, path)))
    die("cannot write %s: %s", path, strerror(errno));
  strings_free(&words);
  free(fresh);
  return made;
}

bool link_input_variants(const struct link_input *input, enum variant variant,
                         const struct project *project, const char *scratch, strings_t *paths,
                         struct bytes *log) {
  if (input->kind == INPUT_OBJECT) return unpack(input, variant, project, scratch, paths, log);
  if (input->kind == INPUT_SHARED) {
    char *base = base_library(project, input->note.paths[variant]);
    strings_add(paths, base ? base : input->note.paths[variant]);
    free(base);
    const char *path = paths->items[paths->count - 1];
    if (file_exists(path)) return true;
    bytes_printf(log,
                 "%s has lost its %s variant: link it again, or see %s" VARIANT_LOG_SUFFIX "\n",
                 input->path, variant_name(variant), path);
    return false;
  }
  char *parent = project_store_directory(project, "archives", input->path, NULL);
  char *directory = path_absolute(parent, variant_key(variant));
  directory_make(directory);
  /* The name is kept for the sake of --exclude-libs. */
  strings_addf(paths, "%s/%s", directory, path_name(input->path));
  free(directory);
  free(parent);
  return update_archive(input, variant, project, paths->items[paths->count - 1], scratch, log);
}
