#include "engine/export/simplify.h"

#include "engine/execute/work.h"
#include "engine/export/mutants/oracle.h"
#include "engine/export/mutants/programs.h"
#include "support/process.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

void simplifier_free(struct simplifier *simplifier) { bytes_free(&simplifier->bytes); }

static void run_bytes(struct simplifier *simplifier) {
  struct run *run = &simplifier->run;
  *run = executor_run(simplifier->executor, simplifier->target, MODE_COVERAGE, &simplifier->bytes,
                      (struct run_options){simplifier->options->snapshots ? BATCH_IN_PLACE : 0,
                                           .tight = true, .failure = simplifier->failure});
  if (run->sequence) simplifier->log = *run->sequence, run->sequence = &simplifier->log;
  simplifier->has_hits = true;
  simplifier->runs +=
      work_of_coverage_run(simplifier->target->input, run->result) / EXPORT_SIMPLIFY_RUN_WORK;
}

static bool has_met(const struct run *run, uint32_t site) {
  for (uint32_t i = 0; i < run->hit_count; i++)
    if (run->hits[i].site == site) return true;
  for (uint32_t i = 0; i < run->mutant_count + run->boundary_count; i++)
    if (run_switch_at(run, i) == site) return true;
  return false;
}

static bool has_goals(struct simplifier *simplifier, const goals_t *goals) {
  if (!simplifier->has_hits) run_bytes(simplifier);
  VEC_EACH (goal, goals)
    if (!has_met(&simplifier->run, goal->site)) return false;
  if (!goals_have_kills(goals)) return true;
  struct oracle *oracle = oracle_open(
      simplifier->options,
      (struct target_candidate){simplifier->target, &simplifier->bytes, simplifier->failure}, 0);
  bool has_all = true;
  VEC_EACH (goal, goals)
    has_all = has_all && (!goal->aim || oracle_confirms(oracle, *goal));
  simplifier->runs += oracle ? oracle->work / EXPORT_SIMPLIFY_RUN_WORK : 0;
  simplifier->has_hits = false;
  oracle_close(oracle);
  return has_all;
}

bool simplifier_passed(struct simplifier *simplifier, const struct test_goal *goal) {
  return has_goals(simplifier, &(goals_t){(struct test_goal *)goal, 1, 0});
}

bool simplifier_reaches(struct simplifier *simplifier, const struct bytes *bytes,
                        const goals_t *goals) {
  simplifier->runs++;
  simplifier->bytes.size = 0;
  bytes_append(&simplifier->bytes, bytes_text(bytes), bytes->size);
  run_bytes(simplifier);
  if (!run_could_be_test(&simplifier->run, simplifier->failure) || !has_goals(simplifier, goals))
    return false;
  if (!simplifier->sanitizes) return true;
  struct target_candidate candidate = {simplifier->target, &simplifier->bytes, simplifier->failure};
  bool is_clean = program_is_clean(simplifier->options, candidate);
  simplifier->runs += WORK_PER_SANITIZED_RUN / EXPORT_SIMPLIFY_RUN_WORK;
  run_bytes(simplifier); /* for those who read its results */
  return is_clean;
}

struct allowance {
  struct simplifier *simplifier;
  size_t run_limit;
  bool (*holds)(void *context, const struct bytes *variation);
  void *context;
  bool stays_balanced;
};

static bool is_allowed(void *context) {
  const struct allowance *allowance = context;
  return allowance->simplifier->runs < allowance->run_limit && !process_interrupted();
}

/* Whether its brackets are paired, and its tags too if it is markup. */
static bool is_balanced(const struct bytes *text) {
  static const char opening[] = "([{<", closing[] = ")]}>";
  int depths[sizeof opening] = {0}, tags = 0;
  for (const char *at = bytes_text(text); *at; at++) {
    for (size_t i = 0; opening[i]; i++)
      depths[i] += (*at == opening[i]) - (*at == closing[i]);
    tags += (*at == '<' && (isalpha((uint8_t)at[1]) || at[1] & 0x80)) -
            (*at == '<' && at[1] == '/') - (*at == '/' && at[1] == '>');
  }
  return !tags && !memcmp(depths, (int[sizeof opening]){0}, sizeof depths);
}

/* A lax parser would let `<a>b</a>` become `b</a>`, which a reader takes for the point. */
static bool allowed_holds(void *context, const struct bytes *variation) {
  const struct allowance *allowance = context;
  if (allowance->stays_balanced && !is_balanced(variation)) return false;
  return allowance->holds(allowance->context, variation);
}

static int is_filler(int byte) { return byte == 'a' || isdigit(byte) || byte == ' '; }

/* A text that is still long may need only its length. Byte by byte, that would take too many runs.
 */
