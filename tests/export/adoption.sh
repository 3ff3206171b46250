#!/usr/bin/env bash
# What becomes of an export in the project's own build: its scripts, and its build files.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

expect_in() {
  grep -rqF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(find "$1" -name '*.sh' -exec cat {} +)"
}

# Each test of the tool has one kind of result: a file, a line among others that vary, or nothing.
test_a_script_asserts_what_its_tool_gives() {
  cp -r "$REPO/tests/export/fixtures/tool/." .
  symsan-cc tool.c -o tool
  expect_status 0 symtest run --runs 600 --jobs 1 --without calls,failures -- sh tests/run.sh
  expect_status 0 symtest export generated --jobs 1
  expect_output "the program gives no result that depends on its input"
  expect_in generated "put_text 'in.txt' '"
  expect_in generated "expect_file_text 'out.txt' 'a heading"
  expect_in generated "feed_text '"
  expect_in generated "expect_line 'a question'"

  local script passed=0
  gcc tool.c -o tool
  for script in generated/*_*.sh; do
    expect_status 0 "$script"
  done
  edit tool.c 's/"a \(heading\|question\)/"no \1/'
  gcc tool.c -o tool
  for script in generated/*_*.sh; do
    "$script" >>failures || continue
    passed=$((passed + 1))
  done
  expect_equal $passed 0
  expect_in failures "FAILED: out.txt differs"
  expect_in failures "FAILED: the output lacks the line: a question"
}

run_test "$@"
