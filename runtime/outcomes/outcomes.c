#include "runtime/outcomes/outcomes.h"

#include "runtime/base/raw.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/outcomes/capture.h"
#include "support/hash.h"

enum { MAX_FILES = 4 };

THREAD_LOCAL bool outcomes_are_logged;

static struct {
  struct outcome_log *log;
  const struct observable_table *table;
  struct outcome_plan plan;
  uint32_t size;            /* the log's own is not trusted as an index */
  void (*end)(void);        /* null once the run is ending */
  uint32_t calls_to_notice; /* that are left, since an outcome differed from the expected one */
  bool has_differed, has_calls;
  uint32_t step; /* plus 1, until it has been logged */
  int files[MAX_FILES];
  unsigned file_count;
} run;

static struct {
  const struct observable *observables;
  uint32_t first, count;
  bool has_arguments; /* as many as its types say */
  bool is_release, has_two_words;
  const void *exception;
  uint64_t words[OBSERVED_WORDS];
  uint64_t hashes[OBSERVABLES_PER_FUNCTION]; /* of its outputs, before the call */
} call;

static struct observed_value value;

/* What both calls left as it was may have held anything before. */
static void compare_record(struct outcome_record header, const void *payload) {
  struct outcome_log *log = run.log;
  struct outcome_record expected;
  if (run.size + sizeof expected > run.plan.expected_size) return;
  memcpy(&expected, log->bytes + run.size, sizeof expected);
  size_t start = run.size + sizeof expected;
  if (start + expected.size > OUTCOME_LOG_BYTES) return;
  if (!(header.flags & expected.flags & VALUE_IS_OLD) &&
      (memcmp(&header, &expected, sizeof header) != 0 ||
       memcmp(payload, log->bytes + start, header.size) != 0)) {
    run.has_differed = true;
    run.calls_to_notice = OUTCOME_CALLS_TO_NOTICE;
  }
  run.size = start + expected.size;
  if (!run.has_differed) log->size = run.size;
}

/* Whether a test has just printed what frameworks print when a check fails. */
static bool test_complains(void) {
  static const char *const words[] = {"fail", "Fail", "FAIL", "ERROR:", "not ok"};
  bool has_printed = capture_take(&value);
  for (size_t i = 0; has_printed && i < sizeof words / sizeof *words; i++)
    if (memmem(value.bytes, value.size, words[i], strlen(words[i]))) return true;
  return false;
}

static void end_if_noticed(void) {
  if (!run.calls_to_notice) return;
  run.calls_to_notice--;
  if (!test_complains()) return;
  run.log->is_noticed = true;
  if (run.end) run.end();
}

static void record(struct outcome_record header, const void *payload) {
  struct outcome_log *log = run.log;
  if (run.plan.expected_size) {
    compare_record(header, payload);
    return;
  }
  if (log->is_full || run.size + sizeof header + header.size > OUTCOME_LOG_BYTES) {
    log->is_full = true;
    return;
  }
  memcpy(log->bytes + run.size, &header, sizeof header);
  memcpy(log->bytes + run.size + sizeof header, payload, header.size);
  log->size = run.size += sizeof header + header.size;
}

static void record_mark(enum outcome_record_kind kind, uint32_t subject) {
  record((struct outcome_record){kind, .subject = subject}, "");
}

static void record_value(enum outcome_record_kind kind, uint32_t subject) {
  record((struct outcome_record){kind, value.flags, value.size, subject}, value.bytes);
}

static uint64_t hash_value(void) { return hash_bytes(value.bytes, value.size, value.flags); }

void outcomes_begin_run(struct outcome_log *log, const struct observable_table *table,
                        void (*end)(void)) {
  if (!log->plan.is_on) return;
  run.end = end;
  run.log = log;
  run.table = table;
  run.plan = log->plan;
  outcomes_are_logged = true;
  capture_begin();
}

void outcomes_note_step(uint32_t step) {
  run.step = step + 1;
  run.file_count = 0;
}

