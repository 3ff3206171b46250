/* The schema of each struct in results.h. A field that is missing here is neither stored nor freed,
 * and a change here changes the format of results.json or history.jsonl. */
#include "model/results.h"

#include <string.h>

#define NAMED(name, member, schema) {name, offsetof(THIS, member), schema, false}
#define FIELD(member, schema) {#member, offsetof(THIS, member), schema, false}
#define OPTIONAL(member, schema) {#member, offsetof(THIS, member), schema, true}
#define FIELDS(kind, ...)                                                                          \
  {                                                                                                \
    kind, sizeof(THIS), .fields = (const struct schema_field[]) { __VA_ARGS__, {0} }               \
  }
#define OBJECT(...) FIELDS(SCHEMA_OBJECT, __VA_ARGS__)
#define TUPLE(...) FIELDS(SCHEMA_TUPLE, __VA_ARGS__)
#define LIST(schema) {SCHEMA_LIST, sizeof(strings_t), .item = (schema)}
#define LIST_OF(item_schema) &(const struct schema)LIST(item_schema)
#define ENUM_OF(value_names)                                                                       \
  &(const struct schema) { SCHEMA_ENUM, sizeof(unsigned), .names = (value_names) }

const char *const test_status_names[] = {"passed", "failed", "timed out", "skipped", NULL};
const char *const finding_status_names[] = {"confirmed", "unconfirmed", "suppressed", NULL};
const char *const finding_cause_names[] = {"input", "calls", "failure", NULL};
const char *const finding_age_names[] = {"unknown", "old", "new", NULL};
const char *const comparison_extent_names[] = {"not tried", "none", "part", "all", NULL};
const char *const function_use_names[] = {"called by the tests",
                                          "reached indirectly by the tests",
                                          "called only by new calls",
                                          "not called",
                                          "not callable",
                                          NULL};

static const struct schema text = {SCHEMA_TEXT, .size = sizeof(char *)};
static const struct schema id = {SCHEMA_CHARS, .size = sizeof(((struct finding *)0)->id)};
static const struct schema bytes = {SCHEMA_BYTES, .size = sizeof(struct bytes)};
static const struct schema u32 = {SCHEMA_NUMBER, .size = sizeof(uint32_t)};
const struct schema u64_schema = {SCHEMA_NUMBER, .size = sizeof(uint64_t)};
const struct schema real_schema = {SCHEMA_REAL, .size = sizeof(double)};
static const struct schema flag = {SCHEMA_BOOL, .size = sizeof(bool)};
const struct schema texts_schema = LIST(&text);
const struct schema line_numbers_schema = LIST(&u32);

#define THIS struct tally
static const struct schema tally = OBJECT(FIELD(covered, &u64_schema), FIELD(total, &u64_schema));
#undef THIS

#define THIS struct coverage
const struct schema coverage_schema = OBJECT(FIELD(lines, &tally), FIELD(branches, &tally));
#undef THIS

#define THIS struct hits
static const struct schema hits =
    TUPLE(FIELD(before, &u32), FIELD(after, &u32), OPTIONAL(needs_failure, &flag));
#undef THIS

#define THIS struct line_coverage
const struct schema line_schema =
    TUPLE(FIELD(number, &u32), FIELD(hits, &hits), FIELD(branches, LIST_OF(&hits)));
#undef THIS

#define THIS struct function_coverage
static const struct schema function =
    TUPLE(FIELD(name, &text), FIELD(line, &u32), FIELD(hits, &hits));
#undef THIS

#define THIS struct file_coverage
static const struct schema file =
    OBJECT(FIELD(path, &text), FIELD(digest, &u64_schema), FIELD(page, &text),
           FIELD(before, &coverage_schema), FIELD(after, &coverage_schema),
           FIELD(new_lines, &line_numbers_schema), FIELD(lines, LIST_OF(&line_schema)),
           FIELD(functions, LIST_OF(&function)));
#undef THIS

#define THIS struct test_result
static const struct schema test =
    OBJECT(FIELD(name, &text), FIELD(status, ENUM_OF(test_status_names)),
           FIELD(seconds, &real_schema), FIELD(output, &text));
#undef THIS

#define THIS struct input_result
static const struct schema input =
    OBJECT(FIELD(origin, &text), FIELD(kind, &text), FIELD(test, &text), FIELD(skip_reason, &text),
           FIELD(size, &u64_schema), FIELD(runs, &u64_schema), FIELD(cases, &u64_schema),
           FIELD(seconds, &real_schema));
#undef THIS

#define THIS struct frame
static const struct schema frame =
    OBJECT(FIELD(function, &text), FIELD(file, &text), FIELD(line, &u32));
const struct schema stack_schema = LIST(&frame);
#undef THIS

