#!/usr/bin/env bash
# What is said of the directions and boundaries that known calls reach. The fixtures have the calls,
# and what should be said.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

say() {
  cp "$REPO/tests/export/fixtures/conditions/"* .
  SYMSAN_VARIANT=counted SYMSAN_ROOT=$WORK "$LLVM_BIN/$1" -g -O0 -w --coverage -shared -fPIC \
    -fpass-plugin="$PREFIX/lib/symsan/symsan-pass.so" "$2" -o library.so \
    -L"$PREFIX/lib/symsan" -Wl,-rpath,"$PREFIX/lib/symsan" -lsymsan-rt
  "$BUILD/tests/export/say-conditions" ./library.so
}

test_of_c() { say clang forms.c; }
test_of_cxx() { say clang++ forms.cpp; }

run_test "$@"
