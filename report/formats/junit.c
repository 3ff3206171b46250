/* For the sake of GitLab and Jenkins, no two cases have one name, class names hold none of the
 * user's text, there is always a case, and captured output is capped. libxml2 escapes markup but
 * not control bytes, so all text is made printable first. */
#include "report/formats/junit.h"

#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/failures.h"
#include "report/formats/text.h"
#include "support/hash.h"
#include "support/table.h"

#include <inttypes.h>
#include <libxml/tree.h>

/* XML escaping turns a byte into at most five, and GitLab refuses a file above 30 MB. */
enum { OUTPUT_BYTES = 1 << 15, ALL_OUTPUT_BYTES = 1 << 21, MESSAGE_BYTES = 1 << 10 };

enum outcome { PASSED, FAILURE, ERROR, SKIPPED };

static const char *const outcome_elements[] = {"system-out", "failure", "error", "skipped"};

struct totals {
  size_t tests, outcomes[SKIPPED + 1];
  double seconds;
};

struct writer {
  xmlNode *root, *suite;
  const char *class_name;
  struct totals all, in_suite;
  struct table names; /* how often each was asked for */
};

struct test_case {
  const char *name, *file;
  double seconds;
  enum outcome outcome;
  const char *type, *message;
  const char *body; /* printable; the message if null */
};

static PRINTF_LIKE(3, 4) void set(xmlNode *node, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *raw = xvformat(format, arguments);
  va_end(arguments);
  struct bytes value = {0};
  text_append_lines(&value, raw, MESSAGE_BYTES);
  xmlNewProp(node, BAD_CAST name, value.data);
  bytes_free(&value);
  free(raw);
}

static void set_totals(xmlNode *node, const struct totals *totals) {
  set(node, "tests", "%zu", totals->tests);
  set(node, "failures", "%zu", totals->outcomes[FAILURE]);
  set(node, "errors", "%zu", totals->outcomes[ERROR]);
  set(node, "skipped", "%zu", totals->outcomes[SKIPPED]);
  set(node, "time", "%.3f", totals->seconds);
}

static void count(struct totals *totals, const struct test_case *test) {
  totals->tests++;
  totals->outcomes[test->outcome]++;
  totals->seconds += test->seconds;
}

/* The second "name" becomes "name (2)", unless that is taken too. */
static char *unique_name(struct writer *writer, const char *wanted) {
  char *base = text_printable("%.200s", text_or(wanted, "unnamed")), *name = xstrdup(base);
  uint64_t suite = hash_text(writer->class_name, 0);
  while (!table_add(&writer->names, hash_text(name, suite))) {
    free(name);
    name = xformat("%s (%" PRIu64 ")", base, ++*table_at(&writer->names, hash_text(base, suite)));
  }
  free(base);
  return name;
}

static void add_case(struct writer *writer, const struct test_case *test) {
  if (!writer->suite) {
    writer->suite = xmlNewChild(writer->root, NULL, BAD_CAST "testsuite", NULL);
    set(writer->suite, "name", "%s", writer->class_name);
  }
  xmlNode *node = xmlNewChild(writer->suite, NULL, BAD_CAST "testcase", NULL);
  char *name = unique_name(writer, test->name);
  set(node, "classname", "%s", writer->class_name);
  set(node, "name", "%s", name);
  set(node, "time", "%.3f", test->seconds);
  if (test->file) set(node, "file", "%s", test->file);
  free(name);
  count(&writer->all, test);
  count(&writer->in_suite, test);
  if (!test->message) return;
  struct bytes body = {0};
  text_append_lines(&body, test->message, OUTPUT_BYTES);
  if (test->body) bytes_printf(&body, "\n%s", test->body);
  xmlNode *detail =
      xmlNewTextChild(node, NULL, BAD_CAST outcome_elements[test->outcome], body.data);
  if (test->outcome != PASSED) set(detail, "message", "%s", test->message);
  if (test->type) set(detail, "type", "%s", test->type);
  bytes_free(&body);
}

static void add_findings(struct writer *writer, const struct results *results) {
  VEC_EACH (finding, &results->findings) {
    bool confirmed = finding->status == FINDING_CONFIRMED;
    char *title = describe_title(finding);
    /* The name has no line, so that a CI server knows the case again after an edit. */
    char *name = xformat("%s %s in %s", finding->id, text_or(finding->kind, "fault"),
                         text_or(finding->place.function, "an unknown function"));
    char *message = xformat("%s: %s", finding_status_names[finding->status], title);
    struct bytes body = {0};
    describe_finding(&body, results, finding, "");
    add_case(writer, &(struct test_case){.name = name,
                                         .file = finding->place.file,
                                         .outcome = confirmed ? FAILURE : SKIPPED,
                                         .type = confirmed ? finding->kind : NULL,
                                         .message = message,
                                         .body = bytes_text(&body)});
    bytes_free(&body);
    free(message);
    free(name);
    free(title);
  }
}

