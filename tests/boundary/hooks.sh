#!/usr/bin/env bash
# The boundary pass and its hooks, observed through listener.c in place of runtime/server/.
# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

MARKED=$REPO/tests/boundary/fixtures/marked

# build COMPILER TEST FLAG...: the program `suite`, in all variants.
build() {
  local compiler=$1 source=$2
  shift 2
  export SYMSAN_ROOT=$MARKED
  symsan-cc -O2 -fPIC -c "$MARKED/src/lib.c"
  "$compiler" -O2 -w "$@" "$MARKED/tests/$source" lib.o -o suite
}

# Leaves what the listener heard in `heard`, without the first column, once all variants agree on it.
listen() {
  ln -s "$BUILD/tests/boundary/libboundary-listener.so" listener.so # LD_PRELOAD splits at spaces
  for variant in explored checked counted; do
    LD_PRELOAD=./listener.so SYMSAN_TWIN=$variant ./suite >printed 2>"$variant" ||
      fail "the $variant variant failed: $(cat "$variant")"
    diff explored "$variant" || fail "the $variant variant differs"
  done
  cut -d' ' -f2- explored >heard
}

expect_inputs_as_marked() {
  listen
  awk -F ' +-> ' '/\/\/ -> / { for (i = 2; i <= NF; i++) print NR, $i }' "$MARKED/tests/$1" |
    sort >marked
  [ -s marked ] || fail "$1 marks no input"
  sort heard | diff marked - || fail "the inputs are not those marked in $1"
}

test_inputs_in_c() {
  build symsan-cc inputs.c -D_FORTIFY_SOURCE=2
  expect_inputs_as_marked inputs.c
}

test_inputs_in_cxx() {
  build symsan-c++ inputs.cpp -std=c++17
  expect_inputs_as_marked inputs.cpp
}

# Each line on which the pass saw something that the test uses is in the list, as an input, as a skipped
# one or with the reason why it is none; and the list has no other.
test_list_accounts_for_all_that_the_pass_saw() {
  build symsan-cc inputs.c
  LISTEN_ALL=1 listen
  grep -q 'no input: may be the length' heard || fail "the lengths are not announced"
  grep -q 'no input: numbers in a struct' heard || fail "the array of floats is not announced"
  grep -q "no input: the name of its own source file" heard || fail "__FILE__ is not announced"
  grep -q 'no input: used as a path' heard || fail "the test's own path is not announced"
  expect_status 0 symtest list -- ./suite
  cut -d' ' -f1 heard | sort -n >seen
  grep -o 'tests/inputs\.c:[0-9]*' "$WORK/output" | cut -d: -f2 | sort -n >listed
  diff seen listed || fail "the list is not what the pass saw:"$'\n'"$(cat "$WORK/output")"
}

test_calls_are_recorded_however_they_are_made() {
  build symsan-c++ calls.cpp
  LISTEN_CALLS=1 listen
  expect_equal "$(paste -sd, heard)" \
    "0 zero,-1 negative,2 positive,3 positive,4 positive,5 unwound,6 unwound,7 positive,8 positive"
}

# gcov's notes hold each function's blocks, arcs and lines.
test_gcov_sees_the_same_code_with_and_without_the_pass() {
  cp -r "$MARKED"/{src,tests} .
  echo 'static inline int sign(int n) { if (n < 0) return -1; return n > 0; }
        int sign_of(int n) { return sign(n); }' >src/sign.h
  for source in inputs.c inputs.cpp calls.cpp; do
    local compile=("$LLVM_BIN/clang" -w -g --coverage -include src/sign.h -c "$PWD/tests/$source" -o unit.o)
    "${compile[@]}" '-fprofile-filter-files=sign\.h$'
    mv unit.gcno plain.gcno
    grep -q sign_of plain.gcno || fail "gcov has no notes on $source"
    SYMSAN_ROOT=$PWD SYMSAN_VARIANT=counted "${compile[@]}" \
      -fpass-plugin="$PREFIX/lib/symsan/symsan-pass.so"
    grep -q __symsan_call unit.o || fail "$source got no hooks"
    cmp plain.gcno unit.gcno || fail "the pass changed gcov's view of $source"
  done
}

test_no_symbol_is_exported_and_no_dead_code_kept() {
  mkdir tests
  echo 'int missing(void); int dead(void) { return missing(); } int live(void) { return 0; }' >lib.c
  echo 'int live(void); int main(void) { return live(); }' >tests/main.c
  SYMSAN_ROOT=$WORK symsan-cc -O2 -ffunction-sections -c lib.c tests/main.c
  expect_equal "$(nm -gj --defined-only lib.o main.o | grep -v ':$' | xargs)" "dead live main"
  SYMSAN_ROOT=$WORK symsan-cc -Wl,--gc-sections lib.o main.o -o suite
  ./suite
}

run_test "$@"