#define THIS struct finding
static const struct schema finding_schema = OBJECT(
    FIELD(id, &id), FIELD(status, ENUM_OF(finding_status_names)), FIELD(kind, &text),
    FIELD(message, &text), FIELD(doubt, &text), FIELD(place, &frame), FIELD(stack, &stack_schema),
    FIELD(input, &u64_schema), FIELD(case_path, &text), FIELD(replay, &text), FIELD(before, &bytes),
    FIELD(after, &bytes), OPTIONAL(unchanged_test, &text),
    OPTIONAL(cause, ENUM_OF(finding_cause_names)), OPTIONAL(calls, &text), OPTIONAL(failure, &text),
    OPTIONAL(failure_stack, &stack_schema), OPTIONAL(age, ENUM_OF(finding_age_names)),
    OPTIONAL(is_stored, &flag), OPTIONAL(before_source, &text), OPTIONAL(after_source, &text));
#undef THIS

#define THIS struct public_function
static const struct schema public_function =
    OBJECT(FIELD(place, &frame), FIELD(use, ENUM_OF(function_use_names)), FIELD(reason, &text));
#undef THIS

#define THIS struct new_calls
static const struct schema new_calls = OBJECT(FIELD(functions, LIST_OF(&public_function)),
                                              FIELD(runs, &u64_schema), FIELD(cases, &u64_schema));
#undef THIS

/* A row of a policy's `calls`. */
struct reactions {
  uint64_t calls[REACTION_COUNT];
};

#define THIS struct reactions
static const struct schema reactions =
    OBJECT(NAMED("returns", calls[REACTION_RETURNS], &u64_schema),
           NAMED("throws", calls[REACTION_THROWS], &u64_schema),
           NAMED("longjmps", calls[REACTION_JUMPS], &u64_schema),
           NAMED("aborts", calls[REACTION_ABORTS], &u64_schema),
           NAMED("passes_bad_alloc", calls[REACTION_PASSES_BAD_ALLOC], &u64_schema),
           NAMED("ignores", calls[REACTION_IGNORES], &u64_schema));
#undef THIS

#define THIS struct failure_stats
const struct schema failures_schema =
    OBJECT(FIELD(runs, &u64_schema), FIELD(cases, &u64_schema), FIELD(seconds, &real_schema),
           NAMED("allocations", policy.calls[RESOURCE_MEMORY], &reactions),
           NAMED("io", policy.calls[RESOURCE_IO], &reactions),
           NAMED("catches_bad_alloc", policy.catches_bad_alloc, &flag));
#undef THIS

#define THIS struct misuse
static const struct schema misuse =
    OBJECT(FIELD(id, &id), FIELD(kind, &text), FIELD(reason, &text), FIELD(place, &frame));
#undef THIS

#define THIS struct blocker
static const struct schema blocker =
    OBJECT(FIELD(place, &frame), FIELD(cause, &text), FIELD(count, &u64_schema));
#undef THIS

#define THIS struct uncovered_piece
static const struct schema uncovered_piece =
    OBJECT(FIELD(place, &frame), FIELD(last_line, &u32), FIELD(lines, &u64_schema),
           FIELD(helpers, &u64_schema), FIELD(needs, &text));
#undef THIS

#define THIS struct sample
static const struct schema sample =
    OBJECT(FIELD(seconds, &real_schema), FIELD(runs, &u64_schema), FIELD(directions, &u64_schema),
           FIELD(findings, &u64_schema));
const struct schema samples_schema = LIST(&sample);
#undef THIS

#define THIS __typeof__((struct stats){0}.solved)
static const struct schema solved =
    OBJECT(FIELD(invert, &u64_schema), FIELD(jigsaw, &u64_schema), FIELD(z3, &u64_schema));
#undef THIS

#define THIS struct stats
const struct schema stats_schema = OBJECT(
    FIELD(runs, &u64_schema), FIELD(traces, &u64_schema), FIELD(queries, &u64_schema),
    FIELD(cases, &u64_schema), FIELD(seconds, &real_schema), FIELD(cpu_seconds, &real_schema),
    FIELD(solved, &solved), FIELD(aimed, &u64_schema), FIELD(arrived, &u64_schema),
    FIELD(full_traces, &u64_schema), FIELD(self_checked, &u64_schema),
    FIELD(shapes_compiled, &u64_schema), FIELD(compiled_candidates, &u64_schema));
#undef THIS

#define THIS struct revision
const struct schema revision_schema = OBJECT(FIELD(commit, &text), FIELD(subject, &text),
                                             FIELD(time, &u64_schema), FIELD(depth, &u64_schema));
#undef THIS

#define THIS struct milestone_file
static const struct schema milestone_file =
    OBJECT(NAMED("file", path, &text), NAMED("lines", after.lines, &tally),
           NAMED("branches", after.branches, &tally));
#undef THIS

#define THIS struct milestone
const struct schema milestone_schema =
    OBJECT(NAMED("commit", revision.commit, &text), NAMED("subject", revision.subject, &text),
           NAMED("time", revision.time, &u64_schema), NAMED("depth", revision.depth, &u64_schema),
           FIELD(before, &coverage_schema), FIELD(after, &coverage_schema),
           FIELD(findings, &u64_schema), FIELD(files, LIST_OF(&milestone_file)));
