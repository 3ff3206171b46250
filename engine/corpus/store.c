#include "engine/corpus/store.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum { STORE_FORMAT = 1 };

static bool is_id(const char *name) {
  return strlen(name) == 8 && strspn(name, "0123456789abcdef") == 8;
}

void sighting_assign(struct sighting *to, const struct sighting *from) {
  struct frame place = frame_copy(&from->place);
  frame_free(&to->place);
  *to = *from;
  to->place = place;
}

void case_free(struct stored_case *stored) {
  frame_free(&stored->sighting.place);
  free(stored->finding);
  free(stored->test);
  free(stored->origin);
  free(stored->kind);
  bytes_free(&stored->bytes);
  *stored = (struct stored_case){0};
}

void cases_take(cases_t *cases, struct stored_case *taken) {
  VEC_EACH (other, cases)
    if (strcmp(other->id, taken->id) == 0) {
      case_free(taken);
      return;
    }
  VEC_PUSH(cases, *taken);
  *taken = (struct stored_case){0};
}

void case_set_aside(struct stored_case *stored) {
  snprintf(stored->id, sizeof stored->id, "%08" PRIx32,
           (uint32_t)bytes_hash(&stored->bytes, failure_hash(stored->failure, stored->input_id)));
}

bool case_holds(const struct stored_case *stored, const struct bytes *bytes,
                struct failure failure) {
  return bytes_equal(&stored->bytes, bytes) && failure_equal(stored->failure, failure);
}

struct stored_case case_of_input(const struct input *input) {
  return (struct stored_case){.test = text_printable("%s", input->invocation->test),
                              .origin = text_printable("%s", input->origin),
                              .kind = xstrdup(input->kind->name),
                              .input_id = input->id,
                              .key = input->key,
                              .content = bytes_hash(&input->original, 0)};
}

void cases_add_moved(cases_t *cases, const struct stored_case *stored, const struct input *input) {
  struct stored_case moved = case_of_input(input);
  memcpy(moved.id, stored->id, sizeof moved.id);
  moved.finding = stored->finding ? xstrdup(stored->finding) : NULL;
  moved.bytes = bytes_copy(stored->bytes.data, stored->bytes.size);
  moved.failure = stored->failure;
  cases_take(cases, &moved);
}

struct stored_case case_create(struct target_candidate candidate, const char *id,
                               const char *finding) {
  struct stored_case stored = case_of_input(candidate.target->input);
  stored.finding = finding ? xstrdup(finding) : NULL;
  stored.bytes = bytes_copy(candidate.bytes->data, candidate.bytes->size);
  stored.failure = candidate.failure;
  case_set_aside(&stored);
  if (id) snprintf(stored.id, sizeof stored.id, "%s", id);
  return stored;
}

void cases_add(cases_t *cases, struct target_candidate candidate, const char *id,
               const char *finding) {
  struct stored_case stored = case_create(candidate, id, finding);
  cases_take(cases, &stored);
}

void cases_free(cases_t *cases) {
  VEC_EACH (stored, cases)
    case_free(stored);
  VEC_FREE(cases);
}

static json_t *failure_to_json(struct failure failure) {
  return json_pack("{s:o, s:I, s:s}", "place", json_sprintf("%016" PRIx64, failure.place), "call",
                   (json_int_t)failure.occurrence, "fails", failure_way_names[failure.way]);
}

/* Null stands for no failure. */
static bool failure_from_json(json_t *json, struct failure *failure) {
  const char *place = NULL, *way = NULL;
  json_int_t call = 0;
  if (!json) return true;
  if (json_unpack(json, "{s:s, s:I, s:s}", "place", &place, "call", &call, "fails", &way) != 0)
    return false;
  *failure = (struct failure){strtoull(place, NULL, 16), .occurrence = (uint32_t)call};
  while (failure_way_names[failure->way] && strcmp(failure_way_names[failure->way], way) != 0)
    failure->way++;
  return failure->place && call > 0 && failure_way_names[failure->way];
}

static json_t *hash_to_json(uint64_t hash) {
  return hash ? json_sprintf("%016" PRIx64, hash) : NULL;
}

static json_t *sighting_to_json(const struct sighting *seen) {
  return json_pack("{s:b, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*}", "open", seen->fate == FATE_OPEN,
                   "function", seen->place.function, "file", seen->place.file, "entered",
                   hash_to_json(seen->entered), "library", hash_to_json(seen->library), "tests",
                   hash_to_json(seen->tests), "limits", hash_to_json(seen->limits));
}

/* One that is absent or damaged is untold. */
static struct sighting sighting_from_json(json_t *json) {
  const char *entered = "", *library = "", *tests = "", *limits = "";
  struct frame place = {0};
  int is_open = 0;
  if (json_unpack(json, "{s:b, s:s, s:s, s?s, s?s, s?s, s?s}", "open", &is_open, "function",
                  &place.function, "file", &place.file, "entered", &entered, "library", &library,
                  "tests", &tests, "limits", &limits) != 0)
    return (struct sighting){0};
  return (struct sighting){is_open ? FATE_OPEN : FATE_CLOSED, frame_copy(&place),
                           strtoull(entered, NULL, 16),       strtoull(library, NULL, 16),
                           strtoull(tests, NULL, 16),         strtoull(limits, NULL, 16)};
}

