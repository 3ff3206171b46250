#include "engine/export/render/entries.h"

#include "engine/api/names.h"
#include "engine/export/render/tables.h"
#include "engine/export/test_names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

struct arranger {
  struct arranged_source *arranged;
  const struct framework *framework;
  struct table names;          /* the hashes of those of all entries */
  struct table sharers;        /* for a name, the latest entry that can take more blocks, plus 1 */
  bool says_test, says_should; /* in their names, the original's tests mostly do */
};

struct written {
  struct exported_case *exported; /* null once it is in an entry */
  body_t body;
  uint64_t shape; /* 0 if it cannot be a row */
};

/* A text that cannot end its comment, start another, or hold a trigraph. */
static char *comment_of(const char *purpose) {
  struct bytes text = bytes_copy("", 0);
  for (const char *at = purpose; *at; at++) {
    bool is_pair = text_after(at, "*/") || text_after(at, "/*") || text_after(at, "??");
    bytes_printf(&text, is_pair ? "%c " : "%c", *at >= ' ' && *at <= '~' ? *at : '_');
  }
  return (char *)text.data;
}

static char *camel_of(const char *snake) {
  struct bytes text = bytes_copy("", 0);
  for (const char *at = snake; *at; at++)
    if (*at != '_') bytes_printf(&text, "%c", at == snake || at[-1] == '_' ? toupper(*at) : *at);
  return (char *)text.data;
}

/* `rest` is the end of the name, from the `_` before its verb: "_returns_null". */
static char *in_original_words(const struct arranger *arranger, const char *name,
                               const char *rest) {
  const char *prefix = arranger->says_test ? "test_" : "";
  if (!arranger->says_should || rest == name) return xformat("%s%s", prefix, name);
  int length = strcspn(rest + 1, "_");
  const char *verb = text_after(rest, "_has_") ? "_have" : text_after(rest, "_does_") ? "" : rest;
  return xformat("%s%.*s_should%.*s%s", prefix, (int)(rest - name), name,
                 verb == rest ? length : (int)strlen(verb), verb, rest + 1 + length);
}

static size_t count_in(const struct bytes *text, const char *part) {
  size_t count = 0;
  for (const char *at = bytes_text(text); (at = strstr(at, part)); at++)
    count++;
  return count;
}

static void read_original_names(struct arranger *arranger, const char *path) {
  struct bytes text = {0};
  if (path) file_read(path, &text);
  size_t functions = count_in(&text, "void "), tests = count_in(&text, "void test_");
  arranger->says_test = tests >= EXPORT_CONVENTION_USES && 2 * tests >= functions;
  arranger->says_should = count_in(&text, "_should_") >= EXPORT_CONVENTION_USES;
  bytes_free(&text);
}

/* `name` is in snake case, and starts with the draft's subject. */
static void name_entry(struct arranger *arranger, struct source_entry *entry, const char *name) {
  char *subject = subject_words(entry->draft, true), *plain = NULL;
  const char *rest = text_or(text_after(name, subject), name);
  if (arranger->framework->naming == NAMING_SUITE_AND_CAMEL) {
    const char *suite = text_or(entry->draft->fixture, entry->draft->suite);
    char *words = subject_words(entry->draft, !suite);
    char *function = camel_of(words), *outcome = camel_of(rest);
    free(words);
    entry->suite = suite ? xstrdup(suite) : xformat("%sTest", function);
    plain = xformat("%s%s%s%s", entry->is_held ? "DISABLED_" : "", suite ? function : "",
                    suite ? "_" : "", outcome);
    free(function), free(outcome);
  } else if (arranger->framework->naming == NAMING_SNAKE) {
    plain = in_original_words(arranger, name, rest);
  } else {
    plain = xstrdup(name);
    for (char *at = plain + (rest - name); *at; at++)
      if (*at == '_') *at = ' ';
  }
  entry->name = xstrdup(plain);
  for (unsigned number = 2; !table_add(
           &arranger->names, hash_text(entry->name, hash_text(text_or(entry->suite, ""), 0)));
       number++) {
    free(entry->name);
    entry->name =
        xformat(arranger->framework->naming == NAMING_SUITE_AND_CAMEL ? "%sPart%u" : "%s_part_%u",
                plain, number);
  }
  free(plain), free(subject);
}

/* Appends the lines and the comment of the entry, which loses them, as a block. */
static void append_block(strings_t *lines, struct source_entry *entry) {
  if (lines->count) strings_add(lines, "");
  if (entry->comment) strings_addf(lines, "  /* %s */", entry->comment);
  strings_add(lines, "  {");
  VEC_EACH (line, &entry->lines)
    strings_addf(lines, **line ? "  %s" : "%s", *line);
  strings_add(lines, "  }");
  strings_free(&entry->lines);
  free(entry->comment);
  entry->comment = NULL;
}

/* Tests that one name describes become the blocks of one. False if there is none to join. */
static bool join_namesake(struct arranger *arranger, struct source_entry *entry, const char *name,
                          case_list_t *members) {
  struct generated_source *source = &arranger->arranged->source;
  if (!exported_case_can_share_test(members->items[0])) return false;
  uint64_t *number =
      table_at(&arranger->sharers, hash_text(name, hash_text(text_or(entry->draft->suite, ""), 0)));
  struct source_entry *first = *number ? &source->entries.items[*number - 1] : NULL;
  if (!first || first->blocks == EXPORT_MAX_BLOCKS) {
    *number = source->entries.count + 1;
    return false;
  }
  if (!first->blocks) {
    strings_t lines = {0};
    append_block(&lines, first);
    first->lines = lines;
    first->blocks++;
  }
  append_block(&first->lines, entry);
  first->blocks++;
  VEC_EACH (member, members)
    VEC_PUSH(&arranger->arranged->members[*number - 1], *member);
  VEC_FREE(members);
  return true;
}

