#!/usr/bin/env bash
# Usage: bench/around.sh OLD_PREFIX NEW_PREFIX TREE...
# The time that `symtest run` takes besides its search and the two passes through the tests that it
# cannot do without, for two installed versions side by side. Each TREE is a CMake build directory
# that NEW_PREFIX's toolchain file has built; or a number, for a generated project of so many tests.
#
# The passes are timed apart from symtest: CTest runs the coverage and the sanitizer variant on all
# cores. Compiling counts for neither version, so each has built its program for new calls before.
# SEARCH sets the seconds of the search, and TOTAL those of a last run, under --total-time.
set -euo pipefail
[ $# -ge 3 ] || { sed -n '2s/^# //p' "$0" >&2 && exit 2; }
declare -A prefixes=([old]=$(realpath "$1") [new]=$(realpath "$2"))
search=${SEARCH:-30} total=${TOTAL:-60} trees=()
for tree in "${@:3}"; do
  if [ -d "$tree" ]; then trees+=("$(realpath "$tree")"); else trees+=("$tree"); fi
done
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work

# Prints the seconds that a command takes. Findings and failing tests are no error here.
seconds() {
  local start=$EPOCHREALTIME
  "$@" >log 2>&1 || true
  jq -n "$EPOCHREALTIME - $start"
}

# pass TREE VARIANT
pass() {
  seconds env SYMSAN_TWIN="$2" GCOV_PREFIX="$PWD/gcov" ctest --test-dir "$1" -j "$(nproc)"
}

# measure TREE VERSION RUN FLAG...
measure() {
  local out=$PWD/out-$2 whole
  rm -f "$out/summary.json"
  whole=$(seconds "${prefixes[$2]}/bin/symtest" run -C "$1" --out "$out" "${@:4}")
  jq -e '.exit != 2' "$out/summary.json" >checked || { tail -n 20 log >&2 && exit 1; }
  jq -r -L "$bench" --arg version "$2" --arg run "$3" --argjson whole "$whole" \
    --argjson passes "$passes" --argjson budget "$search" 'include "figures";
    ([.stats.seconds, if $run == "bounded" then infinite else $budget end] | min) as $search
    | [$version, $run, ($whole, $search, $whole - $search - $passes | hundredths),
       .inputs.explored, .stats.runs, .coverage.after.branches.covered, (.findings | length)]
    | map(pad(10)) | add' "$out/summary.json"
}

for tree in "${trees[@]}"; do
  if [[ $tree != /* ]]; then
    build_many_tests "$tree" "${prefixes[new]}"
    tree=$PWD/tests-$tree/b
  fi
  coverage=$(pass "$tree" counted) sanitizers=$(pass "$tree" checked)
  passes=$(jq -n "$coverage + $sanitizers")
  printf '\n%s: the passes take %.2f s and %.2f s\n' "$tree" "$coverage" "$sanitizers"
  printf '%-10s' Version Run Whole Search Beyond Inputs Runs Branches Findings
  echo
  for version in old new; do
    seconds "${prefixes[$version]}/bin/symtest" list -C "$tree" --out "$PWD/out-$version" \
      --max-inputs 1 >compiling
    rm -rf "out-$version"
  done
  for run in first second; do
    for version in old new; do measure "$tree" $version $run --time "$search"; done
  done
  rm -rf out-new
  measure "$tree" new bounded --time "$total" --total-time "$total"
done