void outcomes_follow_file(int fd) {
  if (run.file_count < MAX_FILES) run.files[run.file_count++] = fd;
}

/* What a call releases is gone, and has nothing to show. */
static bool applies(const struct observable *observable) {
  if (!call.has_arguments) return observable->word >= OBSERVED_RESULT_WORD;
  return observable->role != OBSERVED_OUTPUT || !call.is_release;
}

void outcomes_begin_call(const struct call_site *site, const void *target,
                         const uint64_t *arguments) {
  int saved_errno = errno;
  end_if_noticed();
  uint32_t callee = target ? library_callee_at(target) : site->short_callee;
  if (!callee) callee = site->short_callee;
  unsigned revision = run.plan.revision % REVISION_COUNT;
  const struct observed_function *function =
      &run.table->functions[observed_function_slot(run.table, callee)];
  call.observables = run.table->observables[revision] + function->first;
  call.first = function->first;
  call.count = function->count;
  call.has_arguments = site->argument_count >= function->words[revision];
  call.is_release = site->object_role == OBJECT_IS_RELEASED;
  call.has_two_words = false;
  call.exception = NULL;
  memcpy(call.words, arguments, site->argument_count * sizeof *arguments);
  if (run.step)
    record_mark(RECORD_STEP, run.step - 1);
  else
    capture_skip(); /* a test may print between its calls, and a driver does not */
  run.step = 0;
  run.has_calls = true;
  record_mark(RECORD_CALL, callee);
  values_forget_pages();
  for (uint32_t i = 0; i < call.count; i++) {
    const struct observable *observable = &call.observables[i];
    bool is_shown = observable->role == OBSERVED_ARGUMENT && run.plan.logs_arguments;
    if (!applies(observable) || (!is_shown && observable->role != OBSERVED_OUTPUT)) continue;
    value_read(&value, observable, call.words);
    call.hashes[i] = hash_value();
    if (is_shown) record_value(RECORD_ARGUMENT, call.first + i);
  }
  errno = saved_errno;
}

EXPORTED void __symsan_result_words(uint32_t crossing, uint64_t first, uint64_t second) {
  if (!outcomes_are_logged || crossing != CROSSING_CALL) return;
  call.has_two_words = true;
  call.words[OBSERVED_RESULT_WORD] = first;
  call.words[OBSERVED_RESULT_WORD + 1] = second;
}

EXPORTED void __symsan_thrown(const void *exception) {
  if (outcomes_are_logged) call.exception = exception;
}

static void record_values(void) {
  values_forget_pages();
  for (uint32_t i = 0; i < call.count; i++) {
    const struct observable *observable = &call.observables[i];
    if (!applies(observable) || observable->role == OBSERVED_ARGUMENT) continue;
    value_read(&value, observable, call.words);
    if (observable->role == OBSERVED_OUTPUT && hash_value() == call.hashes[i])
      value.flags |= VALUE_IS_OLD;
    record_value(RECORD_VALUE, call.first + i);
  }
}

void outcomes_end_call(bool has_returned, uint64_t result) {
  int saved_errno = errno;
  if (!call.has_two_words) call.words[OBSERVED_RESULT_WORD] = result;
  if (has_returned) record_values();
  if (capture_take(&value)) record_value(RECORD_OUTPUT, 0);
  for (unsigned i = 0; i < run.file_count; i++) {
    capture_file(run.files[i], &value);
    record_value(RECORD_OUTPUT, i + 1);
  }
  value_start(&value);
  if (!has_returned && call.exception) value_read_exception(&value, call.exception);
  record_value(has_returned ? RECORD_RETURNED : RECORD_THREW, 0);
  errno = saved_errno;
}

void outcomes_end_run(bool is_clean) {
  if (!run.log) return;
  run.end = NULL;
  if (!run.has_calls) record_mark(RECORD_CALL, 0);
  if (!run.has_calls && is_clean && capture_take(&value)) record_value(RECORD_OUTPUT, 0);
  capture_end();
  run.log = NULL;
  outcomes_are_logged = false;
}
