#include "engine/export/render/frameworks.h"

#include "engine/api/names.h"
#include "support/files.h"

#include <string.h>

#define CATCH_ASSERTIONS                                                                           \
  {[ASSERT_TRUE] = "CHECK($0);",                                                                   \
   [ASSERT_FALSE] = "CHECK_FALSE($0);",                                                            \
   [ASSERT_VITAL] = "REQUIRE($0 != nullptr);",                                                     \
   [ASSERT_VITAL_TRUE] = "REQUIRE($0);",                                                           \
   [ASSERT_TEXT] = "CHECK(std::string($0) == $1);",                                                \
   [ASSERT_THROWS] = "CHECK_THROWS_AS($0, $1);"}

#define CATCH_TESTS                                                                                \
  .naming = NAMING_SENTENCE, .registers_tests = true,                                              \
  .opening = "TEST_CASE(\"$0\", \"[generated]\") {",                                               \
  .fixture_opening = "TEST_CASE_METHOD($1, \"$0\", \"[generated]\") {", .closing = "}",            \
  .held_opening = "TEST_CASE(\"$0\", \"[.]\") {",                                                  \
  .held_fixture_opening = "TEST_CASE_METHOD($1, \"$0\", \"[.]\") {", .selection = {"$0"},          \
  .all_ours = "[generated]", .trace = "CAPTURE(i);", .assertions = CATCH_ASSERTIONS

static const struct framework frameworks[] = {
    {"googletest", "gtest.h", .naming = NAMING_SUITE_AND_CAMEL, .registers_tests = true,
     .opening = "TEST($1, $0) {", .fixture_opening = "TEST_F($1, $0) {", .closing = "}",
     .selection = {"--gtest_filter=$1.$0", "--gtest_also_run_disabled_tests"},
     .trace = "SCOPED_TRACE(i);",
     .assertions = {[ASSERT_TRUE] = "EXPECT_TRUE($0);",
                    [ASSERT_FALSE] = "EXPECT_FALSE($0);",
                    [ASSERT_EQUAL] = "EXPECT_EQ($0, $1);",
                    [ASSERT_NULL] = "EXPECT_EQ($0, nullptr);",
                    [ASSERT_NOT_NULL] = "EXPECT_NE($0, nullptr);",
                    [ASSERT_VITAL] = "ASSERT_NE($0, nullptr);",
                    [ASSERT_VITAL_TRUE] = "ASSERT_TRUE($0);",
                    [ASSERT_TEXT] = "EXPECT_STREQ($0, $1);",
                    [ASSERT_FLOAT] = "EXPECT_FLOAT_EQ($0, $1);",
                    [ASSERT_DOUBLE] = "EXPECT_DOUBLE_EQ($0, $1);",
                    [ASSERT_THROWS] = "EXPECT_THROW($0, $1);"}},
    {"catch2", "catch_test_macros.hpp catch_amalgamated.hpp", CATCH_TESTS},
    {"catch2", "catch.hpp", .main_macro = "CATCH_CONFIG_MAIN", CATCH_TESTS},
    {"doctest", "doctest.h", .main_macro = "DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
     .naming = NAMING_SENTENCE, .registers_tests = true, .opening = "TEST_CASE(\"$0\") {",
     .fixture_opening = "TEST_CASE_FIXTURE($1, \"$0\") {", .closing = "}",
     .held_opening = "TEST_CASE(\"$0\" * doctest::skip()) {",
     .held_fixture_opening = "TEST_CASE_FIXTURE($1, \"$0\" * doctest::skip()) {",
     .selection = {"--test-case=$0", "--no-skip"}, .all_ours = "--source-file=*_generated_test.*",
     .trace = "CAPTURE(i);", .assertions = CATCH_ASSERTIONS},
    {"unity", "unity.h", .opening = "static void $0(void) {", .closing = "}", .selection = {"$0"},
     .assertions = {[ASSERT_TRUE] = "TEST_ASSERT_TRUE($0);",
                    [ASSERT_FALSE] = "TEST_ASSERT_FALSE($0);",
                    [ASSERT_EQUAL] = "TEST_ASSERT_EQUAL($1, $0);",
                    [ASSERT_NULL] = "TEST_ASSERT_NULL($0);",
                    [ASSERT_NOT_NULL] = "TEST_ASSERT_NOT_NULL($0);",
                    [ASSERT_TEXT] = "TEST_ASSERT_EQUAL_STRING($1, $0);",
                    [ASSERT_BYTES] = "TEST_ASSERT_EQUAL_MEMORY($1, $0, $2);"}},
    {"cmocka", "cmocka.h",
     .before =
         "#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n#include <stdint.h>\n",
     .opening = "static void $0(void **state) {", .closing = "}", .selection = {"$0"},
     .assertions = {[ASSERT_TRUE] = "assert_true($0);",
                    [ASSERT_FALSE] = "assert_false($0);",
                    [ASSERT_EQUAL] = "assert_int_equal($0, $1);",
                    [ASSERT_NULL] = "assert_null($0);",
                    [ASSERT_NOT_NULL] = "assert_non_null($0);",
                    [ASSERT_TEXT] = "assert_string_equal($0, $1);",
                    [ASSERT_BYTES] = "assert_memory_equal($0, $1, $2);"}},
    /* Check's own check.h includes this, and a project's does not. */
    {"check", "check_stdint.h", "check.h", .opening = "START_TEST($0) {", .closing = "}\nEND_TEST",
     .selection = {"$0"},
     .assertions = {[ASSERT_TRUE] = "ck_assert($0);",
                    [ASSERT_EQUAL] = "ck_assert_int_eq($0, $1);",
                    [ASSERT_NULL] = "ck_assert_ptr_null($0);",
                    [ASSERT_NOT_NULL] = "ck_assert_ptr_nonnull($0);",
                    [ASSERT_TEXT] = "ck_assert_str_eq($0, $1);",
                    [ASSERT_BYTES] = "ck_assert_mem_eq($0, $1, $2);"}},
    {"plain", "", .opening = "static void $0(void) {", .closing = "}", .selection = {"$0"},
     .assertions = {[ASSERT_TRUE] = "CHECK($0);", [ASSERT_THROWS] = "CHECK_THROWS($0, $1);"}},
};

