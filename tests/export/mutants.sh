#!/usr/bin/env bash
# The export adds tests for the mutants that a project's own tests leave alive.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# digits_tests STATUS SED-ARGUMENT: runs the exported tests against a changed library, with no sanitizer.
digits_tests() {
  local source status=0
  sed "$2" project/digits.c >changed.c
  for source in project/generated/*_test.c; do
    gcc -fno-builtin -Iproject changed.c "$source" -o changed
    ./changed >output 2>&1 || status=1
  done
  expect_equal "$status after $2" "$1 after $2"
}

test_survivors_of_a_suite_with_full_coverage_are_killed() {
  cp -r "$REPO/tests/export/fixtures/digits" project
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
  expect_status 1 symtest run -C build --runs 1000 --seed 3 --jobs 1 --without failures
  expect_status 0 symtest export -C build ../project/generated --jobs 1
  expect_output "that the project's own tests were not seen to kill"
  digits_tests 0 ''
  digits_tests 1 's/10 \* number/9 * number/'
  digits_tests 1 '/free(text)/d'
  expect_status 0 grep -r 'Checks that digits_width() calls .free(text)' project/generated
  digits_tests 1 's|number / 2|number / 3|'
  # The project's tests kill all of these, so they are no reason for another.
  expect_status 1 grep -rE 'digits_(triple|next)' project/generated
  expect_status 0 grep -rF 'CHECK(result == box);' project/generated
  # A finding's test must not leak once that is mended.
  expect_status 0 grep -F 'digits_box_free(' <(sed -n '/has_no_heap_buffer_overflow(void) {/,/^}/p' project/generated/*_test.c)
  expect_status 0 symtest export -C build ../project/generated --jobs 2
  expect_output "No test has changed."
}

run_test "$@"
