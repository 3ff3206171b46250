#!/usr/bin/env bash
# The ways in which the variants are built sooner are taken where they should be, and change nothing.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

# From here on, the file `commands` has a line for each call of clang.
note_commands() {
  printf '#!/bin/sh\necho "$*" >>%s\nexec %s "$@"\n' "$PWD/commands" "$LLVM_BIN/clang" >clang
  chmod +x clang
  export SYMSAN_CLANG=$PWD/clang
}

write_sum() {
  cat >sum.cpp <<'SOURCE'
#include <vector>
template <class Number> struct Total {
  static inline int made = 0;
  Number value = ++made;
  virtual ~Total() = default;
};
int sum(int a, int b) {
  std::vector<Total<int>> totals(a > 0 ? 1 : b);
  return totals[0].value + a + b;
}
SOURCE
  echo 'int sum(int, int); int main(int count, char **) { return !sum(count > 1 ? 2147483647 : 1, 1); }' >test.cpp
}

coverage_of_sum() {
  quietly env SYMSAN_TWIN=counted ./a.out
  "$LLVM_BIN/llvm-cov" gcov -b -c -t "$(find .symsan -name sum.gcda)" | sed '/^ *-: *0:/d'
}

test_one_parse_serves_both_unoptimised_variants() {
  write_sum
  note_commands
  quietly symsan-c++ -O2 sum.cpp test.cpp
  expect_equal "$(grep -c -- '--coverage.* -xir ' commands)" 2
  expect_equal "$(find .symsan -name '*.bc')" ""
  shared=$(coverage_of_sum)
  [[ $shared == *"branch  1 taken 0"* ]] || fail "no branch in: $shared"
  SYMSAN_TWIN=checked ./a.out overflow 2>report
  grep -q 'sum.cpp:9.*signed integer overflow' report || fail "no overflow in: $(cat report)"

  rm -r .symsan commands
  echo '// address_sanitizer' >asks.h
  quietly symsan-c++ -O2 -include asks.h sum.cpp test.cpp
  expect_status 1 grep -- -xir commands
  expect_equal "$(coverage_of_sum)" "$shared"
}

test_source_that_asks_about_asan_gets_each_variants_answer() {
  echo 'int main() { return __has_feature(address_sanitizer) ? 3 : 4; }' >test.cpp
  quietly symsan-c++ test.cpp
  expect_status 3 env SYMSAN_TWIN=checked ./a.out
  expect_status 4 env SYMSAN_TWIN=counted ./a.out
}

test_variants_are_linked_by_gold_where_it_can() {
  command -v ld.gold >found || skip "gold is not installed"
  copy_sources
  for case in "2 " "0 -Wl,--enable-non-contiguous-regions" "0 -fuse-ld=bfd"; do
    read -r wanted option <<<"$case"
    quietly symsan-cc -O2 ${option:+"$option"} count.c words.c blank.c
    expect_variants ./a.out
    expect_equal "$(readelf -n .symsan/twins/*/*/a.out | grep -c GOLD_VERSION)" "$wanted"
  done
}

# expect_fast_allocators COUNT: compiles a long test of the eight functions in lib.h.
expect_fast_allocators() {
  mkdir -p tests
  {
    echo '#include "../lib.h"'
    echo 'int main(int count, char **words) { int total = 0;'
    for n in $(seq 200); do echo "total += length$((n % 8))(words[count - 1]);"; done
    echo 'return total != 600; }'
  } >tests/test.c
  expect_status 0 symsan-cc -O2 -fno-inline -c tests/test.c -mllvm -debug-pass=Structure
  expect_equal "$(grep -c 'Fast Register Allocator' output)" "$1"
}

test_only_a_unit_without_the_librarys_loops_is_compiled_as_cold() {
  printf 'int length%d(const char *text) { int n = 0; while (text[n]) n++; return n; }\n' {0..7} >lib.c
  printf 'int length%d(const char *text);\n' {0..7} >lib.h
  expect_fast_allocators 1
  quietly symsan-cc -O2 test.o lib.c
  quietly ./a.out abc
  cp lib.c lib.h
  expect_fast_allocators 0
}

