# shellcheck shell=bash
# Shared by the tests that follow a generated project through commits and machines.
# shellcheck source=../lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
# shellcheck source=../../bench/diff/project.sh
. "$REPO/bench/diff/project.sh"

export SYMTEST_JOBS=1 SYMTEST_SEED=1 OUT=build/symtest-out SUMMARY=build/symtest-out/summary.json

# start COUNT: generates a project of so many formats, and enters it.
start() {
  mkdir project
  cd project || exit
  generate_project "$1"
}

# explore STATUS RUNS [FLAG...]: builds the project and explores it, which must end with that status.
explore() {
  build_project "$PREFIX"
  expect_status "$1" symtest run -C build --runs "$2" "${@:3}"
}
