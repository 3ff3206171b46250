/* GitHub requires a rule for each kind, paths from the top of
 * the repository, a fingerprint, and no empty string. GitHub would show a suppressed result as
 * open, so those are left out. */
#include "report/formats/sarif.h"

#include "report/formats/descriptions.h"
#include "report/formats/differences.h"
#include "report/formats/json.h"
#include "report/formats/output_file.h"
#include "report/formats/text.h"
#include "support/git.h"
#include "support/hash.h"
#include "support/table.h"

#include <string.h>

#define DESCRIPTION                                                                                \
  "A changed input of a test, a new call or a failure ends in this fault in the code under test"
#define HELP                                                                                       \
  "Run the result's replay command in the build directory to see the fault under the sanitizers. " \
  "To accept a finding, run `symtest suppress` with its id."

#define DIFFERENCE_RULE "difference"

struct repository {
  const char *root, *prefix; /* of the project, and where that lies in the repository */
};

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

/* The frame's file as the repository names it, or null if it lies outside. */
static char *repository_path(const struct repository *repository, const struct frame *frame) {
  if (!frame->file || !*frame->file) return NULL;
  if (*frame->file != '/') return xformat("%s%s", repository->prefix, frame->file);
  return repository->root ? git_path(repository->root, frame->file) : NULL;
}

static bool is_in_repository(const struct repository *repository, const struct frame *frame) {
  char *path = repository_path(repository, frame);
  bool is_inside = path;
  free(path);
  return is_inside;
}

static json_t *location(const struct frame *frame, const struct repository *repository) {
  json_t *place = json_object();
  if (frame->file && *frame->file) {
    struct bytes uri = {0};
    char *path = repository_path(repository, frame);
    bytes_printf(&uri, "%s", path ? "" : "file://");
    text_append_uri(&uri, path ? path : frame->file);
    free(path);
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
static const struct frame *anchor(const struct finding *finding,
                                  const struct repository *repository) {
  if (is_in_repository(repository, &finding->place)) return &finding->place;
  VEC_EACH (frame, &finding->stack)
    if (is_in_repository(repository, frame)) return frame;
  return &finding->place;
}

/* GitHub follows an alert from commit to commit by the second of these alone. */
static json_t *fingerprints(const char *name, const char *id) {
  return OBJECT_OF({name, text_json("%s", id)}, {"primaryLocationLineHash", text_json("%s:1", id)});
}

static json_t *result(const struct results *results, const struct finding *finding,
                      const char *kind, const struct repository *repository) {
  struct bytes text = {0};
  char *title = describe_title(finding);
  text_line(&text, "%s", title);
  describe_finding(&text, results, finding, "");
  json_t *frames = json_array();
  VEC_EACH (frame, &finding->stack)
    json_array_append_new(frames, OBJECT_OF({"location", location(frame, repository)}));
  json_t *entry =
      OBJECT_OF({"ruleId", json_string(kind)},
                {"level", json_string(finding->status == FINDING_CONFIRMED ? "error" : "note")},
                {"message", message(bytes_text(&text))},
                {"locations", ARRAY_OF(location(anchor(finding, repository), repository))},
                {"partialFingerprints", fingerprints("symtestFinding/v1", finding->id)},
                {"baselineState", json_string(finding_is_new(finding) ? "new" : "unchanged")},
                {"stacks", ARRAY_OF(OBJECT_OF({"frames", frames}))});
  bytes_free(&text);
  free(title);
  return entry;
}

static json_t *difference_rule(void) {
  return OBJECT_OF(
      {"id", json_string(DIFFERENCE_RULE)}, {"shortDescription", message(DIFFERENCE_RULE)},
      {"fullDescription", message("A call has another outcome than at the base revision")},
      {"help", message("If the change is meant to do this, nothing needs doing.")},
      {"defaultConfiguration", OBJECT_OF({"level", json_string("warning")})});
}

static json_t *difference_result(const struct difference *difference,
                                 const struct repository *repository) {
  struct bytes text = {0};
  char *title = describe_difference_title(difference);
  text_line(&text, "%s", title);
  describe_difference(&text, difference, "");
  json_t *entry =
      OBJECT_OF({"ruleId", json_string(DIFFERENCE_RULE)}, {"level", json_string("warning")},
                {"message", message(bytes_text(&text))},
                {"locations", ARRAY_OF(location(&difference->place, repository))},
                {"partialFingerprints", fingerprints("symtestDifference/v1", difference->id)});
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
  char *prefix = git_prefix(
      results->findings.count || results->comparison.differences.count ? results->root : NULL);
  VEC_EACH (finding, &results->findings) {
    if (finding->status == FINDING_SUPPRESSED) continue;
    char *kind = text_printable("%s", text_or(finding->kind, "fault"));
    if (table_add(&kinds, hash_text(kind, 0))) json_array_append_new(rules, rule(kind));
    json_array_append_new(
        entries, result(results, finding, kind, &(struct repository){results->root, prefix}));
    free(kind);
  }
  if (results->comparison.differences.count) json_array_append_new(rules, difference_rule());
  VEC_EACH (difference, &results->comparison.differences)
    json_array_append_new(
        entries, difference_result(difference, &(struct repository){results->root, prefix}));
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
