/* Files, lines and functions stay sorted, so each is there once,
 * however many objects it was compiled into. */
#include "report/coverage/hit_counts.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

typedef int compare_t(const void *key, const void *item);

/* The index of the first item that is not below the key. */
static size_t position(const void *key, const void *items, size_t count, size_t size,
                       compare_t *compare) {
  size_t low = 0;
  while (low < count) {
    size_t middle = (low + count) / 2;
    if (compare(key, (const char *)items + middle * size) > 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* Makes room for an item with this key, in a vector that has the capacity. */
static void *open_gap(const void *key, void *items, size_t *count, size_t size,
                      compare_t *compare) {
  size_t index = position(key, items, *count, size, compare);
  char *gap = (char *)items + index * size;
  memmove(gap + size, gap, ((*count)++ - index) * size);
  return gap;
}

#define INSERT(vec, key, compare)                                                                  \
  (VEC_RESERVE(vec, (vec)->count + 1),                                                             \
   open_gap(key, (vec)->items, &(vec)->count, sizeof *(vec)->items, compare))

static int by_name(const void *name, const void *function) {
  return strcmp(name, ((const struct function_coverage *)function)->name);
}

struct file_coverage *coverage_file(struct results *results, const char *path) {
  struct file_coverage *file = results_find_file(results, path);
  if (file) return file;
  file = INSERT(&results->files, path, results_by_path);
  *file = (struct file_coverage){.path = xstrdup(path)};
  return file;
}

struct line_coverage *coverage_line(struct file_coverage *file, uint32_t number) {
  struct line_coverage *line = results_find_line(file, number);
  if (line) return line;
  line = INSERT(&file->lines, &number, results_by_number);
  *line = (struct line_coverage){.number = number};
  return line;
}

struct hits *coverage_branch(struct line_coverage *line, size_t index) {
  while (line->branches.count <= index)
    VEC_PUSH(&line->branches, (struct hits){0});
  return &line->branches.items[index];
}

struct function_coverage *coverage_function(struct file_coverage *file, const char *name,
                                            uint32_t line) {
  struct function_coverage *function = VEC_FIND(&file->functions, name, by_name);
  if (!function) {
    function = INSERT(&file->functions, name, by_name);
    *function = (struct function_coverage){.name = xstrdup(name), .line = line};
  }
  if (line < function->line) function->line = line;
  return function;
}

uint64_t coverage_digest(const struct bytes *source) {
  uint64_t digest = 1;
  for (const char *line = bytes_text(source); *line;) {
    size_t size = strcspn(line, "\n");
    digest = hash_bytes(line, text_after(line, "#line ") ? 0 : size, digest);
    line += size + (line[size] != 0);
  }
  return digest;
}

uint64_t coverage_digest_file(const char *root, const char *path) {
  char *absolute = path_absolute(root, path);
  struct bytes source = {0};
  uint64_t digest = file_read(absolute, &source) ? coverage_digest(&source) : 0;
  bytes_free(&source);
  free(absolute);
  return digest;
}

static void count_hits(struct tally *before, struct tally *after, struct hits hits) {
  *before = (struct tally){before->covered + (hits.before > 0), before->total + 1};
  *after = (struct tally){after->covered + (hits.after > 0), after->total + 1};
}

static void count_line(struct coverage *before, struct coverage *after,
                       const struct line_coverage *line) {
  count_hits(&before->lines, &after->lines, line->hits);
  VEC_EACH (branch, &line->branches)
    count_hits(&before->branches, &after->branches, *branch);
}

void coverage_count(struct results *results) {
  results->before = results->after = (struct coverage){0};
  VEC_EACH (file, &results->files) {
    file->before = file->after = (struct coverage){0};
    file->new_lines.count = 0;
    VEC_EACH (line, &file->lines) {
      count_line(&file->before, &file->after, line);
      count_line(&results->before, &results->after, line);
      if (line->hits.after && !line->hits.before) VEC_PUSH(&file->new_lines, line->number);
    }
  }
}