/* Only the gate fails for them. */
static void add_differences(struct writer *writer, const struct results *results) {
  VEC_EACH (difference, &results->comparison.differences) {
    char *name = xformat("%s in %s", difference->id, text_or(difference->function, "a function"));
    char *title = describe_difference_title(difference);
    struct bytes body = {0};
    describe_difference(&body, difference, "");
    add_case(writer, &(struct test_case){.name = name,
                                         .file = difference->place.file,
                                         .outcome = SKIPPED,
                                         .message = title,
                                         .body = bytes_text(&body)});
    bytes_free(&body);
    free(title);
    free(name);
  }
  char *counts = describe_comparison(results);
  if (counts) add_case(writer, &(struct test_case){.name = "comparison", .message = counts});
  free(counts);
}

static void add_tests(struct writer *writer, const struct results *results) {
  static const struct test_case by_status[] = {
      [TEST_PASSED] = {.outcome = PASSED},
      [TEST_FAILED] = {.outcome = FAILURE, .message = "failed before anything was changed"},
      [TEST_TIMED_OUT] = {.outcome = FAILURE, .message = "timed out before anything was changed"},
      [TEST_SKIPPED] = {.outcome = SKIPPED, .message = "skipped by the project"}};
  size_t outputs = 1;
  VEC_EACH (test, &results->tests)
    outputs += test->output != NULL;
  size_t share = ALL_OUTPUT_BYTES / outputs;
  VEC_EACH (test, &results->tests) {
    struct test_case entry = by_status[test->status];
    struct bytes output = {0};
    if (test->output)
      text_append_lines(&output, test->output, share < OUTPUT_BYTES ? share : OUTPUT_BYTES);
    entry.name = test->name;
    entry.seconds = test->seconds;
    entry.body = (char *)output.data;
    add_case(writer, &entry);
    bytes_free(&output);
  }
}

static void add_inputs(struct writer *writer, const struct results *results) {
  VEC_EACH (input, &results->inputs) {
    char *name =
        xformat("%s in %s", text_or(input->origin, "an input"), text_or(input->test, "a test"));
    char *work =
        xformat("%s run%s, %s case%s kept", text_count(input->runs).text, text_plural(input->runs),
                text_count(input->cases).text, text_plural(input->cases));
    add_case(writer,
             &(struct test_case){.name = name,
                                 .seconds = input->seconds,
                                 .outcome = input->skip_reason ? SKIPPED : PASSED,
                                 .message = input->skip_reason ? input->skip_reason : work});
    free(work);
    free(name);
  }
  char *new_calls = describe_new_calls(results);
  if (new_calls) add_case(writer, &(struct test_case){.name = "new calls", .message = new_calls});
  free(new_calls);
  char *failures = describe_failures(results);
  if (failures) add_case(writer, &(struct test_case){.name = "failures", .message = failures});
  free(failures);
}

static void add_run(struct writer *writer, const struct results *results) {
  if (results->error)
    add_case(writer,
             &(struct test_case){.name = "set-up", .outcome = ERROR, .message = results->error});
  VEC_EACH (gate, &results->gates)
    add_case(writer, &(struct test_case){.name = gate->name,
                                         .outcome = gate->passed ? PASSED : FAILURE,
                                         .message = gate->message});
  if (!writer->all.tests)
    add_case(writer,
             &(struct test_case){.name = "set-up", .outcome = SKIPPED, .message = "nothing ran"});
}

char *junit_render(const struct results *results, struct bytes *sink) {
  static const struct {
    const char *class_name;
    void (*add)(struct writer *writer, const struct results *results);
  } suites[] = {{"symtest.findings", add_findings},
                {"symtest.differences", add_differences},
                {"symtest.tests", add_tests},
                {"symtest.inputs", add_inputs},
                {"symtest.run", add_run}};

  xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
  struct writer writer = {.root = xmlNewNode(NULL, BAD_CAST "testsuites")};
  xmlDocSetRootElement(document, writer.root);
  set(writer.root, "name", "symtest");
  for (size_t i = 0; i < COUNT_OF(suites); i++) {
    writer.class_name = suites[i].class_name;
    writer.suite = NULL;
    writer.in_suite = (struct totals){0};
    suites[i].add(&writer, results);
    if (writer.suite) set_totals(writer.suite, &writer.in_suite);
  }
  set_totals(writer.root, &writer.all);
  xmlChar *text = NULL;
  int size = 0;
  xmlDocDumpFormatMemoryEnc(document, &text, &size, "UTF-8", 1);
  if (!text) die("cannot build junit.xml: out of memory");
  bytes_append(sink, text, size);
  xmlFree(text);
  xmlFreeDoc(document);
  table_free(&writer.names);
  return NULL;
}