static void fill_pieces(const struct shrinker *shrinker) {
  enum { SMALLEST_PIECE = 16 };
  struct bytes *data = shrinker->data;
  for (size_t piece = data->size;
       data->size > 2 * (size_t)EXPORT_RESTORED_BYTES && piece >= SMALLEST_PIECE; piece /= 2)
    for (size_t at = 0; at + piece <= data->size && is_allowed(shrinker->context); at += piece) {
      struct bytes filled = bytes_copy(data->data, data->size);
      memset(filled.data + at, 'a', piece);
      bool holds = !bytes_equal(&filled, data) && shrinker->holds(shrinker->context, &filled);
      bytes_free(holds ? data : &filled);
      if (holds) *data = filled;
    }
}

static bool try_inserting(const struct shrinker *shrinker, size_t at, const char *text,
                          size_t size) {
  struct bytes *data = shrinker->data, longer = bytes_copy(data->data, at);
  bytes_append(&longer, text, size);
  bytes_append(&longer, data->data + at, data->size - at);
  bool holds = is_allowed(shrinker->context) && shrinker->holds(shrinker->context, &longer);
  bytes_free(holds ? data : &longer);
  if (holds) *data = longer;
  return holds;
}

/* A text that is right but for one thing shows what that is. So a last tag that is only closed is
 * opened, and the brackets that are only opened are closed. */
static void mend_balance(const struct shrinker *shrinker) {
  const struct bytes *data = shrinker->data;
  const char *tag = strrchr(bytes_text(data), '<');
  struct bytes missing = {0}, open = {0};
  if (tag && tag[1] == '/' && !is_balanced(data)) {
    bytes_printf(&missing, "<%s", tag + 2);
    try_inserting(shrinker, 0, bytes_text(&missing), missing.size);
    bytes_resize(&missing, 0);
  }
  for (size_t at = 0; at < data->size; at++)
    if (data->data[at] == '[' || data->data[at] == '{')
      bytes_append(&open, data->data[at] == '[' ? "]" : "}", 1);
    else if (open.size && data->data[at] == open.data[open.size - 1])
      bytes_resize(&open, open.size - 1);
  for (size_t i = open.size; open.size <= EXPORT_RESTORED_BYTES && i-- > 0;)
    bytes_append(&missing, open.data + i, 1);
  if (missing.size) try_inserting(shrinker, data->size, bytes_text(&missing), missing.size);
  bytes_free(&missing), bytes_free(&open);
}

/* Empty keys and values look like a special case, so each gets a letter if it can. A word that
 * follows one is set off. */
static void fill_quotes(const struct shrinker *shrinker) {
  struct bytes *data = shrinker->data;
  char letter = 'a', quote = 0;
  for (size_t at = 0; at < data->size && letter <= 'z' && is_allowed(shrinker->context); at++) {
    char own = (char)data->data[at];
    at += own == '\\';
    if (own != '"' && own != '\'') continue;
    if (own == quote && (char)data->data[at - 1] == own && try_inserting(shrinker, at, &letter, 1))
      letter++, at++;
    if (own == quote && at + 1 < data->size && isalpha(data->data[at + 1]))
      try_inserting(shrinker, at + 1, " ", 1);
    quote = (char)(!quote ? own : own == quote ? 0 : quote);
  }
}

/* A byte above 127 by itself is not UTF-8. If any such byte will do, it becomes a letter that is.
 */
static void mend_lone_bytes(const struct shrinker *shrinker) {
  struct bytes *data = shrinker->data;
  for (size_t at = 0; at < data->size; at++) {
    uint8_t own = data->data[at];
    if (own < 0x80 || (at && data->data[at - 1] >= 0x80) ||
        (at + 1 < data->size && data->data[at + 1] >= 0x80))
      continue;
    data->data[at] = 0xa9;
    if (!try_inserting(shrinker, at, "\xc3", 1)) data->data[at] = own;
  }
}

/* What `0x` by itself means depends on the C library. */
static void fill_hex_prefix(const struct shrinker *shrinker) {
  const char *text = bytes_text(shrinker->data), *prefix = strcasestr(text, "0x");
  if (prefix && !isxdigit((uint8_t)prefix[2])) try_inserting(shrinker, prefix + 2 - text, "1f", 2);
}

