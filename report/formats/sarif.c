/* GitHub requires a rule for each kind, paths from the top of
 * the repository, a fingerprint, and no empty string. GitHub would show a suppressed result as
 * open, so those are left out. */
#include "report/formats/sarif.h"

#include "report/formats/descriptions.h"
#include "report/formats/json.h"
#include "report/formats/output_file.h"
#include "report/formats/text.h"
#include "support/git.h"
#include "support/hash.h"
#include "support/table.h"

#include <string.h>

#define DESCRIPTION "A changed input of an existing test ends in this fault in the code under test"
#define HELP                                                                                       \
  "Run the result's replay command in the build directory to see the fault under the sanitizers. " \
  "To accept a finding, suppress its id in symtest.ini."

/* In a message, braces mark an argument and "](" a link. */
static json_t *message(const char *printable) {
  struct bytes text = {0};
  for (const char *c = printable; *c; c++) {
    bytes_append(&text, c, 1);
    if (*c == '{' || *c == '}') bytes_append(&text, c, 1);
    if (text_after(c, "](")) bytes_printf(&text, "\\");
  }
  return OBJECT_OF({"text", text_into_json((char *)text.data)});
}

static json_t *rule(const char *kind) {
  return OBJECT_OF({"id", json_string(kind)}, {"shortDescription", message(kind)},
                   {"fullDescription", OBJECT_OF({"text", json_sprintf(DESCRIPTION ": %s", kind)})},
                   {"help", message(HELP)},
                   {"defaultConfiguration", OBJECT_OF({"level", json_string("error")})});
}

static bool is_in_project(const struct frame *frame) {
  return frame->file && *frame->file && *frame->file != '/';
}

static json_t *location(const struct frame *frame, const char *prefix) {
  json_t *place = json_object();
  if (frame->file && *frame->file) {
    struct bytes uri = {0};
    bytes_printf(&uri, "%s", is_in_project(frame) ? "" : "file://");
    if (is_in_project(frame)) text_append_uri(&uri, prefix);
    text_append_uri(&uri, frame->file);
    json_object_set_new(
        place, "physicalLocation",
        OBJECT_OF(
            {"artifactLocation", OBJECT_OF({"uri", text_into_json((char *)uri.data)})},
            {"region", OBJECT_OF({"startLine", json_integer(frame->line ? frame->line : 1)})}));
  }
  char *text = describe_frame(frame);
  json_object_set_new(place, "message", message(text));
  free(text);
  return place;
}

/* An alert shows only in the repository, so a fault outside it goes to its nearest caller. */
static const struct frame *anchor(const struct finding *finding) {
  if (is_in_project(&finding->place)) return &finding->place;
  VEC_EACH (frame, &finding->stack)
    if (is_in_project(frame)) return frame;
  return &finding->place;
}

static json_t *result(const struct results *results, const struct finding *finding,
                      const char *kind, const char *prefix) {
  struct bytes text = {0};
  char *title = describe_title(finding);
  text_line(&text, "%s", title);
  describe_finding(&text, results, finding, "");
  json_t *frames = json_array();
  VEC_EACH (frame, &finding->stack)
    json_array_append_new(frames, OBJECT_OF({"location", location(frame, prefix)}));
  json_t *entry = OBJECT_OF(
      {"ruleId", json_string(kind)},
      {"level", json_string(finding->status == FINDING_CONFIRMED ? "error" : "note")},
      {"message", message(bytes_text(&text))},
      {"locations", ARRAY_OF(location(anchor(finding), prefix))},
      {"partialFingerprints", OBJECT_OF({"symtestFinding/v1", text_json("%s", finding->id)})},
      {"stacks", ARRAY_OF(OBJECT_OF({"frames", frames}))});
  bytes_free(&text);
  free(title);
  return entry;
}

static json_t *invocation(const struct results *results) {
  json_t *entry = OBJECT_OF({"executionSuccessful", json_boolean(!results->error)},
                            {"exitCode", json_integer(results->exit)});
  if (!results->error) return entry;
  char *error = text_printable("%s", text_or(results->error, "failed"));
  json_object_set_new(
      entry, "toolExecutionNotifications",
      ARRAY_OF(OBJECT_OF({"level", json_string("error")}, {"message", message(error)})));
  free(error);
  return entry;
}

char *sarif_render(const struct results *results, struct bytes *sink) {
  json_t *rules = json_array(), *entries = json_array();
  struct table kinds = {0};
  char *prefix = git_prefix(results->findings.count ? results->root : NULL);
  VEC_EACH (finding, &results->findings) {
    if (finding->status == FINDING_SUPPRESSED) continue;
    char *kind = text_printable("%s", text_or(finding->kind, "fault"));
    if (table_add(&kinds, hash_text(kind, 0))) json_array_append_new(rules, rule(kind));
    json_array_append_new(entries, result(results, finding, kind, prefix));
    free(kind);
  }
  json_t *driver = OBJECT_OF({"name", json_string("symtest")},
                             {"version", json_string(SYMTEST_VERSION)}, {"rules", rules});
  json_t *run = OBJECT_OF({"tool", OBJECT_OF({"driver", driver})},
                          {"invocations", ARRAY_OF(invocation(results))}, {"results", entries});
  json_t *log = OBJECT_OF({"$schema", json_string("https://json.schemastore.org/sarif-2.1.0.json")},
                          {"version", json_string("2.1.0")}, {"runs", ARRAY_OF(run)});
  output_append_json(sink, log, JSON_INDENT(2));
  table_free(&kinds);
  free(prefix);
  return NULL;
}
