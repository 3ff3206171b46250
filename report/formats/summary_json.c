#include "report/formats/summary_json.h"

#include "report/formats/changed_lines.h"
#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/failures.h"
#include "report/formats/json.h"
#include "report/formats/output_file.h"
#include "report/formats/schema_json.h"
#include "report/formats/text.h"

enum { FORMAT = 1, SHOWN_BYTES = 256 };

static json_t *text(const char *value) { return value ? text_json("%s", value) : json_null(); }

static json_t *to_json(const struct schema *schema, const void *value) {
  return schema_to_json(schema, value, ESCAPE_READABLE);
}

static json_t *tests(const struct results *results) {
  json_t *list = json_array();
  VEC_EACH (test, &results->tests)
    json_array_append_new(list, OBJECT_OF({"name", text(test->name)},
                                          {"status", json_string(test_status_names[test->status])},
                                          {"seconds", to_json(&real_schema, &test->seconds)}));
  return list;
}

static json_t *inputs(const struct results *results) {
  json_t *used = json_array(), *skipped = json_array();
  VEC_EACH (input, &results->inputs) {
    json_t *entry = OBJECT_OF({"origin", text(input->origin)}, {"kind", text(input->kind)},
                              {"test", text(input->test)}, {"size", json_integer(input->size)});
    if (input->skip_reason)
      ADD_PAIRS(entry, {"reason", text(input->skip_reason)});
    else
      ADD_PAIRS(entry, {"runs", json_integer(input->runs)}, {"cases", json_integer(input->cases)},
                {"seconds", to_json(&real_schema, &input->seconds)});
    json_array_append_new(input->skip_reason ? skipped : used, entry);
  }
  return OBJECT_OF({"explored", json_integer(json_array_size(used))}, {"skipped", skipped},
                   {"used", used});
}

static json_t *before_and_after(const struct coverage *before, const struct coverage *after) {
  return OBJECT_OF({"before", to_json(&coverage_schema, before)},
                   {"after", to_json(&coverage_schema, after)});
}

static json_t *coverage(const struct results *results) {
  json_t *all = before_and_after(&results->before, &results->after), *files = json_array();
  VEC_EACH (file, &results->files) {
    json_t *entry = OBJECT_OF({"file", text(file->path)});
    json_object_update_new(entry, before_and_after(&file->before, &file->after));
    json_object_set_new(entry, "new_lines", to_json(&line_numbers_schema, &file->new_lines));
    struct failure_coverage failing = failure_coverage_of(file);
    ADD_PAIRS(entry, {"failure_lines", to_json(&line_numbers_schema, &failing.lines)},
              {"failure_branches", json_integer(failing.branches)});
    VEC_FREE(&failing.lines);
    json_array_append_new(files, entry);
  }
  json_object_set_new(all, "files", files);
  return all;
}

static void add_place(json_t *entry, const struct frame *place) {
  ADD_PAIRS(entry, {"file", text(place->file)}, {"line", json_integer(place->line)},
            {"function", text(place->function)});
}

static json_t *new_calls(const struct new_calls *calls) {
  json_t *functions = json_array();
  VEC_EACH (function, &calls->functions) {
    json_t *entry = json_object();
    add_place(entry, &function->place);
    ADD_PAIRS(entry, {"use", json_string(function_use_names[function->use])},
              {"reason", text(function->reason)});
    json_array_append_new(functions, entry);
  }
  return OBJECT_OF({"runs", json_integer(calls->runs)}, {"cases", json_integer(calls->cases)},
                   {"functions", functions});
}

static json_t *source(const char *lines) {
  if (!lines) return json_null();
  struct bytes printable = {0};
  text_append_lines(&printable, lines, SIZE_MAX);
  return text_into_json((char *)printable.data);
}

static json_t *changed_input(const struct results *results, const struct finding *finding) {
  struct input_result input = describe_input_of(results, finding);
  char *before = describe_bytes(finding, &finding->before, SHOWN_BYTES);
  char *after = describe_bytes(finding, &finding->after, SHOWN_BYTES);
  json_t *entry = OBJECT_OF({"origin", text(input.origin)}, {"kind", text(input.kind)},
                            {"before", json_string(before)}, {"after", json_string(after)},
                            {"before_source", text(finding->before_source)},
                            {"after_source", text(finding->after_source)});
  free(before);
  free(after);
  return entry;
}

static json_t *failure_of(const struct finding *finding) {
  if (!finding->failure) return json_null();
  return OBJECT_OF({"message", text(finding->failure)},
                   {"stack", to_json(&stack_schema, &finding->failure_stack)});
}

static json_t *failures(const struct results *results) {
  json_t *entry = to_json(&failures_schema, &results->failures);
  char *policy = describe_failures(results);
  json_object_set_new(entry, "summary", text(policy));
  free(policy);
  return entry;
}