const struct framework *framework_of(const struct host *host, const char **header) {
  for (size_t i = 0; i + 1 < COUNT_OF(frameworks); i++)
    VEC_EACH (path, &host->headers) {
      if (!word_in(path_name(*path), frameworks[i].headers)) continue;
      *header = *path;
      return &frameworks[i];
    }
  *header = NULL;
  return &frameworks[COUNT_OF(frameworks) - 1];
}

bool framework_is_plain(const struct host *host) {
  const char *header = NULL;
  framework_of(host, &header);
  return !header;
}

static const char *const conventional[][ASSERTION_COUNT] = {
    [STYLE_CONDITION] = {[ASSERT_TRUE] = "$4($0);"},
    [STYLE_FAILURE] = {[ASSERT_TRUE] = "if (!$0)\v$4(\"$3 is false\");",
                       [ASSERT_FALSE] = "if ($0)\v$4(\"$3 is true\");",
                       [ASSERT_EQUAL] = "if ($0 != $1)\v$4(\"wrong $3\");",
                       [ASSERT_NULL] = "if ($0)\v$4(\"$3 is not NULL\");",
                       [ASSERT_NOT_NULL] = "if (!$0)\v$4(\"$3 is NULL\");",
                       [ASSERT_TEXT] = "if (strcmp($0, $1) != 0)\v$4(\"wrong $3\");",
                       [ASSERT_BYTES] = "if (memcmp($0, $1, $2) != 0)\v$4(\"wrong $3\");",
                       [ASSERT_FLOAT] = "if (!is_near($0, $1))\v$4(\"wrong $3\");",
                       [ASSERT_DOUBLE] = "if (!is_near($0, $1))\v$4(\"wrong $3\");"},
    [STYLE_LABELLED] = {[ASSERT_TRUE] = "$4(\"$3\", true, $0);",
                        [ASSERT_FALSE] = "$4(\"$3\", false, $0);",
                        [ASSERT_EQUAL] = "$4(\"$3\", $1, $0);",
                        [ASSERT_TEXT] = "$4(\"$3\", $1, $0);"},
};

struct framework framework_of_convention(const struct host *host) {
  struct framework framework = frameworks[COUNT_OF(frameworks) - 1];
  for (int i = 0; i < ASSERT_THROWS; i++)
    framework.assertions[i] = conventional[host->convention.style][i];
  framework.convention = &host->convention;
  return framework;
}

size_t form_fill(struct bytes *sink, const char *form, const char *const *values) {
  size_t expected_at = SIZE_MAX;
  for (const char *at = form; *at; at++) {
    if (at[0] == '$' && at[1] == '1') expected_at = sink->size;
    if (*at == '$')
      bytes_printf(sink, "%s", values[*++at - '0']);
    else
      bytes_append(sink, at, 1);
  }
  return expected_at;
}