/* Takes the members. */
static void add_entry(struct arranger *arranger, struct source_entry entry, const char *name,
                      case_list_t members) {
  if (join_namesake(arranger, &entry, name, &members)) return;
  name_entry(arranger, &entry, name);
  arranger->arranged->members[arranger->arranged->source.entries.count] = members;
  VEC_PUSH(&arranger->arranged->source.entries, entry);
}

/* Makes a table of the first and those like it, if there are any. */
static bool add_table(struct arranger *arranger, struct written *first, size_t count) {
  VEC(struct table_row) rows = {0};
  case_list_t members = {0};
  strings_t comments = {0};
  for (size_t i = 0; first->shape && i < count && rows.count < EXPORT_MAX_ROWS; i++) {
    if (!first[i].exported || first[i].shape != first->shape) continue;
    VEC_PUSH(&comments, comment_of(first[i].exported->purpose));
    VEC_PUSH(&rows, (struct table_row){&first[i].body, &first[i].exported->test->draft,
                                       comments.items[comments.count - 1]});
    VEC_PUSH(&members, first[i].exported);
  }
  struct source_entry entry = {.draft = &first->exported->test->draft};
  char *column = rows.count > 1
                     ? table_write(rows.items, rows.count, arranger->framework, &entry.lines)
                     : NULL;
  for (size_t i = 0, next = 0; column && next < members.count; i++)
    if (first[i].exported == members.items[next]) first[i].exported = NULL, next++;
  char *name = column ? table_name(&members, column) : NULL;
  if (column)
    add_entry(arranger, entry, name, members);
  else
    VEC_FREE(&members);
  bool is_added = column;
  free(name), free(column);
  strings_free(&comments);
  VEC_FREE(&rows);
  return is_added;
}

static void add_single(struct arranger *arranger, const struct written *written) {
  struct exported_case *exported = written->exported;
  struct source_entry entry = {.comment = comment_of(exported->purpose),
                               .draft = &exported->test->draft,
                               .is_held = exported->fails};
  case_list_t members = {0};
  VEC_PUSH(&members, exported);
  body_write(&written->body, !entry.draft->is_cxx, "  ", &entry.lines);
  char *name = xstrdup(exported->name);
  if (!exported->fails) name[strlen(name) - exported->number_length] = 0;
  add_entry(arranger, entry, name, members);
  free(name);
}

static uint64_t shape_of(const struct exported_case *exported, const body_t *body) {
  return exported_case_can_share_test(exported)
             ? hash_text(text_or(exported->test->draft.subject, ""), table_shape(body)) | 1
             : 0;
}

static uint64_t shape_with_topic(const struct written *written) {
  return hash_text(text_or(test_topic(written->exported), ""), written->shape) | 1;
}

/* A long table gives each topic that has a few rows a table of its own. */
static void split_long_tables(struct written *all, size_t count) {
  struct table rows = {0};
  for (size_t i = 0; i < count; i++)
    if (all[i].shape)
      ++*table_at(&rows, all[i].shape), ++*table_at(&rows, shape_with_topic(&all[i]));
  for (size_t i = 0; i < count; i++)
    if (all[i].shape && table_get(&rows, all[i].shape) > EXPORT_SHORT_TABLE_ROWS &&
        test_topic(all[i].exported) && table_get(&rows, shape_with_topic(&all[i])) > 1)
      all[i].shape = shape_with_topic(&all[i]);
  table_free(&rows);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct written *)a)->exported->name,
                ((const struct written *)b)->exported->name);
}

struct arranged_source entries_arrange(const struct export_plan *plan, const struct host *host,
                                       bool is_plain) {
  const char *header = NULL;
  struct arranged_source arranged = {.source = {host, .root = plan->options->root}};
  arranged.source.follows_convention = !is_plain && host->convention.style;
  struct framework framework = arranged.source.follows_convention ? framework_of_convention(host)
                                                                  : *framework_of(host, &header);
  struct arranger arranger = {&arranged, .framework = &framework};
  if (framework.convention && !host->convention.header) arranged.source.inclusion = INCLUDES_SOURCE;
  read_original_names(&arranger, host->source);
  VEC(struct written) all = {0};
  VEC_EACH (exported, &plan->cases) {
    if (!exported->test || exported->test->host != host || exported->test->is_refused) continue;
    body_t body = body_with_assertions(exported->test, arranger.framework);
    VEC_PUSH(&all, (struct written){exported, body, shape_of(exported, &body)});
    arranged.source.inclusion = MAX(arranged.source.inclusion, exported->test->inclusion);
  }
  VEC_SORT(&all, by_name);
  split_long_tables(all.items, all.count);
  arranged.members = xcalloc(all.count + 1, sizeof *arranged.members);
  VEC_EACH (written, &all)
    VEC_PUSH(&arranged.source.drafts, &written->exported->test->draft);
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].exported && !add_table(&arranger, &all.items[i], all.count - i))
      add_single(&arranger, &all.items[i]);
  VEC_EACH (written, &all)
    body_free(&written->body);
  VEC_FREE(&all);
  table_free(&arranger.names);
  table_free(&arranger.sharers);
  return arranged;
}

void arranged_source_free(struct arranged_source *arranged) {
  for (size_t i = 0; i < arranged->source.entries.count; i++)
    VEC_FREE(&arranged->members[i]);
  free(arranged->members);
  source_free(&arranged->source);
  arranged->members = NULL;
}
