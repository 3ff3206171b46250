#!/usr/bin/env bash
# symsan-configure, on Automake with libtool and on hand-written scripts.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

answers() {
  grep -E '^(ac_cv_(func|have|header|prog_cc_g)|lt_cv_prog_compiler|DEFS)' "$1/config.log"
}

test_libtool_out_of_tree() {
  cp -r "$WORDS" source
  expect_status 0 autoreconf -i source
  local before
  before=$(list_files source)
  mkdir plain build
  (cd plain && expect_status 0 ../source/configure CC="$LLVM_BIN/clang" CXX="$LLVM_BIN/clang++")
  copy_prefix "$WORK/moved prefix"
  cd build
  expect_status 0 "$WORK/moved prefix/bin/symsan-configure" ../source/configure CC=gcc
  expect_output "ignoring CC=gcc"
  answers ../plain >../plain-answers
  answers . | diff ../plain-answers -

  PATH=/usr/bin:/bin expect_status 0 make symtest SYMTEST_TIME=7
  expect_equal "$(cat called)" "run -- make -k check time=7"
  expect_equal "$(find tests -name '*.log')" "" # built, but not yet run
  expect_variants tests/count
  expect_variants tests/count-static
  SYMSAN_TWIN=counted expect_status 0 make check
  expect_output "PASS: piped.sh"
  expect_equal "$(cat tests/hand-written.log)" "counted counted"
  expect_equal "$(list_files ../source)" "$before"

  rm called
  expect_status 0 make distclean
  expect_equal "$(find . -type f)" ""
}

# A configure that is not Autoconf's, with a trial program of its own naming.
write_project() {
  copy_sources
  cat >configure <<'SCRIPT'
echo 'int main(void) { return 0; }' >trial.c && $CC trial.c -o trial && rm trial.c trial &&
  sed "s|@CC@|$CC|" Makefile.in >Makefile
SCRIPT
  printf '%b\n' 'count: count.c words.c blank.c\n\t@CC@ -O2 $^ -o $@' \
    'test: count\n\t./count' 'distclean::\n\trm -f count called Makefile' >Makefile.in
}

test_hand_written_in_tree() {
  copy_prefix prefix
  mkdir project
  cd project
  write_project
  local before
  before=$(list_files .)
  expect_status 0 ../prefix/bin/symsan-configure
  expect_equal "$(list_files .symsan | xargs)" "./root ./symtest.mk"
  expect_status 0 make -j2 symtest
  expect_equal "$(cat called)" "run -- make -k test time="
  expect_variants ./count
  expect_status 0 make distclean
  expect_equal "$(list_files .)" "$before"
}

test_projects_own_gnumakefile() {
  copy_prefix prefix
  mkdir project
  cd project
  write_project
  echo 'include Makefile' >GNUmakefile
  expect_status 0 ../prefix/bin/symsan-configure
  expect_status 0 make symtest
  expect_status 0 ls called
  expect_status 0 make distclean
  expect_equal "$(cat GNUmakefile)" "include Makefile"
}

test_missing_or_failing_script() {
  expect_status 2 symsan-configure --enable-tests
  expect_output "there is no ./configure"
  touch configure.ac
  expect_status 2 symsan-configure
  expect_output "autoreconf -i"
  echo 'exit 77' >configure
  expect_status 77 symsan-configure
  [ ! -e GNUmakefile ] || fail "a failed configure got a GNUmakefile"
}

run_test "$@"
