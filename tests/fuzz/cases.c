/* The input stands in for each stored file in turn. It is refused by name, or else what was read is
 * the same after saving and reading it again. */
#include "engine/corpus/store.h"
#include "report/formats/results_json.h"
#include "report/history/history.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static bool accepted(char *error, const char *name) {
  bool good = !error;
  REQUIRE(good || strstr(error, name));
  free(error);
  return good;
}

static void try_as_index(const uint8_t *data, size_t size) {
  REQUIRE(directory_make("out/cases") && file_write("out/cases/index.json", data, size));
  REQUIRE(file_write("out/cases/0000000a", "a", 1) && file_write("out/cases/0000000b", "", 0));
  cases_t first = {0}, second = {0};
  if (accepted(store_load("out", &first), "index.json")) {
    REQUIRE(accepted(store_save("out", &first), "") && accepted(store_load("out", &second), ""));
    REQUIRE(first.count == second.count);
    VEC_EACH (a, &first)
      VEC_EACH (b, &second)
        REQUIRE(strcmp(a->id, b->id) != 0 || (a->key == b->key && strcmp(a->test, b->test) == 0 &&
                                              bytes_equal(&a->bytes, &b->bytes)));
  }
  cases_free(&first);
  cases_free(&second);
}

static void try_as_history(const uint8_t *data, size_t size) {
  REQUIRE(file_write("out/history.jsonl", data, size));
  struct history first = {0}, second = {0};
  if (accepted(history_load(&first, "out"), "history.jsonl")) {
    REQUIRE(accepted(history_save(&first, "out"), "") &&
            accepted(history_load(&second, "out"), ""));
    REQUIRE(first.lines.count == second.lines.count);
  }
  history_free(&first);
  history_free(&second);
}

static void try_as_results(const uint8_t *data, size_t size) {
  REQUIRE(file_write("out/" RESULTS_JSON_NAME, data, size));
  struct results results = {0};
  accepted(results_json_load("out", &results), RESULTS_JSON_NAME);
  results_free(&results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try_as_index(data, size);
  try_as_history(data, size);
  try_as_results(data, size);
  return 0;
}
