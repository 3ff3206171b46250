#!/usr/bin/env bash
# From a build to a report, through the real symtest, and the product as it is installed.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

export SYMTEST_RUNS=2000 SYMTEST_JOBS=1 SYMTEST_SEED=1

expect_finding() {
  expect_json "$1/symtest-out/summary.json" \
    ".exit == 1 and any(.findings[]; .status == \"confirmed\" and (.function | test(\"$2\")))"
}

test_autotools_example() {
  cp -r "$REPO/examples/autotools/." .
  expect_status 0 autoreconf -i
  expect_status 0 symsan-configure --disable-static
  expect_status 2 make symtest SYMTEST_RUNS=12000
  expect_finding . unpack_repeat
}

test_googletest_example_from_an_installed_tree() {
  expect_status 0 cmake --install "$BUILD" --prefix first
  mv first "moved prefix"
  cp -r "$REPO/examples/googletest" "the project"
  expect_status 0 "moved prefix/bin/symtest" init "the project"
  PATH="$WORK/moved prefix/bin:$PATH" expect_status 0 \
    cmake -S "the project" -B "the build" -DCMAKE_TOOLCHAIN_FILE=symsan.cmake
  expect_status 2 make -C "the build" symtest
  expect_finding "the build" parse_groups
}

test_init_keeps_a_users_file() {
  expect_status 0 symtest init
  expect_status 0 symtest init
  echo '# mine' >>symsan.cmake
  expect_status 2 symtest init
  expect_output "is not our stub"
  expect_equal "$(tail -n 1 symsan.cmake)" '# mine'
}

explore_words() {
  mkdir tests && cp "$WORDS"/src/*.[ch] . && cp "$WORDS"/tests/{count.c,three.txt} tests
  quietly symsan-cc -O2 -I. "$@" tests/count.c words.c blank.c
  expect_status 0 symtest run -- ./a.out tests/three.txt
  expect_json symtest-out/summary.json \
    '.coverage | .after.branches.covered > .before.branches.covered'
}

test_static_program_is_explored() { explore_words -static; }

test_sanitized_program_is_explored() { explore_words -fsanitize=address,undefined; }

test_fuzz_target_is_explored_from_its_corpus() {
  cat >target.c <<'SOURCE'
#include <string.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  return size >= 4 && memcmp(data, "EDGE", 4) == 0 && data[size];
}
SOURCE
  mkdir corpus && echo harmless >corpus/seed
  quietly symsan-cc -O2 -fsanitize=fuzzer target.c
  expect_status 1 symtest run -- ./a.out -runs=0 corpus
  expect_finding . LLVMFuzzerTestOneInput
}

test_man_page_has_each_option() {
  local page=$PREFIX/share/man/man1/symtest.1 options
  options=$(symtest --help | grep -oE '^  -\S+')
  for option in $options; do
    expect_status 0 grep -F -- "\\fB${option//-/\\-}\\fR" "$page"
  done
  expect_status 0 grep -x '.SH EXIT STATUS' "$page"
}

test_debian_package() {
  expect_status 0 cpack --config "$BUILD/CPackConfig.cmake" -B . \
    -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip
  expect_status 0 dpkg-deb --field symtest_*.deb Depends
  for package in clang- libclang-rt- libllvm libz3 libxml2 libseccomp libelf gcovr; do
    expect_output $package
  done
  expect_status 0 dpkg-deb --contents symtest_*.deb
  (cd "$PREFIX" && find ./bin ./lib ./share -type f) >files
  while read -r file; do
    expect_output "./usr/${file#./}"
  done <files
}

run_test "$@"
