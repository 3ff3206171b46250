# shellcheck shell=bash
# Shared by the tests of the reports, which make the engine's calls through report-driver.
# shellcheck source=../lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
FIXTURES=$REPO/tests/report/fixtures

driver() { "$PREFIX/tests/report-driver" "$@"; }

# made_up FILTER: writes results.in from the definitions in results.jq.
made_up() { jq -n -L "$FIXTURES" "include \"results\"; $1" >results.in; }

# report FILTER: writes the reports of such results in out/.
report() {
  made_up "$1"
  expect_status 0 driver out load=results.in finish
}

# expect_xpath FILE EXPRESSION VALUE
expect_xpath() { expect_equal "$(xmllint --xpath "$2" "$1")" "$3"; }

# Compiles as the counted flavour is compiled, with absolute paths in the notes.
counted_cc() {
  "$LLVM_BIN/clang" -O0 -g --coverage "-fdebug-prefix-map==$PWD/" -fdebug-prefix-map=/=/ \
    -fdebug-compilation-dir=/ "$@"
}

# build_project [DIRECTORY]: builds ./program from there, after copying the fixture if need be.
build_project() {
  local root=${1:-project}
  [ -d "$root" ] || cp -r "$FIXTURES/project" "$root"
  counted_cc -c "$root"/src/*.c "$root"/tests/*.c
  counted_cc ./*.o -o program
  rm -rf suite cases
}

# count DIRECTORY COMMAND...: runs it, with its coverage data going there.
count() { GCOV_PREFIX=$PWD/$1 "${@:2}"; }
