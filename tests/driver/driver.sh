#!/usr/bin/env bash
# Building the driver of new calls: which headers, which flags, and what it is linked with.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

use_fixture() {
  cp -r "$REPO/tests/driver/fixtures/$1/." .
}

shelf_cc() {
  symsan-cc -Iinclude -DSHELF_WIDTH=5 "$@"
}

# expect_use FUNCTION TEXT: how the last `symtest list` says that the function is called.
expect_use() {
  grep -qE "^  $1 +.*$2" output || fail "$1 is not '$2' in:"$'\n'"$(cat output)"
}

expect_no_output() {
  ! grep -qF -- "$1" output || fail "'$1' is in:"$'\n'"$(cat output)"
}

test_an_installed_static_library() {
  use_fixture shelf
  echo 'library-code = *.c' >symtest.ini
  echo 'test-code = check.c' >>symtest.ini
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make -C b >make.log
  expect_status 0 symtest list -C b
  expect_use shelf_fits 'called by the tests'
  for function in shelf_letter shelf_root shelf_hidden shelf_sign shelf::twice; do
    expect_use $function 'new calls'
  done
  for function in shelf_missing shelf_missing_twice shelf_stranded; do
    expect_use $function 'not define'
  done
  expect_output 'leave out 1 public header that cannot be compiled (include/shelf_windows.h)'
  expect_no_output shelf_hook
  expect_no_output helper_clamp
  expect_no_output .symsan/drivers

  touch listed
  expect_status 0 symtest run -C b --runs 3000 --jobs 1
  expect_silent find b/.symsan/drivers -type f -newer listed
  SUMMARY=b/symtest-out/summary.json
  expect_json $SUMMARY '.new_calls.cases > 0'
  expect_equal "$(jq -r '[.coverage.files[].file] | join(" ")' $SUMMARY)" \
    'include/shelf.h include/shelf.hpp src/shelf.c src/unused.c'
  expect_json $SUMMARY '.coverage.files[] | select(.file == "src/unused.c") |
    .before.lines.covered == 0 and .after.branches.covered == 4'
  expect_status 0 symtest replay -C b
  expect_no_output 'Not run'

  echo 'static inline int shelf_later(int number) { return number; }' >>include/shelf.h
  expect_status 0 symtest list -C b --public 'shelf.h shelf_l* shelf_nothing'
  expect_use shelf_later 'new calls'
  expect_no_output '  shelf_root'
  expect_output 'public: "shelf_nothing" names no header and no public function'
  grep -q shelf_later b/.symsan/drivers/*/c/new-calls || fail "the driver was not built again"
}

test_a_shared_library_and_a_fuzz_target() {
  use_fixture shelf
  mkdir lib
  shelf_cc -shared -fPIC src/shelf.c src/unused.c -lm -o lib/libshelf.so
  shelf_cc tests/check.c -Llib -lshelf -Wl,-rpath,"$PWD/lib" -o check
  shelf_cc fuzz/fuzz_fits.c src/shelf.c -fsanitize=fuzzer -o fuzz_fits
  expect_status 0 symtest list -- ./check
  expect_use shelf_letter 'new calls'
  expect_use shelf_hidden 'not define'
  expect_output 'Test fuzz_fits'
  expect_output 'fuzz/corpus/first'
  expect_no_output warning
  expect_status 0 symtest run --runs 1 -- ./check
  expect_json $SUMMARY '[.coverage.files[].file] == ["include/shelf.h", "src/shelf.c", "src/unused.c"]
    and [.tests[].name] == ["./check"]'
  expect_status 0 symtest list --without calls -- ./check
  expect_no_output 'Public functions'
}

test_a_library_that_is_compiled_into_its_test() {
  use_fixture shelf
  shelf_cc tests/check.c src/shelf.c -o check
  expect_status 0 symtest list -- ./check
  expect_use shelf_hidden 'new calls'
  expect_use shelf_letter 'not define'
  expect_no_output warning

  mkdir "$WORK/single" && cd "$WORK/single"
  use_fixture single
  symsan-cc -c test.c && symsan-cc test.o -o check
  expect_status 0 symtest run --runs 1000 --jobs 1 -- ./check
  expect_json $SUMMARY '[.new_calls.functions[].use] == ["called by the tests", "called only by new calls"]'
}

test_a_test_that_includes_only_a_private_header() {
  echo 'int sign(int number);' >sign.h
  printf '#include "sign.h"\nint sign_table(void);\n' >sign-private.h
  printf '#include "sign-private.h"\nint sign(int number) { return number < 0; }\nint sign_table(void) { return 0; }\n' >sign.c
  printf '#include "sign-private.h"\nint main(void) { return sign_table(); }\n' >test.c
  touch symtest.ini
  symsan-cc sign.c test.c -o check
  expect_status 0 symtest list -- ./check
  expect_use sign 'new calls'
}

test_a_library_with_no_tests() {
  use_fixture shelf
  shelf_cc -c src/shelf.c && ar rc libshelf.a shelf.o && rm shelf.o
  expect_status 0 symtest run --runs 500 --jobs 1
  expect_output 'only new calls explore the library, since there are no tests'
  expect_json $SUMMARY '.coverage | .before.lines.covered == 0 and .after.lines.covered > 2'
  expect_no_output helper_clamp

  mkdir "$WORK/single" && cd "$WORK/single"
  cp "$REPO/tests/driver/fixtures/single/single.h" .
  expect_status 2 symtest list
  expect_status 0 symtest list --public single.h
  grep -qE 'single_unused +.*new calls' "$WORK/output" || fail "$(cat "$WORK/output")"
}

test_a_program_has_no_driver() {
  build magic
  expect_status 0 symtest list -- ./program seed
  expect_no_output 'new calls'
  expect_no_output warning
  expect_status 2 symtest list -- true
  expect_silent find . -name drivers
}

test_a_driver_that_cannot_be_built_is_a_warning() {
  use_fixture shelf
  echo 'int other;' >other.c
  "$LLVM_BIN/clang" -c other.c && ar rc libother.a other.o
  shelf_cc -c src/shelf.c tests/check.c
  symsan-cc check.o shelf.o -L. -lother -o check
  rm libother.a
  expect_status 0 symtest list -- ./check
  expect_equal "$(grep -c warning output)" 1
  expect_output 'cannot find -lother'
  grep -q -- -lother "$(sed -n 's/.*warning.*; see //p' output)" || fail "the log lacks the cause"
  expect_output '1 input to explore'
}

run_test "$@"
