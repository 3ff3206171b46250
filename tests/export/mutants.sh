#!/usr/bin/env bash
# The export adds tests for the mutants that a project's own tests leave alive.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

source=project/generated/api_generated_test.c

# digits_tests STATUS SED-ARGUMENT: runs the exported tests against a changed library, with no sanitizer.
digits_tests() {
  sed "$2" project/digits.c >changed.c
  gcc -fno-builtin -Iproject changed.c $source -o changed
  if ./changed >output 2>&1; then expect_equal "0 after $2" "$1 after $2"; else expect_equal "1 after $2" "$1 after $2"; fi
}

test_survivors_of_a_suite_with_full_coverage_are_killed() {
  cp -r "$REPO/tests/export/fixtures/digits" project
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
  expect_status 0 symtest run -C build --runs 1000 --jobs 1 --without failures
  expect_status 0 symtest export -C build ../project/generated --jobs 1
  expect_output "that the project's own tests were not seen to kill"
  digits_tests 0 ''
  digits_tests 1 's/10 \* number/9 * number/'
  digits_tests 1 '/free(text)/d'
  expect_status 0 grep -F 'leaves out `free(text)`' $source
  # The project's test kills all of these, so they are no reason for another.
  expect_status 1 grep 'Fails if digits_triple' $source
  expect_status 0 symtest export -C build ../project/generated --jobs 2
  expect_output "No test has changed."
}

run_test "$@"
