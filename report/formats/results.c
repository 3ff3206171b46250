/* The shape of each struct in results.h. A field that is missing here is neither stored nor freed,
 * and a change here changes the format of results.json or history.jsonl. */
#include "report/formats/schema.h"

#define NAMED(name, member, shape) {name, offsetof(THIS, member), shape}
#define FIELD(member, shape) {#member, offsetof(THIS, member), shape}
#define FIELDS(kind, ...)                                                                          \
  {                                                                                                \
    kind, sizeof(THIS), .fields = (const struct field[]) { __VA_ARGS__, {0} }                      \
  }
#define OBJECT(...) FIELDS(SHAPE_OBJECT, __VA_ARGS__)
#define TUPLE(...) FIELDS(SHAPE_TUPLE, __VA_ARGS__)
#define LIST(shape) {SHAPE_LIST, sizeof(strings_t), .item = (shape)}
#define LIST_OF(item_shape) &(const struct shape)LIST(item_shape)
#define ENUM_OF(value_names)                                                                       \
  &(const struct shape) { SHAPE_ENUM, sizeof(unsigned), .names = (value_names) }

const char *const test_status_names[] = {"passed", "failed", "timed out", "skipped", NULL};
const char *const finding_status_names[] = {"confirmed", "unconfirmed", "suppressed", NULL};

static const struct shape text = {SHAPE_TEXT, .size = sizeof(char *)};
static const struct shape id = {SHAPE_CHARS, .size = sizeof(((struct finding *)0)->id)};
static const struct shape bytes = {SHAPE_BYTES, .size = sizeof(struct bytes)};
static const struct shape u32 = {SHAPE_NUMBER, .size = sizeof(uint32_t)};
const struct shape u64_shape = {SHAPE_NUMBER, .size = sizeof(uint64_t)};
const struct shape real_shape = {SHAPE_REAL, .size = sizeof(double)};
static const struct shape flag = {SHAPE_BOOL, .size = sizeof(bool)};
const struct shape texts_shape = LIST(&text);
const struct shape line_numbers_shape = LIST(&u32);

#define THIS struct tally
static const struct shape tally = OBJECT(FIELD(covered, &u64_shape), FIELD(total, &u64_shape));
#undef THIS

#define THIS struct coverage
const struct shape coverage_shape = OBJECT(FIELD(lines, &tally), FIELD(branches, &tally));
#undef THIS

#define THIS struct hits
static const struct shape hits = TUPLE(FIELD(before, &u32), FIELD(after, &u32));
#undef THIS

#define THIS struct line_coverage
const struct shape line_shape =
    TUPLE(FIELD(number, &u32), FIELD(hits, &hits), FIELD(branches, LIST_OF(&hits)));
#undef THIS

#define THIS struct function_coverage
static const struct shape function =
    TUPLE(FIELD(name, &text), FIELD(line, &u32), FIELD(hits, &hits));
#undef THIS

#define THIS struct file_coverage
static const struct shape file =
    OBJECT(FIELD(path, &text), FIELD(digest, &u64_shape), FIELD(page, &text),
           FIELD(before, &coverage_shape), FIELD(after, &coverage_shape),
           FIELD(new_lines, &line_numbers_shape), FIELD(lines, LIST_OF(&line_shape)),
           FIELD(functions, LIST_OF(&function)));
#undef THIS

#define THIS struct test_result
static const struct shape test =
    OBJECT(FIELD(name, &text), FIELD(status, ENUM_OF(test_status_names)),
           FIELD(seconds, &real_shape), FIELD(output, &text));
#undef THIS

#define THIS struct input_result
static const struct shape input =
    OBJECT(FIELD(origin, &text), FIELD(kind, &text), FIELD(test, &text), FIELD(skip_reason, &text),
           FIELD(size, &u64_shape), FIELD(runs, &u64_shape), FIELD(cases, &u64_shape),
           FIELD(seconds, &real_shape));
#undef THIS

#define THIS struct frame
static const struct shape frame =
    OBJECT(FIELD(function, &text), FIELD(file, &text), FIELD(line, &u32));
const struct shape stack_shape = LIST(&frame);
#undef THIS

