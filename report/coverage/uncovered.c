/* The counts hold no call graph, so a function's callers are the lines of code that name it. That
 * is trusted only for a name that no other function has. */
#include "report/coverage/uncovered.h"

#include "report/coverage/guards.h"
#include "report/formats/descriptions.h"
#include "report/formats/short_names.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_PIECES = 10 };

/* The functions that start at one line, such as a template's instances. */
struct function {
  char *name;   /* demangled */
  char *scoped; /* that less its result, template arguments and parameters */
  uint32_t line;
  bool is_entered;
};

struct mention {
  struct frame place;  /* it owns nothing */
  struct piece *piece; /* that has the line; null if the line is reached */
};

struct piece {
  const struct source_lines *source;
  const struct function *function;
  uint32_t first, last;
  uint64_t lines, helpers;
  const struct public_function *declaration;
  VEC(struct mention) mentions;
  struct piece *caller; /* the piece that it is a helper of, or null */
};

struct source_file {
  struct source_lines source;
  VEC(struct function) functions; /* by line */
  VEC(struct piece) pieces;       /* by line */
};

typedef VEC(struct source_file) source_files_t;
typedef VEC(struct piece *) piece_list_t;

/* "ns::Pool::get" of "int ns::Pool<8>::get<int>(char) const" */
static char *scoped_name(const char *demangled) {
  char *name = short_names(demangled);
  struct bytes scoped = bytes_copy("", 0);
  int depth = 0;
  for (const char *c = name; *c && (depth || *c != '('); c++) {
    if (!depth && text_after(c, "operator") && !isalnum((unsigned char)c[strlen("operator")])) {
      bytes_append(&scoped, c, strcspn(c + strlen("operator("), "(") + strlen("operator("));
      break;
    }
    depth += *c == '<';
    if (!depth && *c == ' ') bytes_resize(&scoped, 0);
    if (!depth && *c != ' ') bytes_append(&scoped, c, 1);
    depth -= *c == '>';
  }
  free(name);
  return (char *)scoped.data;
}

static const char *bare_name(const char *scoped) {
  const char *colon = strrchr(scoped, ':');
  return colon ? colon + 1 : scoped;
}

/* A constructor, a destructor or an operator is called without being named. */
static bool is_called_by_name(const char *scoped) {
  const char *bare = bare_name(scoped);
  size_t size = strlen(bare), start = bare - scoped;
  bool constructs = start >= size + 2 && strncmp(bare - 2 - size, bare, size) == 0;
  return !constructs && *bare != '~' && !text_after(bare, "operator");
}

static int by_line(const void *a, const void *b) {
  const struct function *x = a, *y = b;
  return x->line != y->line ? (x->line > y->line) - (x->line < y->line) : strcmp(x->name, y->name);
}

static void function_free(struct function *function) {
  free(function->name);
  free(function->scoped);
}

/* A lambda counts as a part of the function around it. */
static void list_functions(struct source_file *file, demangler *demangle) {
  VEC_EACH (each, &file->source.coverage->functions) {
    char *name = demangle(text_or(each->name, "??"));
    if (strstr(name, "::{lambda(") || strstr(name, "::'lambda") || strstr(name, "::$_"))
      free(name);
    else
      VEC_PUSH(&file->functions,
               (struct function){name, scoped_name(name), each->line, each->hits.after > 0});
  }
  VEC_SORT(&file->functions, by_line);
  size_t count = 0;
  VEC_EACH (function, &file->functions) {
    if (count && file->functions.items[count - 1].line == function->line) {
      file->functions.items[count - 1].is_entered |= function->is_entered;
      function_free(function);
    } else {
      file->functions.items[count++] = *function;
    }
  }
  file->functions.count = count;
}

