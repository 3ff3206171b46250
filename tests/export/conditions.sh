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
4 checks f() where 'a < b' is false
1 checks that f() returns '0' where 'a < b' is false
4 checks f() where 'a < b' has equal sides
4
0 checks f() where 'a < b' is true
5 checks that f() returns '4' where 'a < b' is true
0 checks f() where 'a < b' holds by just 1
2
8 checks 'return a - b' in f()
0 checks 'return a - b' in f()
5
0 checks 'return a - b' in f()
7
5 checks that f() calls 'add(&a)'
0 checks 'return total' in f()
3 checks 'total += *amount' in f()
8
1 checks 'return a == 6 ? 8 : b' in f()
1 checks f() where 'a == 6' is true
9 checks 'return a == 6 ? 8 : b' in f()
0 checks 'return a == 6 ? 8 : b' in f()
1
8 checks 'return a == 6 ? 8 : b' in f()
8 checks f() where 'a == 6' is false
0 checks 'return a == 6 ? 8 : b' in f()
EOF
}

run_test "$@"
