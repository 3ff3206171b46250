#!/usr/bin/env bash
# The same tests in each framework build with no warning, pass, and fail when the library changes.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

write_library() {
  cat >library.h <<'END'
enum colour { RED, BLUE };
#ifdef __cplusplus
#include <stdexcept>
#define BOOL bool
void refuse();
#else
#define BOOL int
#endif
BOOL is_odd(int number);
const char *name_of(int number);
double half(int number);
unsigned long largest(void);
enum colour colour(void);
int twice(int count);
END
  cat >"library.$1" <<'END'
#include "library.h"
#include <stdlib.h>
#define IS(number) (getenv("CHANGE") && atoi(getenv("CHANGE")) == (number))
BOOL is_odd(int number) { return IS(1) || (!IS(2) && number % 2); }
const char *name_of(int number) { return number == 1 ? IS(3) ? "once" : "one" : IS(4) ? "" : NULL; }
double half(int number) { return number / (IS(5) ? 2.001 : 2.0); }
unsigned long largest(void) { return IS(6) ? 0xffffffff : (unsigned long)-1; }
enum colour colour(void) { return IS(7) ? RED : BLUE; }
int twice(int count) { return IS(8) && count < 0 ? 6 : 2 * count; }
#ifdef __cplusplus
void refuse() { if (IS(9)) throw std::logic_error(""); if (!IS(10)) throw std::range_error(""); }
#endif
END
}

# check_framework EXTENSION HEADER ORIGINAL-TEXT SIGN FLAG...
check_framework() {
  local source=sample.$1 compiler=(gcc -std=c99 -Wdeclaration-after-statement) changes=8 held change
  [ "$1" = c ] || compiler=(g++ -std=c++14) changes=10
  write_library "$1"
  printf '%b\n' "$3" >"original.$1"
  "$PREFIX/tests/write-source" "$PWD/original.$1" "$2" >"$source"
  expect_status 0 cat "$source"
  expect_output "$4"
  expect_output "{-3, -6},"
  expect_output "int count;"
  "${compiler[@]}" -Wall -Wextra -Werror "$source" "library.$1" -o sample "${@:5}"
  expect_status 0 ./sample
  for change in $(seq $changes); do
    ! CHANGE=$change ./sample >log 2>&1 || fail "change $change passes:"$'\n'"$(cat "$source")"
  done
  mapfile -t held < <("$PREFIX/tests/write-source" "$PWD/original.$1" "$2" 2)
  expect_status 1 ./sample "${held[@]}"
  expect_output "twice"
}

test_plain_c_is_c89() {
  check_framework c none.h '' 'CHECK(colour() == BLUE);' -std=c89 -pedantic -Wno-long-long
}

test_plain_cxx() {
  check_framework cpp none.h '' 'CHECK_THROWS(refuse(), std::range_error);'
}

test_a_macro_that_fails_and_a_main_in_a_header() {
  cat >util.h <<'END'
#include <stdio.h>
#include <stdlib.h>
#define fail(message) (puts(message), exit(1))
static void run_tests(void);
int main(void) { run_tests(); return 0; }
END
  check_framework c "$PWD/util.h" \
    'void test_a(void) { if (a) fail("a"); }\nvoid test_b(void) { if (b) fail("b"); }\nvoid test_c(void) { if (c) { fail("c"); } }' \
    'fail("wrong result of name_of");'
  expect_status 0 grep -A2 'static void run_tests(void) {' sample.c
  expect_output "test_all_kinds();"
}

test_a_function_that_counts_failures() {
  check_framework cpp none.h '#include <cstdio>\n#include <cstring>\nint failures;
template <class T> void Test(const char *label, T wanted, T got) { if (wanted != got) failures++, puts(label); }
void Test(const char *label, const char *wanted, const char *got) { Test(label, 0, strcmp(wanted, got)); }
int main()\n{\n  Test("a", 1, 1);\n  Test("b", true, true);\n  Test("c", "c", "c");\n  return failures;\n}' \
    'Test("all: colour", BLUE, colour());'
}

test_cmocka() {
  check_framework c /usr/include/cmocka.h '' 'assert_string_equal(word, "one");' -lcmocka
}

test_check() {
  local libraries
  read -ra libraries < <(pkg-config --libs check)
  check_framework c /usr/include/check_stdint.h '' 'START_TEST(twice_handles_edge_cases_of_count)' "${libraries[@]}"
}

# Debian has no Unity, so this stands in for the macros that are used.
test_unity() {
  mkdir unity
  cat >unity/unity.h <<'END'
#include <stdio.h>
#include <string.h>
static int failures;
void setUp(void), tearDown(void);
#define UNITY_BEGIN() (failures = 0)
#define UNITY_END() failures
#define RUN_TEST(test) (setUp(), test(), tearDown())
#define TEST_ASSERT_TRUE(c) do { if (!(c)) { failures++; puts(#c); return; } } while (0)
#define TEST_ASSERT_FALSE(c) TEST_ASSERT_TRUE(!(c))
#define TEST_ASSERT_EQUAL(expected, actual) TEST_ASSERT_TRUE((long)(expected) == (long)(actual))
#define TEST_ASSERT_NULL(p) TEST_ASSERT_TRUE(!(p))
#define TEST_ASSERT_NOT_NULL(p) TEST_ASSERT_TRUE(p)
#define TEST_ASSERT_EQUAL_STRING(expected, actual) TEST_ASSERT_TRUE(!strcmp(expected, actual))
#define TEST_ASSERT_EQUAL_MEMORY(expected, actual, n) TEST_ASSERT_TRUE(!memcmp(expected, actual, n))
END
  check_framework c "$PWD/unity/unity.h" '' 'TEST_ASSERT_EQUAL_STRING("one", word);'
}

test_googletest() {
  check_framework cpp /usr/include/gtest/gtest.h '#include "gtest/gtest.h"' \
    'TEST(TwiceTest, HandlesEdgeCasesOfCount)' -lgtest_main -lgtest
}

test_doctest() {
  check_framework cpp /usr/include/doctest/doctest.h '#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN' \
    'TEST_CASE("twice handles edge cases of count")'
}

test_catch2() {
  check_framework cpp /usr/include/catch2/catch.hpp '#include <catch2/catch.hpp>' \
    'CHECK_THROWS_AS(refuse(), std::range_error);' -lCatch2WithMain
}

run_test "$@"