/* The last that starts at or before the line, or null. */
static const struct function *function_at(const struct source_file *file, uint32_t line) {
  size_t low = 0;
  for (size_t high = file->functions.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (file->functions.items[middle].line <= line)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &file->functions.items[low - 1] : NULL;
}

static bool continues(const struct piece *piece, const struct function *function, uint32_t line) {
  return piece && piece->function == function &&
         !(function->is_entered &&
           guard_differs(piece->source, function->line, piece->first, line));
}

static void list_pieces(struct source_file *file) {
  struct piece *piece = NULL;
  VEC_EACH (line, &file->source.coverage->lines) {
    const struct function *function = line->hits.after ? NULL : function_at(file, line->number);
    if (!function) {
      piece = NULL;
      continue;
    }
    if (!continues(piece, function, line->number))
      VEC_PUSH(&file->pieces, (struct piece){&file->source, function, .first = line->number});
    piece = &file->pieces.items[file->pieces.count - 1];
    piece->last = line->number;
    piece->lines++;
  }
}

static int line_in_piece(const void *number, const void *item) {
  uint32_t line = *(const uint32_t *)number;
  const struct piece *piece = item;
  return (line > piece->last) - (line < piece->first);
}

/* For the hash of a name, the piece that is the only function of that name. */
static struct table index_by_name(const source_files_t *files) {
  struct table counts = {0}, pieces = {0};
  VEC_EACH (file, files)
    VEC_EACH (function, &file->functions)
      ++*table_at(&counts, hash_text(bare_name(function->scoped), 0));
  VEC_EACH (file, files) {
    VEC_EACH (piece, &file->pieces) {
      uint64_t key = hash_text(bare_name(piece->function->scoped), 0);
      if (!piece->function->is_entered && is_called_by_name(piece->function->scoped) &&
          table_get(&counts, key) == 1)
        *table_at(&pieces, key) = (uintptr_t)piece;
    }
  }
  table_free(&counts);
  return pieces;
}

static void note_mentions(const struct source_file *file, uint32_t number,
                          const struct table *by_name) {
  const struct function *function = function_at(file, number);
  char *text = xstrdup(source_line(&file->source, number));
  for (char *c = text; *c; c++)
    if (!isalnum((unsigned char)*c) && *c != '_') *c = ' ';
  for (char *rest = text, *word; function && (word = strsep(&rest, " "));) {
    struct piece *named = *word ? (struct piece *)table_get(by_name, hash_text(word, 0)) : NULL;
    if (named && named->function != function)
      VEC_PUSH(&named->mentions,
               (struct mention){{function->name, file->source.coverage->path, number},
                                VEC_FIND(&file->pieces, &number, line_in_piece)});
  }
  free(text);
}

static struct piece *root_of(struct piece *piece) {
  while (piece && piece->caller)
    piece = piece->caller;
  return piece;
}

/* The one piece that all of its callers belong to, or null. */
static struct piece *only_caller(const struct piece *piece) {
  struct piece *only = NULL;
  VEC_EACH (mention, &piece->mentions) {
    struct piece *root = root_of(mention->piece);
    if (root == piece) continue;
    if (!root || (only && root != only)) return NULL;
    only = root;
  }
  return only;
}

static void fold_helpers(const piece_list_t *pieces) {
  for (bool changed = true; changed;) {
    changed = false;
    VEC_EACH (each, pieces) {
      struct piece *piece = *each;
      if (piece->caller || piece->declaration || !(piece->caller = only_caller(piece))) continue;
      piece->caller->lines += piece->lines;
      piece->caller->helpers += piece->helpers + 1;
      changed = true;
    }
  }
}

/* Of overloads, one that nothing calls. */
static void find_declarations(const struct results *results, const piece_list_t *pieces) {
  struct table by_name = {0};
  VEC_EACH (function, &results->new_calls.functions)
    if (function->use >= FUNCTION_CALLED_BY_US)
      *table_at(&by_name, hash_text(text_or(function->place.function, ""), 0)) =
          (uintptr_t)function;
  VEC_EACH (piece, pieces)
    if (!(*piece)->function->is_entered)
      (*piece)->declaration = (const struct public_function *)table_get(
          &by_name, hash_text((*piece)->function->scoped, 0));
  table_free(&by_name);
}

static char *needs_of_function(struct piece *piece, const struct table *by_name) {
  const struct public_function *declaration = piece->declaration;
  if (declaration && declaration->reason)
    return xformat("a test that calls it; symtest cannot, since %s", declaration->reason);
  if (declaration) return xstrdup("a test that calls it, or more time for new calls");
  VEC_EACH (mention, &piece->mentions) {
    if (root_of(mention->piece) == piece) continue;
    char *frame = describe_frame(&mention->place);
    char *needs = xformat("a call, such as from %s", frame);
    free(frame);
    return needs;
  }
  bool was_sought = piece->source->lines.count &&
                    table_get(by_name, hash_text(bare_name(piece->function->scoped), 0));
  return xstrdup(
      was_sought
          ? "a call from a test, or through a pointer: no function of the code under test names it"
          : "a call: no test or case enters it");
}

static char *needs_of_lines(const struct results *results, const struct piece *piece) {
  struct guard guard = guard_of(piece->source, piece->function->line, piece->first);
  if (!guard.needs) return xstrdup("another way through that function");
  bool is_hard = false;
  VEC_EACH (branch, &results->hard_branches)
    is_hard |= strcmp(text_or(branch->place.file, ""), piece->source->coverage->path) == 0 &&
               branch->place.line >= guard.first && branch->place.line <= guard.last;
  char *needs = xformat("%s%s", guard.needs, is_hard ? "; symtest tried, and found no input" : "");
  free(guard.needs);
  return needs;
}

static int largest_first(const void *a, const void *b) {
  const struct piece *x = *(const struct piece *const *)a, *y = *(const struct piece *const *)b;
  if (x->lines != y->lines) return x->lines > y->lines ? -1 : 1;
  int order = strcmp(x->source->coverage->path, y->source->coverage->path);
  return order ? order : (x->first > y->first) - (x->first < y->first);
}

static void keep_largest(struct results *results, piece_list_t *pieces,
                         const struct table *by_name) {
  VEC_SORT(pieces, largest_first);
  VEC_EACH (each, pieces) {
    struct piece *piece = *each;
    if (piece->caller || results->uncovered.count == MAX_PIECES) continue;
    struct frame place = {piece->function->name, piece->source->coverage->path, piece->first};
    VEC_PUSH(&results->uncovered,
             (struct uncovered_piece){frame_copy(&place), piece->last, piece->lines, piece->helpers,
                                      piece->function->is_entered
                                          ? needs_of_lines(results, piece)
                                          : needs_of_function(piece, by_name)});
  }
}

static void source_file_free(struct source_file *file) {
  source_lines_free(&file->source);
  VEC_EACH (function, &file->functions)
    function_free(function);
  VEC_EACH (piece, &file->pieces)
    VEC_FREE(&piece->mentions);
  VEC_FREE(&file->functions);
  VEC_FREE(&file->pieces);
}

void report_uncovered(struct results *results, demangler *demangle) {
  source_files_t files = {0};
  piece_list_t pieces = {0};
  VEC_EACH (file, &results->files)
    VEC_PUSH(&files, (struct source_file){.source = source_lines_read(results->root, file)});
  VEC_EACH (file, &files) {
    list_functions(file, demangle);
    list_pieces(file);
    VEC_EACH (piece, &file->pieces)
      VEC_PUSH(&pieces, piece);
  }
  struct table by_name = index_by_name(&files);
  VEC_EACH (file, &files)
    VEC_EACH (line, &file->source.coverage->lines)
      note_mentions(file, line->number, &by_name);
  find_declarations(results, &pieces);
  fold_helpers(&pieces);
  keep_largest(results, &pieces, &by_name);
  table_free(&by_name);
  VEC_FREE(&pieces);
  VEC_EACH (file, &files)
    source_file_free(file);
  VEC_FREE(&files);
}
