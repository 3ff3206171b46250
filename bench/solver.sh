#!/usr/bin/env bash
# Usage: bench/solver.sh BUILD LLVM_BIN
# Has libFuzzer make a corpus for each target, records the queries of all its files, and compares the
# solver with Z3 alone, vector code with scalar, and two threads with one. Z3 takes nearly all of
# the time, which grows with the corpora: FUZZ_RUNS (2000) is the number of libFuzzer's runs. It then
# takes about an hour; ONE_IN=N gives both solvers the same random Nth of the queries.
set -euo pipefail
build=$(realpath "$1") llvm_bin=$2
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
read -ra targets <<<"${TARGETS:-$ALL_TARGETS}"
enter_work
prepare_targets "$build/stage" "${targets[@]}"

# It stops early at a crash. Merging leaves the files that add an edge.
make_corpus() {
  rm -rf "$1"/{fuzzed,corpus}
  cp -r "$1/seeds" "$1/fuzzed"
  mkdir "$1/corpus"
  local fuzzer=(env -C "$1" libfuzzer/program -seed=1 -timeout=1 -close_fd_mask=3 -symbolize=0)
  "${fuzzer[@]}" -use_value_profile=1 -runs="${FUZZ_RUNS:-2000}" fuzzed || true
  "${fuzzer[@]}" -merge=1 -use_counters=0 corpus fuzzed
} >"$1/fuzz.log" 2>&1

# measure TARGET WHAT ONE_IN
measure() {
  "$build/bench/bench-solver" "$2" "$1/symtest/program" \
    "$build/stage/lib/symsan/libsymsan-models.so $build/tests/tracing/libtrace-driver.so" \
    "$PWD/$1/trace" "$1/corpus" "$3" | jq -c --arg target "$1" '{$target} + .' >"$1/$2.json"
}

for target in "${targets[@]}"; do
  make_corpus "$target"
  measure "$target" search 1
done
for target in "${targets[@]}"; do
  wait_for_a_core
  measure "$target" z3 "${ONE_IN:-1}" &
done
wait_for_all
for target in "${targets[@]}"; do cat "$target"/{z3,search}.json; done | jq -rs -L "$bench" -f "$bench/solver.jq"