static json_t *findings(const struct results *results) {
  json_t *list = json_array();
  VEC_EACH (finding, &results->findings) {
    json_t *entry = OBJECT_OF(
        {"id", text(finding->id)}, {"status", json_string(finding_status_names[finding->status])},
        {"kind", text(finding->kind)}, {"cause", json_string(finding_cause_names[finding->cause])});
    add_place(entry, &finding->place);
    ADD_PAIRS(entry, {"case", text(finding->case_path)}, {"message", text(finding->message)},
              {"doubt", text(finding->doubt)},
              {"test", text(describe_input_of(results, finding).test)},
              {"input", changed_input(results, finding)}, {"calls", source(finding->calls)},
              {"failure", failure_of(finding)}, {"stack", to_json(&stack_schema, &finding->stack)},
              {"replay", text(finding->replay)},
              {"age", text(finding->age ? finding_age_names[finding->age] : NULL)},
              {"state", json_string(finding_is_new(finding) ? "new" : "known")});
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *differences(const struct comparison_result *comparison) {
  json_t *list = json_array();
  VEC_EACH (each, &comparison->differences) {
    char *input = describe_difference_input(each, false);
    json_array_append_new(
        list, OBJECT_OF({"id", text(each->id)}, {"function", text(each->function)},
                        {"case", text(each->case_path)}, {"before", text(each->before)},
                        {"after", text(each->after)}, {"call", text(each->call)},
                        {"file", text(each->place.file)}, {"line", json_integer(each->place.line)},
                        {"input", text(input)}, {"input_source", text(each->input_source)},
                        {"calls", source(each->calls)}));
    free(input);
  }
  return list;
}

static json_t *fixed(const fixed_findings_t *all) {
  json_t *list = json_array();
  VEC_EACH (each, all)
    json_array_append_new(list, OBJECT_OF({"id", text(each->id)}, {"kind", text(each->kind)},
                                          {"function", text(each->place.function)},
                                          {"file", text(each->place.file)}));
  return list;
}

static json_t *uncovered(const struct results *results) {
  json_t *list = json_array();
  VEC_EACH (piece, &results->uncovered) {
    json_t *entry = json_object();
    add_place(entry, &piece->place);
    ADD_PAIRS(entry, {"last_line", json_integer(piece->last_line)},
              {"lines", json_integer(piece->lines)}, {"helpers", json_integer(piece->helpers)},
              {"needs", text(piece->needs)});
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *comparison(const struct results *results) {
  const struct comparison_result *made = &results->comparison;
  if (made->extent == COMPARISON_NOT_TRIED) return json_null();
  return OBJECT_OF({"programs", json_string(comparison_extent_names[made->extent])},
                   {"runs", json_integer(made->runs)}, {"fixed", fixed(&made->fixed)},
                   {"summary", text_into_json(describe_comparison(results))});
}

static json_t *misuses(const struct results *results) {
  json_t *list = json_array();
  VEC_EACH (misuse, &results->misuses) {
    json_t *entry = OBJECT_OF({"kind", text(misuse->kind)}, {"reason", text(misuse->reason)});
    add_place(entry, &misuse->place);
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *blockers(const blockers_t *all) {
  json_t *list = json_array();
  VEC_EACH (blocker, all) {
    json_t *entry =
        OBJECT_OF({"cause", text(blocker->cause)}, {"count", json_integer(blocker->count)});
    add_place(entry, &blocker->place);
    json_array_append_new(list, entry);
  }
  return list;
}

static json_t *stats(const struct stats *stats) {
  json_t *entry = to_json(&stats_schema, stats);
  json_object_set_new(entry, "instruction_set", text(stats->instruction_set));
  return entry;
}

static json_t *baseline(const struct results *results) {
  if (!results->ancestors.count) return json_null();
  const struct milestone *nearest = results->ancestors.items;
  json_t *entry = OBJECT_OF({"commit", text(nearest->revision.commit)});
  json_object_update_new(entry, before_and_after(&nearest->before, &nearest->after));
  return entry;
}

static json_t *diff(const struct results *results) {
  if (!results->changes.base) return json_null();
  json_t *files = json_array();
  struct changed_lines changed_lines = changed_lines_classify(results);
  VEC_EACH (file, &changed_lines.files) {
    json_t *entry = OBJECT_OF({"file", text(file->coverage->path)});
    for (size_t by = 0; by < REACHED_BY_COUNT; by++)
      json_object_set_new(entry, reached_by_names[by],
                          to_json(&line_numbers_schema, &file->lines[by]));
    json_array_append_new(files, entry);
  }
  changed_lines_free(&changed_lines);
  return OBJECT_OF({"base", text(results->changes.base)}, {"files", files});
}

char *summary_json_render(const struct results *results, struct bytes *sink) {
  json_t *summary =
      OBJECT_OF({"format", json_integer(FORMAT)}, {"exit", json_integer(results->exit)});
  json_object_set_new(summary, "error", text(results->error));
  json_object_set_new(summary, "version", json_string(SYMTEST_VERSION));
  json_object_set_new(summary, "seed", to_json(&u64_schema, &results->seed));
  json_object_set_new(summary, "commit", text(results->revision.commit));
  json_object_set_new(summary, "warnings", to_json(&texts_schema, &results->warnings));
  json_object_set_new(summary, "inputs", inputs(results));
  json_object_set_new(summary, "new_calls", new_calls(&results->new_calls));
  json_object_set_new(summary, "failures", failures(results));
  json_object_set_new(summary, "coverage", coverage(results));
  json_object_set_new(summary, "uncovered", uncovered(results));
  json_object_set_new(summary, "findings", findings(results));
  json_object_set_new(summary, "fixed", fixed(&results->fixed));
  json_object_set_new(summary, "differences", differences(&results->comparison));
  json_object_set_new(summary, "comparison", comparison(results));
  json_object_set_new(summary, "misuses", misuses(results));
  json_object_set_new(summary, "stats", stats(&results->stats));
  json_object_set_new(summary, "baseline", baseline(results));
  json_object_set_new(summary, "gates", to_json(&gates_schema, &results->gates));
  json_object_set_new(summary, "diff", diff(results));
  json_object_set_new(summary, "tests", tests(results));
  json_object_set_new(summary, "losses", blockers(&results->losses));
  json_object_set_new(summary, "resisted", blockers(&results->hard_branches));
  json_object_set_new(summary, "samples", to_json(&samples_schema, &results->samples));
  output_append_json(sink, summary, JSON_INDENT(2));
  return NULL;
}
