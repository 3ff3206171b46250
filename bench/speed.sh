#!/usr/bin/env bash
# Usage: bench/speed.sh PREFIX LLVM_BIN
# Prints runs a second: on a small unit test, in place against our fork server and AFL++'s; and of
# whole searches on stb_image, two cores against one. ROUNDS (7) take turns.
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work
read -ra cores < <(list_cores)

mkdir -p unit
cp "$bench"/targets/{jsmn,test_jsmn}.c unit
echo 'library-code = *jsmn.h' >unit/symtest.ini
quietly env -C unit "$prefix/bin/symsan-cc" -O2 jsmn.c test_jsmn.c -o program
quietly env -C unit afl-clang-fast -O2 -fsanitize=fuzzer jsmn.c -o afl
make_seeds jsmn
make_seeds stb_image
build_target stb_image symtest "$prefix"

# ours NAME CORES DIRECTORY FLAG...
ours() {
  rm -rf out
  taskset -c "$2" "$prefix/bin/symtest" run -C "$3" --out "$PWD/out" "${@:4}" >log || [ $? = 1 ]
  jq -c --arg name "$1" '.stats | {$name, runs: (.runs / .seconds), solved: (([.solved[]] | add) / .seconds)}' out/summary.json
}

# With -1, each process of AFL++'s driver does one run.
afl_forks() {
  rm -rf out
  quietly taskset -c "${cores[0]}" env "${AFL_SETTINGS[@]}" afl-fuzz -i jsmn/seeds -o out -V 2 -- unit/afl -1
  awk '$1 == "execs_per_sec" { printf "{\"name\": \"afl\", \"runs\": %s}\n", $3 }' out/default/fuzzer_stats
}

for round in $(seq "${ROUNDS:-7}"); do
  taskset -c "${cores[0]}" "$prefix/tests/bench-executor" -C unit --time 2 --seed "$round" -- ./program
  afl_forks
  ours search "${cores[0]}" unit --seed "$round" --time 3 --without solver -- ./program
  # The mix of tasks changes as a search goes on, so both get the same processor time.
  search=(--seed "$round" -- ./program "$PWD"/stb_image/seeds/*)
  ours one "${cores[0]}" stb_image/symtest --time 10 "${search[@]}"
  ours two "${cores[0]},${cores[1]}" stb_image/symtest --time 5 "${search[@]}"
done | jq -rs -L "$bench" 'include "figures";
  def of($name; f): map(select(.name == $name) | f);
  def rate($name; f): of($name; f | round) | spread;
  def ratio($a; $b; f): [of($a; f), of($b; f)] | transpose | map(.[0] / .[1] | hundredths) | spread;
  "Runs a second on a small unit test",
  "  in place         \(rate("place"; .runs))",
  "  our fork server  \(rate("fork"; .runs))",
  "  AFL++ forking    \(rate("afl"; .runs))",
  "  a whole search   \(rate("search"; .runs)), by mutation, with its checks",
  "  In place is \(ratio("place"; "fork"; .runs)) times our fork server (mark: 20),",
  "  which is \(ratio("fork"; "afl"; .runs)) times that of AFL++ (mark: 1).",
  "  In place is \(ratio("place"; "afl"; .runs)) times that one",
  "Two cores against one, on stb_image (mark: 1.8)",
  "  runs a second             \(ratio("two"; "one"; .runs)), from \(rate("one"; .runs))",
  "  branches solved a second  \(ratio("two"; "one"; .solved)), from \(rate("one"; .solved))"'
