#!/usr/bin/env bash
# Code is explored and counted wherever it lies and however it was made, or else it is warned of.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

SOURCES=$REPO/tests/toolchain/fixtures/sources
SUMMARY=symtest-out/summary.json
export SYMTEST_RUNS=200 SYMTEST_JOBS=1

# write_main FILE FIRST-LINE: a test that parses a literal.
write_main() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' "$2" 'int main(void) { return parse("text") != 1; }' >"$1"
}

# build_with_cmake SOURCE BUILD LINE...: these lines of SOURCE/CMakeLists.txt make the test `check`.
build_with_cmake() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C)' 'enable_testing()' "${@:3}" \
    'add_test(NAME check COMMAND check)' >"$1/CMakeLists.txt"
  expect_status 0 cmake -S "$1" -B "$2" "$TOOLCHAIN"
  expect_status 0 make -C "$2"
}

# expect_finding SUMMARY FILE:LINE: the only one.
expect_finding() {
  expect_json "$1" "[.findings[] | \"\(.status) \(.file):\(.line)\"] == [\"confirmed $2\"]"
}

# expect_lines OUT FILE NUMBERS: the one file that is counted, and its lines that have code.
expect_lines() {
  local xml=$1/coverage/cobertura.xml files numbers
  files=$(xmllint --xpath '//class/@filename' "$xml")
  numbers=$(xmllint --xpath '//class/lines/line/@number' "$xml" | tr -dc '0-9\n' | xargs)
  expect_equal "$files $numbers" " filename=\"$2\" $3"
}

test_the_tests_are_the_top_project() {
  mkdir -p p/include && cp "$SOURCES/parse.h" p/include
  write_main p/tests/main.c '#include "../include/parse.h"'
  build_with_cmake p/tests b 'add_executable(check main.c)'
  git init -q p && git -C p add -A
  git -C p -c user.name=a -c user.email=a@example.org commit -qm first
  edit p/include/parse.h 's/return 2/return 3/'
  expect_status 0 make -C b
  expect_status 1 symtest run -C b --diff HEAD
  expect_finding b/$SUMMARY "$PWD/p/include/parse.h:5"
  expect_json b/$SUMMARY '.diff.files | map(.suite + .cases + .nobody) == [[5]]'
  expect_json b/symtest-out/findings.sarif \
    '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri == "include/parse.h"'

  echo 'test-code = ../include' >p/tests/symtest.ini
  expect_status 0 make -C b
  expect_status 2 symtest run -C b
}

test_a_generated_source_in_a_build_directory_named_like_tests() {
  mkdir src && cp "$SOURCES"/grammar.[cy] src
  write_main t/main.c 'int parse(const char *);'
  build_with_cmake . test-build 'configure_file(src/grammar.c src/made.c COPYONLY)' \
    'add_executable(check t/main.c test-build/src/made.c)'
  expect_status 1 symtest run -C test-build
  expect_finding test-build/$SUMMARY src/grammar.y:4
  expect_lines test-build/symtest-out test-build/src/made.c "3 5 6 9 10"
}

test_a_line_directive_names_a_missing_file() {
  mkdir src && cp "$SOURCES/grammar.c" src
  write_main test.c '#include "src/grammar.c"'
  quietly symsan-cc test.c
  expect_status 1 symtest run -- ./a.out
  expect_finding $SUMMARY src/grammar.c:6
  expect_lines symtest-out src/grammar.c "3 5 6 9 10"
  rm src/grammar.c
  expect_status 1 symtest run -- ./a.out
  expect_output "coverage leaves out 1 source file that cannot be read, such as src/grammar.c"
}

test_generated_test_code_keeps_its_role_and_its_lines() {
  cp "$SOURCES/parse.h" . && touch cases.txt
  printf '%s\n' '#include "parse.h"' '#line 70 "cases.txt"' \
    'int main(void) { return parse("text") != 1 || __LINE__ != 70; }' >test.c
  quietly symsan-cc test.c
  expect_status 1 symtest run -- ./a.out
  expect_finding $SUMMARY parse.h:5
  expect_output cases.txt:70
}

test_a_directive_in_a_raw_string_is_text() {
  printf '%s\n' '#line 9 "gone.y"' 'const char text[] = R"x(' '#line 1' ')x";' \
    'int main() { return sizeof text != 10; }' >shader.cpp
  quietly symsan-c++ shader.cpp
  quietly env SYMSAN_TWIN=counted ./a.out
}

test_modules_are_explored() {
  cp "$SOURCES/parse.cppm" . && cp parse.cppm parse.ixx
  write_main test.cpp 'import parse;'
  local compile=(symsan-c++ -std=c++20 -O2 -fprebuilt-module-path=.)
  quietly "${compile[@]}" -x c++-module -fmodule-output=parse.pcm -c parse.ixx
  quietly "${compile[@]}" test.cpp parse.o
  expect_status 1 symtest run -- ./a.out
  expect_finding $SUMMARY parse.ixx:4

  rm -r symtest-out
  quietly "${compile[@]}" --precompile parse.cppm
  quietly "${compile[@]}" -c parse.pcm
  quietly "${compile[@]}" test.cpp parse.o
  expect_status 1 symtest run -- ./a.out
  expect_finding $SUMMARY parse.cppm:4
  expect_json $SUMMARY '.warnings == [] and .coverage.before.branches == {covered: 1, total: 2}'

  "$LLVM_BIN/clang++" -std=c++20 --precompile parse.cppm
  expect_status 0 "${compile[@]}" test.cpp parse.pcm
  expect_output "a.out has no sanitizer variant"
}

test_a_source_that_cannot_be_instrumented_is_warned_of() {
  echo 'int f(void) { return 1; }' | tee a.c >a.m
  expect_status 0 symsan-cc -c a.m
  expect_output "warning: a.m is not instrumented, so symtest cannot explore it: it is not C or C++"
  for option in -m32 -S -emit-llvm; do
    expect_status 0 symsan-cc $option -c a.c
    expect_output "warning: a.c is not instrumented, so symtest cannot explore it: $option"
  done
  cp a.c conftest.c
  quietly symsan-cc -m32 -c conftest.c
  quietly symsan-cc -m32 -fsyntax-only a.c
}

test_only_the_sources_own_branches_count() {
  cp "$SOURCES/cleanups.cpp" .
  echo 'int attempt(int); int main() { return attempt(1) + attempt(5) + attempt(-1) != 3; }' >test.cpp
  quietly symsan-c++ -O2 test.cpp cleanups.cpp
  expect_status 0 symtest run --runs 1 -- ./a.out
  expect_json $SUMMARY '.coverage.before.branches == {covered: 4, total: 4}'
  local xml=symtest-out/coverage/cobertura.xml
  expect_equal "$(xmllint --xpath 'string(/*/@branches-valid)' $xml)" 4
  expect_equal "$(xmllint --xpath 'string(//class/lines/line[@number=18]/@hits)' $xml)" 2
}

run_test "$@"
