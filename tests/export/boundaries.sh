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

# One array leads to a fault, and one to a result; the third has no length.
test_an_array_with_an_infinity_is_written_as_c89() {
  mkdir project
  cat >project/reals.h <<'SOURCE'
int first_faults(const float *numbers, int count);
int first_is_huge(const double *numbers, int count);
int second_is_huge(double *numbers);
SOURCE
  cat >project/reals.c <<'SOURCE'
#include "reals.h"
#include <math.h>
#include <stdlib.h>
int first_faults(const float *numbers, int count) {
  int *room, *more;
  if (!numbers || count < 1 || numbers[0] != -HUGE_VAL) return 0;
  room = malloc(sizeof *room);
  if (!room) return -1;
  more = malloc(sizeof *more);
  if (!more) free(room);
  free(room);
  free(more);
  return 1;
}
int first_is_huge(const double *numbers, int count) {
  if (numbers && count > 0 && numbers[0] == HUGE_VAL) return 7;
  return 0;
}
int second_is_huge(double *numbers) {
  if (numbers && numbers[1] == HUGE_VAL) return 9;
  return 0;
}
SOURCE
  printf '#include "reals.h"\nint main(void) { return first_faults(0, 0); }\n' >project/test.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(reals C)' 'enable_testing()' \
    'string(APPEND CMAKE_C_FLAGS " -std=c89")' 'add_library(reals reals.c)' 'install(FILES reals.h DESTINATION include)' \
    'add_executable(check test.c)' 'target_link_libraries(check reals)' 'add_test(check check)' >project/CMakeLists.txt
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
  expect_status 1 symtest run -C build --runs 2000 --jobs 1
  expect_status 0 symtest export -C build ../project/generated --jobs 2 --without mutants
  mv output exported
  expect_status 1 grep "do not compile" exported
  grep -h -A6 '\] = {.*HUGE_VAL' project/generated/*.c >calls
  for function in first_faults first_is_huge second_is_huge; do
    expect_status 0 grep "$function(numbers" calls
  done
}

run_test "$@"
