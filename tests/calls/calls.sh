#!/usr/bin/env bash
# New calls from end to end: which of their faults are findings.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

# explore_project FIXTURE STATUS RUNS
explore_project() {
  cp -r "$REPO/tests/calls/fixtures/$1/." .
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make -C b >make.log
  SUMMARY=b/symtest-out/summary.json
  expect_status "$2" symtest run -C b --runs "$3" --jobs 1
}

# functions_with STATUS: those that have such a finding of new calls.
functions_with() {
  jq -r "[.findings[] | select(.status == \"$1\" and .cause == \"calls\").function] | unique | join(\" \")" $SUMMARY
}

test_each_kind_of_parameter_shows_its_bug() {
  explore_project planted 1 60000
}

test_each_way_of_owning_ends_green() {
  explore_project owners 0 60000
}

test_fields_and_vectors_are_numbers() {
  explore_project numbers 0 5000
}

run_test "$@"
