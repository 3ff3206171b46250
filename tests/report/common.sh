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

# expect_no_match GREP-ARGUMENT...: grep reads the files, and finds nothing.
expect_no_match() {
  local status=0
  grep "$@" || status=$?
  [ $status = 1 ] || fail "exit $status, not 1, from: grep $*"
}

# expect_xpath FILE EXPRESSION VALUE
expect_xpath() { expect_equal "$(xmllint --xpath "$2" "$1")" "$3"; }

# Compiles as the coverage variant is compiled, with absolute paths in the notes.
coverage_cc() {
  "$LLVM_BIN/clang" -O0 -g --coverage "-fdebug-prefix-map==$PWD/" -fdebug-prefix-map=/=/ \
    -fdebug-compilation-dir=/ "$@"
}

# Builds ./program from project/, after copying the fixture there if need be.
build_project() {
  [ -d project ] || cp -r "$FIXTURES/project" project
  coverage_cc -c project/src/*.c project/tests/*.c
  coverage_cc ./*.o -o program
  rm -rf suite cases
}

# count DIRECTORY COMMAND...: runs it, with its coverage data going there.
count() { GCOV_PREFIX=$PWD/$1 "${@:2}"; }

# expect_coverage WHEN "COVERED/TOTAL COVERED/TOTAL": of lines and branches, in out/.
expect_coverage() {
  expect_equal "$(jq -r ".coverage.$1 | map(\"\(.covered)/\(.total)\") | join(\" \")" out/summary.json)" "$2"
  [ "$1" = before ] || expect_xpath out/coverage/cobertura.xml 'concat(/*/@lines-covered, "/",
    /*/@lines-valid, " ", /*/@branches-covered, "/", /*/@branches-valid)' "$2"
}

# measure "SUITE'S ARGUMENTS" "CASES' ARGUMENTS": builds the project and runs both.
measure() {
  build_project
  # shellcheck disable=SC2086 # each is a list of words
  count suite ./program $1
  # shellcheck disable=SC2086
  count cases ./program $2
}

# The steps that count the project's coverage.
# shellcheck disable=SC2034 # used by the scripts that source this one
COVER=(root=project file=src/kind.c cover=cases)

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

# commit SUBJECT: commits the project, always at the same time, and prints the commit's name.
commit() {
  [ -d project/.git ] || [ -d .git ] || git init -q -b main project
  git -C project add -A
  GIT_COMMITTER_DATE="1700000000 +0000" git -C project -c user.name=test -c user.email=test@example.org \
    commit -q --allow-empty -m "$1" || fail "cannot commit $1"
  git -C project rev-parse HEAD
}
