#!/usr/bin/env bash
# What is said of the directions and boundaries that known calls reach. The fixtures have the calls,
# and what should be said.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

build() {
  cp "$REPO/tests/export/fixtures/conditions/"* .
  SYMSAN_VARIANT=counted SYMSAN_ROOT=$WORK "$LLVM_BIN/$1" -g -O0 -w --coverage -shared -fPIC \
    -fpass-plugin="$PREFIX/lib/symsan/symsan-pass.so" "$2" -o library.so \
    -L"$PREFIX/lib/symsan" -Wl,-rpath,"$PREFIX/lib/symsan" -lsymsan-rt
}

say() { "$BUILD/tests/export/say-conditions" ./library.so "$@"; }

test_of_c() {
  build clang forms.c
  say
}

test_of_cxx() {
  build clang++ forms.cpp
  say
}

test_each_mutant_does_what_is_said_of_it() {
  build clang mutants.c
  { say is_less 2 2 && say is_less 1 2 && say difference 5 3 && say difference 5 0 && say adds 2 5 &&
    say is_six 6 1 && say is_six 7 1; } | tr '`' "'" >said
  expect_silent diff - said <<EOF
0
4 if it overlooks that 'a < b' is false
1 if it gets a constant wrong in 'return 0'
4 if it is off by one where 'a < b' has equal sides
4
0 if it overlooks that 'a < b' is true
5 if it gets a constant wrong in 'return 4'
0 if it is off by one where 'a < b' holds by just 1
2
8 if it gets a sign wrong in 'return a - b'
0 if it gives 0 for 'return a - b'
5
0 if it gives 0 for 'return a - b'
7
5 if it leaves out 'add(&a)'
0 if it gives 0 for 'return total'
3 if it gets a sign wrong in 'total += *amount'
8
1 if it gets a constant wrong in 'return a == 6 ? 8 : b'
1 if it overlooks that 'a == 6' is true
9 if it gets a constant wrong in 'return a == 6 ? 8 : b'
0 if it gives 0 for 'return a == 6 ? 8 : b'
1
8 if it gets a constant wrong in 'return a == 6 ? 8 : b'
8 if it overlooks that 'a == 6' is false
0 if it gives 0 for 'return a == 6 ? 8 : b'
EOF
}

run_test "$@"
