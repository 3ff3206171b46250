#!/usr/bin/env bash
# The header with which exported tests make calls fail.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

HEADER=$PREFIX/share/symsan/templates/export/generated_failures.h.in

# expect_failures static|shared COMPILER FLAG...
expect_failures() {
  local library=library.o compile=("${@:2}" -fPIC -Wall -Wextra -Werror -pedantic)
  cp "$REPO"/tests/export/fixtures/injection/* .
  cp "$HEADER" generated_failures.h
  "${compile[@]}" -c library.c test.c
  if [ "$1" = shared ]; then
    library=$PWD/library.so
    "${compile[@]}" -shared -xnone library.o -o "$library"
  fi
  "${compile[@]}" -xnone test.o "$library" -o program
  expect_status 0 ./program
}

test_calls_fail_in_plain_builds() {
  expect_failures static gcc -std=c89 -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64
  expect_failures shared g++ -std=c++98 -O0 -fsanitize=address
  expect_failures shared "$LLVM_BIN/clang" -std=c89 -O0
  expect_failures static "$LLVM_BIN/clang++" -xc++ -O2 -fsanitize=address,undefined
}

# An export tries its tests in these.
test_calls_fail_in_each_variant() {
  touch symtest.ini
  expect_failures shared symsan-c++ -xc++
  SYMSAN_TWIN=checked expect_status 0 ./program
  SYMSAN_TWIN=counted expect_status 0 ./program
}

test_every_fallible_function_is_there() {
  sed -n 's/^FALLIBLE(\([a-z][^,]*\),.*/\1/p' "$REPO/protocol/failures.def" | sort >wanted
  sed -n 's/^GENERATED_[A-Z]*(\([a-z][^,)]*\).*/\1/p' "$HEADER" | sort | grep -v '^operator\|^generated_own_free' >there
  expect_silent diff wanted there
}

run_test "$@"
