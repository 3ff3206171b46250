#!/usr/bin/env bash
# The export has cases on the boundaries of comparisons, which add no coverage.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# generated_tests STATUS: builds each exported source with the library, and runs them.
generated_tests() {
  local source status=0
  gcc -c project/limits.c
  for source in project/generated/*.c; do
    [ -e "${source##*/}.o" ] || gcc -Iproject -c "$source" -o "${source##*/}.o"
    gcc "${source##*/}.o" limits.o -o program
    ./program 2>>failures || status=1
  done
  expect_equal $status "$1"
}

# The search is too short to come near a boundary. Only new calls reach `is_adult`.
test_a_comparison_that_is_off_by_one_fails_a_test() {
  local original=$REPO/tests/export/fixtures/limits change
  cp -r "$original" project
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
  expect_status 0 symtest run -C build --runs 300 --jobs 1
  expect_status 0 symtest export -C build ../project/generated --jobs 2
  # shellcheck disable=SC2016 # the backquotes are text
  expect_status 0 grep -r 'classify() .*where `value > 150003` has equal sides' project/generated
  generated_tests 0
  for change in 's/ < / <= /' 's/ <= / < /' 's/ > / >= /' 's/ >= / > /' 's/18018/18017/' \
    's/0xDC00/0xDC01/' 's/0xDFFF/0xDFFE/'; do
    edit project/limits.c "$change"
    generated_tests 1
    cp "$original/limits.c" project
  done
}

run_test "$@"