void simplify_data(struct simplifier *simplifier, struct bytes *data, size_t element,
                   bool (*holds)(void *context, const struct bytes *variation), void *context) {
  struct allowance allowance = {
      simplifier, MIN(simplifier->run_limit, simplifier->runs + EXPORT_SIMPLIFY_DATA_RUNS), holds,
      context, element == 1 && is_balanced(data)};
  struct shrinker shrinker = {data, allowed_holds, is_allowed, &allowance};
  /* The other passes would only make a few of its pieces differ from the rest. */
  if (element == 1 && shrink_repetition(&shrinker) && data->size > EXPORT_SIMPLIFY_DATA_RUNS)
    return;
  if (element == 1) shrink_brackets(&shrinker);
  /* The last passes get a share of the runs, however long the first could go on. */
  size_t reserve = (allowance.run_limit - MIN(allowance.run_limit, simplifier->runs)) / 4;
  allowance.run_limit -= reserve;
  for (size_t before = SIZE_MAX; data->size < before;) {
    before = data->size;
    shrink_pieces(&shrinker, element);
  }
  if (element != 1) return;
  allowance.run_limit += reserve;
  fill_pieces(&shrinker);
  shrink_words(&shrinker);
  shrink_spans(&shrinker);
  shrink_alphabet(&shrinker, isprint, "a1 ");
  shrink_alphabet(&shrinker, is_filler, "a1");
  fill_quotes(&shrinker);
  fill_hex_prefix(&shrinker);
  mend_lone_bytes(&shrinker);
  mend_balance(&shrinker);
}

void simplify_number(struct bytes *data, size_t size, bool is_floating,
                     bool (*holds)(void *context, const struct bytes *variation), void *context) {
  /* 0 comes late: it hides a wrong sum or product. */
  static const int64_t integers[] = {1, 2, 0, -1, 3, 10, 100, 1000, 100000, -100000};
  static const double reals[] = {1.5, 1, 0, -1.5, 0.1, 1e10, -1e10, 1e-10, 1e100, -1e100};
  for (size_t i = 0; i < COUNT_OF(integers) && size <= sizeof *integers; i++) {
    float narrow = (float)reals[i];
    const void *number = !is_floating            ? (const void *)&integers[i]
                         : size == sizeof narrow ? (const void *)&narrow
                                                 : &reals[i];
    struct bytes plainer = bytes_copy(number, size);
    bool is_done = bytes_equal(&plainer, data) || holds(context, &plainer);
    bytes_free(is_done ? data : &plainer);
    if (!is_done) continue;
    *data = plainer;
    return;
  }
}

struct input_trial {
  struct simplifier *simplifier;
  const goals_t *goals;
  bool ends_well;
};

static bool input_holds(void *context, const struct bytes *variation) {
  struct input_trial *trial = context;
  struct simplifier *simplifier = trial->simplifier;
  struct bytes fitted = bytes_copy(bytes_text(variation), variation->size);
  bool holds = input_fit(simplifier->target->input, &fitted) && bytes_equal(&fitted, variation) &&
               simplifier_reaches(simplifier, variation, trial->goals) &&
               (!trial->ends_well || run_ends_well(simplifier->target, &simplifier->run));
  if (holds) trial->ends_well = run_ends_well(simplifier->target, &simplifier->run);
  bytes_free(&fitted);
  return holds;
}

/* An input that is valid but for one thing shows which check refuses it, where a short one would be
 * refused by the next check too. So as much as can be of the original's end is put back, and then
 * its single bytes. False if no part of its end can be. */
static bool restore_original(struct input_trial *trial, struct bytes *data) {
  const struct input *input = trial->simplifier->target->input;
  const struct bytes *original = &input->original;
  bool is_restored = false;
  for (size_t kept = 0; !is_restored && kept < original->size && kept <= data->size;
       kept += input->format.element_size) {
    struct bytes mixed = bytes_copy(original->data, original->size);
    memcpy(mixed.data, data->data, kept);
    is_restored = input_holds(trial, &mixed);
    bytes_free(is_restored ? data : &mixed);
    if (is_restored) *data = mixed;
  }
  for (size_t at = 0; is_restored && at < data->size; at++) {
    uint8_t own = data->data[at];
    const uint8_t others[] = {original->data[at], 'a', '1'};
    size_t count = own == *others ? 0 : isprint(own) || !isprint(*others) ? 1 : COUNT_OF(others);
    for (size_t i = 0; i < count && data->data[at] == own; i++) {
      data->data[at] = others[i];
      if (!input_holds(trial, data)) data->data[at] = own;
    }
  }
  return is_restored;
}

/* An input does not say its type. A double of any usual size would be a huge integer. */
static bool looks_real(const struct bytes *number) {
  double real = 0;
  if (number->size == sizeof real) memcpy(&real, number->data, sizeof real);
  return fabs(real) > 1e-30 && fabs(real) < 1e30;
}

struct bytes simplify_input(struct simplifier *simplifier, const struct bytes *bytes,
                            const goals_t *goals) {
  const struct input *input = simplifier->target->input;
  struct input_trial trial = {simplifier, .goals = goals};
  struct bytes data = bytes_copy(bytes_text(bytes), bytes->size);
  if (!input_holds(&trial, &data) || !data.size) return data;
  if (input->kind->is_number)
    simplify_number(&data, data.size, looks_real(&input->original), input_holds, &trial);
  else if (input->original.size > EXPORT_RESTORED_BYTES || !restore_original(&trial, &data))
    simplify_data(simplifier, &data, input->format.element_size, input_holds, &trial);
  return data;
}
