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
  symsan-cc tests/checks.c marks.c -lcmocka -o checks
  expect_status 0 symtest run --runs 600 --jobs 1 --without calls,failures -- sh tests/run.sh
  expect_status 0 symtest export generated --jobs 1
  expect_output "the program gives no result that depends on its input"
  expect_output "it fails the checks that the test has for its own input"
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

# No one test of this project links all that its new calls need. One of them has a failure.
expect_all_parts_called() {
  for call in 'extra_root(' 'single_unused(' '{2, -2}'; do
    grep -qF -- "$call" project/tests/generated/*.c || fail "no test has $call:"$'\n'"$(cat output)"
  done
}

# A warning in each source, of a kind that the project makes an error.
provoke_warnings() {
  for source in project/tests/generated/*.c; do
    echo 'int undeclared(void) { int unused; return 0; }' >>"$source"
  done
}

test_cmake_builds_what_new_calls_need() {
  cp -r "$REPO/tests/export/fixtures/parts" project
  cmake -S project -B build -G Ninja -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  ninja -C build >log
  expect_status 1 symtest run -C build --runs 1500 --jobs 1
  expect_status 0 symtest export -C build ../project/tests/generated --jobs 1
  expect_all_parts_called
  expect_status 1 grep -rl symtest-out/scratch build/.symsan/{notes,twins}

  echo 'add_subdirectory(tests/generated)' >>project/CMakeLists.txt
  provoke_warnings
  CC=gcc cmake -S project -B plain -G Ninja >log
  expect_status 0 ninja -C plain
  expect_output "[-Wmissing-prototypes]"
  expect_output "[-Wunused-variable]"
  expect_status 0 ctest --test-dir plain --output-on-failure
  edit project/extra/extra.c 's/sqrt(value)/sqrt(value) + 1/'
  ninja -C plain >log
  expect_status 8 ctest --test-dir plain
  expect_output "generated.api_generated_test (Failed)"
}

# Its Makefiles have rules of the names that we need, and `check_PROGRAMS = $(TESTS)`.
test_automake_keeps_its_own_targets() {
  cp -r "$REPO/tests/export/fixtures/parts" project
  autoreconf -i project >log 2>&1
  mkdir build plain
  (cd build && symsan-configure ../project/configure >../log)
  expect_status 2 make -C build symtest SYMTEST_RUNS=1500 SYMTEST_JOBS=1
  expect_status 0 symtest export -C build ../project/tests/generated --jobs 1
  expect_output "end Makefile.am with:  include tests/generated/tests.am"
  expect_all_parts_called

  echo 'include tests/generated/tests.am' >>project/Makefile.am
  provoke_warnings
  (cd project && automake)
  (cd plain && ../project/configure CC=gcc >../log)
  expect_status 0 make -C plain distcheck
  expect_output "PASS: generated/api_generated_test.sh"
  expect_output "XFAIL: generated/loose_first"
  expect_output "PASS: test_core"
  expect_output "the project's own check"
  expect_output "the project's own cleaning"
  edit project/extra/extra.c 's/sqrt(value)/sqrt(value) + 1/'
  expect_status 2 make -C plain check
  expect_output "FAIL: generated/api_generated_test.sh"
  expect_status 0 make -C plain check TESTS=
}

run_test "$@"
