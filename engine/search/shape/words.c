#include "engine/search/shape/words.h"

#include "engine/search/evaluate.h"
#include "engine/search/mutator.h"
#include "support/hash.h"
#include "support/process.h"

#include <string.h>
#include <sys/param.h>

struct ranked_word {
  const char *text;
  uint64_t rank; /* the least comes first */
};

static int by_rank(const void *a, const void *b) {
  uint64_t first = ((const struct ranked_word *)a)->rank,
           second = ((const struct ranked_word *)b)->rank;
  return (first > second) - (first < second);
}

static struct token token_of(const char *text) {
  struct token token = {.size = strnlen(text, TOKEN_MAX_BYTES)};
  memcpy(token.bytes, text, token.size);
  return token;
}

tokens_t words_of_library(const struct sites *sites, const struct target *target) {
  struct table files = {0}, seen = {0};
  VEC_EACH (hit, &target->baselines[MODE_PLAIN].hits)
    table_add(&files, (uintptr_t)sites_at(sites, hit->site)->file);
  VEC(struct ranked_word) all = {0};
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind != SITE_WORD || strlen(site->function) > TOKEN_MAX_BYTES) continue;
    uint64_t is_far = !table_get(&files, (uintptr_t)site->file);
    VEC_PUSH(&all, (struct ranked_word){site->function,
                                        is_far << 63 | hash_text(site->function, 0) >> 1});
  }
  VEC_SORT(&all, by_rank);
  tokens_t words = {0};
  VEC_EACH (word, &all) {
    if (words.count == FAMILY_MAX_WORDS || !table_add(&seen, hash_text(word->text, 0))) continue;
    VEC_PUSH(&words, token_of(word->text));
  }
  VEC_FREE(&all);
  table_free(&seen);
  table_free(&files);
  return words;
}

/* Adds a candidate in which the word takes the place of those bytes. */
static void add_replaced(struct task *task, const struct bytes *input, size_t start, size_t end,
                         const struct token *word) {
  struct bytes child = bytes_copy(input->data, start);
  bytes_append(&child, word->bytes, word->size);
  bytes_append(&child, input->data + end, input->size - end);
  task_add_candidate(task, &child, SITE_UNKNOWN);
  bytes_free(&child);
}

static void try_each_word(struct task *task, const struct bytes *input, size_t start, size_t end) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  uint64_t before = task_meter(task);
  candidates_clear(candidates);
  VEC_EACH (word, &task->words)
    add_replaced(task, input, start, end, word);
  evaluate_batch(task, candidates);
  task_charge(task, BUDGET_WORDS, before);
}

/* A place is known by the last line that looks at its word, by the byte before it, and by the line
 * that looked at the word before. */
void words_try(struct task *task, const struct bytes *input, const input_reads_t *reads) {
  if (!task->words.count || !task->target->input->format.grows) return;
  uint32_t *last_line = xcalloc(input->size + 1, sizeof *last_line), previous = 0;
  VEC_EACH (read, reads)
    last_line[read->first] = read->line;
  for (size_t start = 0, end = 0; start < input->size && clock_seconds() < task->deadline;
       start = end + 1) {
    for (end = start; last_line[start] && end < input->size && is_word_byte(input->data[end]);)
      end++;
    if (end == start) continue;
    uint64_t before = (uint64_t)previous << 8 | (start ? input->data[start - 1] : 0);
    if (budgets_allow(&task->budgets, BUDGET_WORDS) &&
        feedback_first_time(&task->feedback, hash_number(last_line[start], before)))
      try_each_word(task, input, start, end);
    previous = last_line[start];
  }
  free(last_line);
}

/* The words that are compared with something near that site, apart from those that have had their
 * tries. */
static tokens_t words_near(struct task *task, const struct site_info *place) {
  const struct sites *sites = task->context->sites;
  tokens_t words = {0};
  for (uint32_t i = 0; i < sites_count(sites) && words.count < NEAR_WORDS; i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind != SITE_WORD || !site->line || site->file != place->file ||
        labs((long)site->line - (long)place->line) > NEAR_WORD_LINES)
      continue;
    if (feedback_has_try(&task->feedback, hash_number(i, SITE_WORD), NEAR_WORD_TRIES))
      VEC_PUSH(&words, token_of(site->function));
  }
  return words;
}

static bool is_word_edge(const struct bytes *input, size_t at) {
  return !at || at == input->size || !is_word_byte(input->data[at - 1]) ||
         !is_word_byte(input->data[at]);
}

/* A piece that cuts a word is seldom the right one, and gets only one of them. */
static void add_near_words(struct task *task, const struct bytes *input, size_t start, size_t end,
                           const tokens_t *words) {
  bool is_whole = is_word_edge(input, start) && is_word_edge(input, end);
  const struct token *drawn = &words->items[rng_below(&task->rng, words->count)];
  VEC_EACH (word, words)
    if (is_whole || word == drawn) add_replaced(task, input, start, end, word);
}

void words_try_near(struct task *task, const struct entry *entry) {
  const struct input *input = task->target->input;
  /* A binary format has few words, so it waits its turn. */
  if ((input_is_binary(input) && !budgets_allow(&task->budgets, BUDGET_WORDS)) ||
      !input->format.grows || entry->new_site == SITE_UNKNOWN || entry_is_original(entry))
    return;
  uint64_t before = task_meter(task);
  tokens_t words = words_near(task, sites_at(task->context->sites, entry->new_site));
  struct candidates *candidates = &task_buffers(task)->candidates;
  candidates_clear(candidates);
  size_t size = entry->bytes.size,
         first = entry->changed_at - MIN(entry->changed_at, NEAR_WORD_BYTES);
  for (size_t start = first; words.count && start <= MIN(size, first + 2 * NEAR_WORD_BYTES - 1);
       start++)
    for (size_t end = start; end <= MIN(size, start + NEAR_WORD_BYTES - 1); end++)
      add_near_words(task, &entry->bytes, start, end, &words);
  uint64_t runs = task->context->options->runs;
  if (candidates->count && (!runs || candidates->count <= runs / WORDS_SHARE))
    evaluate_batch(task, candidates);
  task_charge(task, BUDGET_WORDS, before);
  VEC_FREE(&words);
}

static void add_swaps(struct task *task, const struct bytes *input, size_t start, size_t size) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  VEC_EACH (word, &task->words) {
    if (word->size != size || memcmp(input->data + start, word->bytes, size) == 0) continue;
    if (!candidates_have_room(candidates, input->size)) {
      evaluate_batch(task, candidates);
      candidates_clear(candidates);
    }
    add_replaced(task, input, start, start + size, word);
  }
}

void words_try_swaps(struct task *task, const struct bytes *input) {
  if (input->size > REDUCED_MAX_BYTES ||
      !feedback_first_time(&task->feedback, bytes_hash(input, SITE_WORD)))
    return;
  struct candidates *candidates = &task_buffers(task)->candidates;
  candidates_clear(candidates);
  for (size_t start = 0; start < input->size && clock_seconds() < task->deadline; start++)
    VEC_EACH (word, &task->words)
      if (word->size > 1 && word->size <= input->size - start &&
          memcmp(input->data + start, word->bytes, word->size) == 0)
        add_swaps(task, input, start, word->size);
  evaluate_batch(task, candidates);
}