#define THIS struct finding
static const struct shape finding_shape =
    OBJECT(FIELD(id, &id), FIELD(status, ENUM_OF(finding_status_names)), FIELD(kind, &text),
           FIELD(message, &text), FIELD(doubt, &text), FIELD(place, &frame),
           FIELD(stack, &stack_shape), FIELD(input, &u64_shape), FIELD(case_path, &text),
           FIELD(replay, &text), FIELD(before, &bytes), FIELD(after, &bytes));
#undef THIS

#define THIS struct blocker
static const struct shape obstacle =
    OBJECT(FIELD(place, &frame), FIELD(cause, &text), FIELD(count, &u64_shape));
#undef THIS

#define THIS struct sample
static const struct shape sample =
    OBJECT(FIELD(seconds, &real_shape), FIELD(runs, &u64_shape), FIELD(directions, &u64_shape),
           FIELD(findings, &u64_shape));
const struct shape samples_shape = LIST(&sample);
#undef THIS

#define THIS __typeof__((struct stats){0}.solved)
static const struct shape solved =
    OBJECT(FIELD(invert, &u64_shape), FIELD(jigsaw, &u64_shape), FIELD(z3, &u64_shape));
#undef THIS

#define THIS struct stats
const struct shape stats_shape =
    OBJECT(FIELD(runs, &u64_shape), FIELD(traces, &u64_shape), FIELD(queries, &u64_shape),
           FIELD(cases, &u64_shape), FIELD(seconds, &real_shape), FIELD(cpu_seconds, &real_shape),
           FIELD(solved, &solved), FIELD(aimed, &u64_shape), FIELD(arrived, &u64_shape),
           FIELD(full_traces, &u64_shape), FIELD(self_checked, &u64_shape),
           FIELD(shapes_compiled, &u64_shape), FIELD(compiled_candidates, &u64_shape));
#undef THIS

#define THIS struct revision
const struct shape revision_shape = OBJECT(FIELD(commit, &text), FIELD(subject, &text),
                                           FIELD(time, &u64_shape), FIELD(depth, &u64_shape));
#undef THIS

#define THIS struct milestone_file
static const struct shape milestone_file =
    OBJECT(NAMED("file", path, &text), NAMED("lines", after.lines, &tally),
           NAMED("branches", after.branches, &tally));
#undef THIS

#define THIS struct milestone
const struct shape milestone_shape =
    OBJECT(NAMED("commit", revision.commit, &text), NAMED("subject", revision.subject, &text),
           NAMED("time", revision.time, &u64_shape), NAMED("depth", revision.depth, &u64_shape),
           FIELD(before, &coverage_shape), FIELD(after, &coverage_shape),
           FIELD(findings, &u64_shape), FIELD(files, LIST_OF(&milestone_file)));
#undef THIS

#define THIS struct changed_file
static const struct shape changed_file =
    OBJECT(FIELD(path, &text), FIELD(lines, &line_numbers_shape), FIELD(cuts, &line_numbers_shape));
#undef THIS

#define THIS struct changes
const struct shape changes_shape = OBJECT(FIELD(base, &text), FIELD(files, LIST_OF(&changed_file)));
#undef THIS

#define THIS struct gate_result
static const struct shape gate =
    OBJECT(FIELD(name, &text), FIELD(passed, &flag), FIELD(message, &text));
const struct shape gates_shape = LIST(&gate);
#undef THIS

#define THIS struct results
const struct shape results_shape = OBJECT(
    FIELD(exit, &u32), FIELD(error, &text), FIELD(root, &text), FIELD(seed, &u64_shape),
    FIELD(tests, LIST_OF(&test)), FIELD(inputs, LIST_OF(&input)),
    FIELD(findings, LIST_OF(&finding_shape)), FIELD(before, &coverage_shape),
    FIELD(after, &coverage_shape), FIELD(files, LIST_OF(&file)), FIELD(losses, LIST_OF(&obstacle)),
    NAMED("resisted", hard_branches, LIST_OF(&obstacle)), FIELD(samples, &samples_shape),
    FIELD(stats, &stats_shape), FIELD(shard, &u32), FIELD(shards, &u32),
    FIELD(warnings, &texts_shape), FIELD(time, &u64_shape), FIELD(revision, &revision_shape),
    FIELD(ancestors, LIST_OF(&milestone_shape)), FIELD(changes, &changes_shape),
    FIELD(gates, &gates_shape), FIELD(parts, LIST_OF(&results_shape)));
#undef THIS

void results_free(struct results *results) { schema_free(&results_shape, results); }