test_only_a_project_that_asks_for_debug_information_gets_it() {
  echo 'int twice(int number) { return 2 * number; }' >twice.c
  for case in "1 -O0" "0 -g"; do
    read -r status option <<<"$case"
    quietly symsan-cc "$option" -c twice.c
    readelf --debug-dump=info twice.o >described 2>warnings
    expect_status "$status" grep DW_AT_location described
    expect_status "$status" grep DW_TAG_subprogram described
  done
}

test_of_the_other_variants_only_the_sanitizers_has_debug_information() {
  echo 'int main(void) { return 0; }' >main.c
  quietly symsan-cc -g main.c
  for case in "0 checked" "1 counted"; do
    read -r status key <<<"$case"
    readelf --debug-dump=info .symsan/twins/*/"$key"-*/a.out >described
    expect_status "$status" grep 'DW_AT_name.*[ /]main\.c$' described
  done
}

# LLVM selects a block's instructions slowly if its fast selector gives up on one of them.
test_hooks_leave_unoptimised_code_to_the_fast_selector() {
  mkdir tests
  echo 'int twice(int); int four(int n) { return twice(twice(n)); }' >lib.c
  echo 'int four(int); void test_four(void) { four(1); four(2); }' >tests/test.c
  for source in lib.c tests/test.c; do
    SYMSAN_VARIANT=checked SYMSAN_ROOT=$PWD "$LLVM_BIN/clang" -g -fsanitize=address -Rpass-missed=sdagisel \
      -fpass-plugin="$PREFIX/lib/symsan/symsan-pass.so" -S -o "$source.s" "$source" 2>>remarks
  done
  expect_status 0 grep __symsan_context lib.c.s
  expect_status 0 grep __symsan_enter tests/test.c.s
  expect_status 1 grep -E 'missed: .*__symsan_context|missed call: .*(return|frame)address' remarks
  expect_status 1 grep __asan_report tests/test.c.s
}

# hits_in DIRECTORY: records a run there, and prints how many sites it passed or met.
hits_in() {
  mkdir -p "$1"
  SYMSAN_RECORD=$$:$PWD/$1 SYMSAN_TWIN=counted ./a.out || fail "the program failed"
  cat "$1"/hits-* | tr -d '\0' | wc -c
}

counts_in() {
  "$LLVM_BIN/llvm-cov" gcov -b -c -t -gcda "$(find "$1-gcov" -name lib.gcda)" -gcno "$(find .symsan -name lib.gcno)" lib.c |
    sed '/^ *-: *0:/d'
}

test_a_loop_runs_without_its_switches_unless_they_are_asked_for() {
  cat >lib.c <<'SOURCE'
#include <stdarg.h>
int sum(int count, ...) {
  va_list list;
  int numbers[count], total = 0;
  va_start(list, count);
  for (int i = 0; i < count; i++) total += numbers[i] = va_arg(list, int);
  va_end(list);
  return total;
}
SOURCE
  echo 'int sum(int, ...); int main(void) { return sum(3, 1, 2, 4) != 7; }' >test.c
  quietly symsan-cc lib.c test.c
  expect_equal "$(hits_in plain)" 4 # the entry, both ways of the loop, and one of va_arg
  counts=$(counts_in plain)
  [[ $counts == *"branch  0 taken 3"* ]] || fail "no loop in: $counts"
  mkdir asked && touch asked/switches
  [ "$(hits_in asked)" -gt 8 ] || fail "no mutant was met"
  expect_equal "$(counts_in asked)" "$counts"
}

test_gcov_counts_only_the_code_under_test() {
  mkdir tests
  echo 'static inline int twice(int number) { return 2 * number; }' >lib.h
  printf '%s\n' '#include "../lib.h"' 'int main(void) { return twice(0); }' >tests/test.c
  quietly symsan-cc tests/test.c
  quietly env SYMSAN_TWIN=counted ./a.out
  "$LLVM_BIN/llvm-cov" gcov -b -t "$(find .symsan -name test.gcda)" >counts
  expect_equal "$(awk '$1 == "function" { print $2 }' counts)" twice
}

run_test "$@"
