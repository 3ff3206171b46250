#!/usr/bin/env bash
# Each obstacle, built with the compiler wrapper and explored from its seed, must end in a confirmed
# abort. With a count of runs, a fixed --seed and one job, the result does not depend on the
# machine's speed.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

pass() {
  local name=$1 level=$2 compiler=symsan-cc runs=400
  mkdir src
  cp "$REPO/tests/fixtures/obstacles/$name".c* src/
  cp "$REPO/tests/fixtures/obstacles/$name.seed" seed
  # The branches inside a standard container take most of the runs.
  [ ! -f "src/$name.cpp" ] || compiler=symsan-c++ runs=2000
  [ "$name" != hash_table ] || runs=1000 # a key first, and then a value for it
  "$compiler" "-$level" -pthread src/* -o program
  expect_status 1 symtest run --runs "$runs" --seed 0 --jobs 1 --self-check \
    -- sh -c './program seed <seed'
  expect_json symtest-out/summary.json \
    '.exit == 1 and [.findings[] | [.kind, .status]] == [["abort", "confirmed"]]'
  expect_json symtest-out/summary.json \
    '.stats.self_checked > 0 and all(.losses[]; .cause | contains("self-check") | not)'
}

run_test "$@"
