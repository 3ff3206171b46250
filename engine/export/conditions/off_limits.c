#include "engine/export/conditions/off_limits.h"

#include "engine/export/conditions/lexemes.h"
#include "support/hash.h"

#include <ctype.h>
#include <string.h>

typedef VEC(struct snippet) blocks_t;

struct source_file {
  struct lexemes lexemes;
  blocks_t blocks; /* that are off limits, with their braces */
};

static bool word_has(const struct lexeme *lexeme, const char *part) {
  if (lexeme->kind != LEXEME_WORD) return false;
  char *word = xmemdup(lexeme->start, lexeme->length);
  for (char *at = word; *at; at++)
    *at = (char)tolower((uint8_t)*at);
  bool has = strstr(word, part);
  free(word);
  return has;
}

static bool asserts_false(const struct lexeme *first) {
  return word_has(first, "assert") && lexeme_is(first + 1, "(") &&
         (lexeme_is(first + 2, "0 false FALSE") ||
          (lexeme_is(first + 2, "!") && first[3].kind == LEXEME_STRING)) &&
         lexeme_is(first + 3 + lexeme_is(first + 2, "!"), ") &&");
}

/* The body of a function with "version" in its name, that has a macro with that in its own. */
static bool tells_version(const struct lexeme *brace) {
  if (!lexeme_is(brace - 1, ")") || !word_has(brace[-1].partner - 1, "version")) return false;
  for (const struct lexeme *at = brace; at < brace->partner; at++)
    if (at->kind == LEXEME_WORD && memmem(at->start, at->length, "VERSION", strlen("VERSION")))
      return true;
  return false;
}

static struct source_file source_file_read(const char *path) {
  struct source_file file = {.lexemes = lexemes_read(path)};
  VEC_EACH (at, &file.lexemes.all) {
    if (!lexeme_is(at, "{") || !lexeme_opens(at)) continue;
    if (asserts_false(at + 1)) VEC_PUSH(&file.blocks, (struct snippet){at, at->partner});
    if (tells_version(at))
      VEC_PUSH(&file.blocks, (struct snippet){at[-1].partner - 1, at->partner});
  }
  return file;
}

static bool comes_after(uint32_t line, uint32_t column, const struct lexeme *lexeme) {
  return line != lexeme->line ? line > lexeme->line : column > lexeme->column;
}

/* An entry has no column. */
static bool is_within(const blocks_t *blocks, uint32_t line, uint32_t column) {
  VEC_EACH (block, blocks)
    if (comes_after(line, column ? column : UINT32_MAX, block->first) &&
        !comes_after(line, column, block->last))
      return true;
  return false;
}

static uint64_t line_key(const struct site_info *site) { return hash_text(site->file, site->line); }

void off_limits_leave_out(struct export_plan *plan) {
  const struct sites *sites = plan->options->sites.of[VARIANT_COVERAGE];
  VEC(struct source_file) files = {0};
  struct table guards = {0};  /* the lines of the conditions that lead to the blocks */
  struct table numbers = {0}; /* of the files, from 1 */
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->role != ROLE_LIBRARY) continue;
    uint64_t *number = table_at(&numbers, hash_text(site->file, 0));
    if (!files.items || !*number) {
      VEC_PUSH(&files, source_file_read(site->file));
      *number = files.count;
    }
    const blocks_t *blocks = &files.items[*number - 1].blocks;
    const struct site_point *next = &site->detail.next;
    bool leads_there = site->kind == SITE_DIRECTION && next->column &&
                       is_within(blocks, site->line + next->lines, next->column);
    if (leads_there) table_add(&guards, line_key(site));
    if (leads_there || is_within(blocks, site->line, site->detail.column)) plan_leave_out(plan, i);
  }
  /* Only a test that enters such a block would kill the mutants of its condition. */
  for (uint32_t i = 0; guards.count && i < sites_count(sites); i++)
    if (kill_key(sites, i) && table_get(&guards, line_key(sites_at(sites, i))))
      plan_leave_out(plan, i);
  table_free(&guards);
  VEC_EACH (file, &files) {
    lexemes_free(&file->lexemes);
    VEC_FREE(&file->blocks);
  }
  VEC_FREE(&files);
  table_free(&numbers);
}