static char *load_case(const char *directory, const char *index_path, json_t *entry,
                       bool with_sightings, cases_t *cases) {
  const char *id = NULL, *test = NULL, *origin = NULL, *kind = NULL, *input = NULL, *key = NULL,
             *finding = NULL, *content = "";
  struct failure failure = {0};
  if (json_unpack(entry, "{s:s, s:s, s:s, s:s, s:s, s:s, s?s, s?s}", "id", &id, "test", &test,
                  "origin", &origin, "kind", &kind, "input", &input, "key", &key, "finding",
                  &finding, "content", &content) != 0 ||
      !is_id(id) || !failure_from_json(json_object_get(entry, "failure"), &failure))
    return xformat(
        "%s is damaged: an entry is incomplete. Restore it, or remove %s to start afresh",
        index_path, directory);
  struct stored_case stored = {.finding = finding ? xstrdup(finding) : NULL,
                               .test = xstrdup(test),
                               .origin = xstrdup(origin),
                               .kind = xstrdup(kind),
                               .input_id = strtoull(input, NULL, 16),
                               .key = strtoull(key, NULL, 16),
                               .content = strtoull(content, NULL, 16),
                               .failure = failure};
  memcpy(stored.id, id, sizeof stored.id);
  if (with_sightings) stored.sighting = sighting_from_json(json_object_get(entry, "seen"));
  char *path = path_absolute(directory, id), *error = NULL;
  /* To remove a case's file is to give up the case. */
  if (file_read(path, &stored.bytes))
    cases_take(cases, &stored);
  else if (errno != ENOENT)
    error = xformat("cannot read %s: %s", path, strerror(errno));
  case_free(&stored);
  free(path);
  return error;
}

static char *load(const char *out, bool with_sightings, cases_t *cases) {
  char *directory = path_absolute(out, "cases"), *path = path_absolute(directory, "index.json");
  json_error_t problem;
  json_t *index = file_exists(path) ? json_load_file(path, 0, &problem)
                                    : json_pack("{s:i, s:[]}", "format", STORE_FORMAT, "cases");
  json_t *entries = json_object_get(index, "cases");
  json_int_t format = json_integer_value(json_object_get(index, "format"));
  char *error = NULL;
  if (format > STORE_FORMAT)
    error = xformat("%s has format %lld, from a newer symtest. Upgrade, or use another --out", path,
                    format);
  else if (format < 1 || !json_is_array(entries))
    error = xformat("%s is damaged: %s. Restore it, or remove %s to start afresh", path,
                    index ? "it has no format or no cases" : problem.text, directory);
  for (size_t i = 0; !error && i < json_array_size(entries); i++)
    error = load_case(directory, path, json_array_get(entries, i), with_sightings, cases);
  json_decref(index);
  free(path);
  free(directory);
  return error;
}

char *store_load(const char *out, cases_t *cases) { return load(out, false, cases); }

char *store_load_sightings(const char *out, cases_t *cases) { return load(out, true, cases); }

static char *write_if_changed(const char *directory, const char *name, const struct bytes *bytes) {
  char *path = path_absolute(directory, name), *error = NULL;
  if (!file_update(path, bytes)) error = xformat("cannot write %s: %s", path, strerror(errno));
  free(path);
  return error;
}

static int by_id(const void *a, const void *b) {
  return strcmp((*(const struct stored_case *const *)a)->id,
                (*(const struct stored_case *const *)b)->id);
}

/* A line for each case, in the order of their ids, so that the file merges and diffs well. */
static struct bytes index_text(const cases_t *cases) {
  VEC(const struct stored_case *) sorted = {0};
  VEC_EACH (stored, cases)
    VEC_PUSH(&sorted, stored);
  VEC_SORT(&sorted, by_id);
  struct bytes text = {0};
  bytes_printf(&text, "{\"format\": %d, \"cases\": [", STORE_FORMAT);
  VEC_EACH (item, &sorted) {
    const struct stored_case *stored = *item;
    json_t *entry = json_pack("{s:s, s:s, s:s, s:s, s:o, s:o, s:s*}", "id", stored->id, "test",
                              stored->test, "origin", stored->origin, "kind", stored->kind, "input",
                              json_sprintf("%016" PRIx64, stored->input_id), "key",
                              json_sprintf("%016" PRIx64, stored->key), "finding", stored->finding);
    if (stored->content)
      json_object_set_new(entry, "content", json_sprintf("%016" PRIx64, stored->content));
    if (stored->failure.place)
      json_object_set_new(entry, "failure", failure_to_json(stored->failure));
    if (stored->sighting.fate)
      json_object_set_new(entry, "seen", sighting_to_json(&stored->sighting));
    char *line = json_dumps(entry, 0);
    if (!line) die("cannot write the case %s as JSON", stored->id);
    bytes_printf(&text, "%s\n%s", item == sorted.items ? "" : ",", line);
    free(line);
    json_decref(entry);
  }
  bytes_printf(&text, "\n]}\n");
  VEC_FREE(&sorted);
  return text;
}

char *store_save(const char *out, const cases_t *cases) {
  char *directory = path_absolute(out, "cases"), *error = NULL;
  if (!directory_make(directory)) error = xformat("cannot make %s: %s", directory, strerror(errno));
  VEC_EACH (stored, cases)
    if (!error) error = write_if_changed(directory, stored->id, &stored->bytes);
  struct bytes index = index_text(cases);
  if (!error) error = write_if_changed(directory, "index.json", &index);
  bytes_free(&index);
  free(directory);
  return error;
}
