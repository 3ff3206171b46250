/* findings.sarif, in SARIF 2.1.0 as GitHub takes it: a rule for each kind, paths from the top of
 * the repository, a fingerprint, and no empty string. GitHub would show a suppressed result as
 * open, so those are left out. */
#include "report/describe.h"
#include "report/git.h"
#include "report/output.h"
#include "report/text.h"

#include <string.h>

/* In a message, braces mark an argument and "](" a link. */
static json_t *message(const char *printable) {
  struct bytes text = {0};
  for (const char *c = printable; *c; c++)
    bytes_printf(&text,
                 strchr("{}", *c)      ? "%1$c%1$c"
                 : text_after(c, "](") ? "%1$c\\"
                                       : "%1$c",
                 *c);
  return json_pack("{so}", "text", text_into_json((char *)text.data));
}

static json_t *rule(json_t *kind) {
  const char *name = json_string_value(kind);
  return json_pack(
      "{sO s{sO} s{ss+} s{ss} s{ss}}", "id", kind, "shortDescription", "text", kind,
      "fullDescription", "text",
      "A changed input of an existing test ends in this fault in the code under test: ", name,
      "help", "text",
      "Run the result's replay command in the build directory to see the fault under the "
      "sanitizers. To accept a finding, suppress its id in symtest.ini.",
      "defaultConfiguration", "level", "error");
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
    json_object_set_new(place, "physicalLocation",
                        json_pack("{s{so} s{sI}}", "artifactLocation", "uri",
                                  text_into_json((char *)uri.data), "region", "startLine",
                                  (json_int_t)(frame->line ? frame->line : 1)));
  }
  char *text = describe_frame(frame);
  json_object_set_new(place, "message", message(text));
  free(text);
  return place;
}

/* An alert can only be shown in the repository, so a fault outside it goes to its nearest caller.
 */
static const struct frame *anchor(const struct finding *finding) {
  if (is_in_project(&finding->place)) return &finding->place;
  VEC_EACH (frame, &finding->stack)
    if (is_in_project(frame)) return frame;
  return &finding->place;
}

static json_t *result(const struct results *results, const struct finding *finding, json_t *kind,
                      const char *prefix) {
  struct bytes text = {0};
  char *title = describe_title(finding);
  text_line(&text, "%s", title);
  describe_finding(&text, results, finding, "");
  json_t *frames = json_array();
  VEC_EACH (frame, &finding->stack)
    json_array_append_new(frames, json_pack("{so}", "location", location(frame, prefix)));
  json_t *entry =
      json_pack("{sO ss so s[o] s{so} s[{so}]}", "ruleId", kind, "level",
                finding->status == FINDING_CONFIRMED ? "error" : "note", "message",
                message(bytes_text(&text)), "locations", location(anchor(finding), prefix),
                "partialFingerprints", "symtestFinding/v1", text_json("%s", finding->id), "stacks",
                "frames", frames);
  bytes_free(&text);
  free(title);
  return entry;
}

static json_t *invocation(const struct results *results) {
  json_t *entry =
      json_pack("{sb si}", "executionSuccessful", !results->error, "exitCode", results->exit);
  if (!results->error) return entry;
  char *error = text_printable("%s", text_or(results->error, "failed"));
  json_object_set_new(entry, "toolExecutionNotifications",
                      json_pack("[{ss so}]", "level", "error", "message", message(error)));
  free(error);
  return entry;
}

char *sarif_render(const struct results *results, struct bytes *sink) {
  json_t *rules = json_array(), *entries = json_array(), *kinds = json_object();
  char *prefix = git_prefix(results->findings.count ? results->root : NULL);
  VEC_EACH (finding, &results->findings) {
    if (finding->status == FINDING_SUPPRESSED) continue;
    json_t *kind = text_json("%s", text_or(finding->kind, "fault"));
    if (!json_object_get(kinds, json_string_value(kind))) json_array_append_new(rules, rule(kind));
    json_array_append_new(entries, result(results, finding, kind, prefix));
    json_object_set_new(kinds, json_string_value(kind), kind);
  }
  json_t *run = json_pack("{s{s{ss ss so}} s[o] so}", "tool", "driver", "name", "symtest",
                          "version", SYMTEST_VERSION, "rules", rules, "invocations",
                          invocation(results), "results", entries);
  output_append_json(sink,
                     json_pack("{ss ss s[o]}", "$schema",
                               "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                               "runs", run),
                     JSON_INDENT(2));
  json_decref(kinds);
  free(prefix);
  return NULL;
}