#undef THIS

#define THIS struct changed_file
static const struct schema changed_file = OBJECT(
    FIELD(path, &text), FIELD(lines, &line_numbers_schema), FIELD(cuts, &line_numbers_schema));
#undef THIS

#define THIS struct changes
static const struct schema changes_schema =
    OBJECT(FIELD(base, &text), FIELD(files, LIST_OF(&changed_file)), OPTIONAL(commit, &text));
#undef THIS

#define THIS struct difference
static const struct schema difference =
    OBJECT(FIELD(id, &id), FIELD(function, &text), FIELD(call, &text), FIELD(before, &text),
           FIELD(after, &text), FIELD(place, &frame), FIELD(calls, &text), FIELD(test, &text),
           FIELD(origin, &text), FIELD(input, &bytes), FIELD(case_path, &text),
           OPTIONAL(input_source, &text));
#undef THIS

#define THIS struct fixed_finding
static const struct schema fixed = OBJECT(FIELD(id, &id), FIELD(kind, &text), FIELD(place, &frame));
#undef THIS

#define THIS struct comparison_result
static const struct schema comparison =
    OBJECT(FIELD(extent, ENUM_OF(comparison_extent_names)), FIELD(runs, &u64_schema),
           FIELD(unpassed, LIST_OF(&changed_file)), FIELD(differences, LIST_OF(&difference)),
           FIELD(fixed, LIST_OF(&fixed)));
#undef THIS

#define THIS struct gate_result
static const struct schema gate =
    OBJECT(FIELD(name, &text), FIELD(passed, &flag), FIELD(message, &text));
const struct schema gates_schema = LIST(&gate);
#undef THIS

#define THIS struct results
const struct schema results_schema = OBJECT(
    FIELD(exit, &u32), FIELD(error, &text), FIELD(root, &text), FIELD(seed, &u64_schema),
    FIELD(tests, LIST_OF(&test)), FIELD(inputs, LIST_OF(&input)),
    FIELD(findings, LIST_OF(&finding_schema)), FIELD(before, &coverage_schema),
    FIELD(after, &coverage_schema), FIELD(files, LIST_OF(&file)), FIELD(losses, LIST_OF(&blocker)),
    NAMED("resisted", hard_branches, LIST_OF(&blocker)), FIELD(samples, &samples_schema),
    FIELD(stats, &stats_schema), FIELD(shard, &u32), FIELD(shards, &u32),
    FIELD(warnings, &texts_schema), FIELD(time, &u64_schema), FIELD(revision, &revision_schema),
    FIELD(ancestors, LIST_OF(&milestone_schema)), FIELD(changes, &changes_schema),
    FIELD(gates, &gates_schema), FIELD(parts, LIST_OF(&results_schema)),
    OPTIONAL(misuses, LIST_OF(&misuse)), OPTIONAL(new_calls, &new_calls),
    OPTIONAL(failures, &failures_schema), OPTIONAL(comparison, &comparison),
    OPTIONAL(fixed, LIST_OF(&fixed)), OPTIONAL(uncovered, LIST_OF(&uncovered_piece)));
#undef THIS

void results_free(struct results *results) { schema_free(&results_schema, results); }

struct result_counts results_count(const struct results *results) {
  struct result_counts counts = {0};
  VEC_EACH (test, &results->tests)
    counts.tests[test->status]++;
  VEC_EACH (finding, &results->findings) {
    counts.findings[finding->status]++;
    counts.new_findings[finding->status] += finding_is_new(finding);
  }
  VEC_EACH (function, &results->new_calls.functions)
    counts.functions[function->use]++;
  VEC_EACH (input, &results->inputs)
    counts.skipped += input->skip_reason != NULL;
  counts.explored = results->inputs.count - counts.skipped;
  return counts;
}

int results_exit_status(const struct results *results) {
  struct result_counts counts = results_count(results);
  if (counts.findings[FINDING_CONFIRMED]) return EXIT_FINDING;
  if (results->error) return EXIT_BROKEN;
  return counts.tests[TEST_FAILED] || counts.tests[TEST_TIMED_OUT] ? EXIT_TEST_FAILED : EXIT_CLEAN;
}

int results_by_path(const void *path, const void *file) {
  return strcmp(path, ((const struct file_coverage *)file)->path);
}

int results_by_number(const void *number, const void *line) {
  uint32_t wanted = *(const uint32_t *)number, met = ((const struct line_coverage *)line)->number;
  return (wanted > met) - (wanted < met);
}

struct finding *results_find_finding(const struct results *results, const char *wanted) {
  VEC_EACH (finding, &results->findings)
    if (strcmp(finding->id, wanted) == 0) return finding;
  return NULL;
}

struct file_coverage *results_find_file(const struct results *results, const char *path) {
  return VEC_FIND(&results->files, path, results_by_path);
}

struct line_coverage *results_find_line(const struct file_coverage *file, uint32_t number) {
  return VEC_FIND(&file->lines, &number, results_by_number);
}
