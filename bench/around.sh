#!/usr/bin/env bash
# Usage: bench/around.sh OLD_PREFIX NEW_PREFIX TREE...
# The time that `symtest run` takes besides its search and the two passes through the tests that it
# cannot do without, for two installed versions side by side. Each TREE is a CMake build directory
# that NEW_PREFIX's toolchain file has built, after one of OLD_PREFIX's and a comma; or a number, for a
# generated project of so many tests. With - for OLD_PREFIX, only the new version is measured.
#
# The passes are timed apart from symtest: CTest runs the coverage and the sanitizer variant on all
# cores. Compiling counts for neither version, so each has built its program for new calls before.
# "Its own" is the time beyond symtest's own two passes, which also record what the tests do.
# SEARCH sets the seconds of the search, and TOTAL those of a last run, under --total-time.
# RUNS chooses among the runs: first, second, bounded, and export, which exports the cases of the run
# before it.
set -euo pipefail
[ $# -ge 3 ] || { sed -n '2s/^# //p' "$0" >&2 && exit 2; }
declare -A prefixes=([new]=$(realpath "$2")) trees
versions=(new)
[ "$1" = - ] || prefixes[old]=$(realpath "$1") versions=(old new)
search=${SEARCH:-30} total=${TOTAL:-60} runs=${RUNS:-first second bounded} here=$PWD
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

# measure VERSION RUN FLAG...
measure() {
  local out=$PWD/out-$1 whole own
  rm -f "$out/summary.json"
  whole=$(seconds env SYMSAN_TIMES=1 "${prefixes[$1]}/bin/symtest" run -C "${trees[$1]}" --out "$out" "${@:3}")
  own=$(awk '/^symtest: running the tests took/ { coverage += $(NF - 1) }
    /^symtest: running the tests under the sanitizers ran/ { sanitizers = $(NF - 1) }
    END { print coverage + sanitizers }' log)
  cp log "${tree//\//_}.$1.$2.log"
  jq -e '.exit != 2' "$out/summary.json" >checked || { tail -n 20 log >&2 && failed=1; }
  jq -r -L "$bench" --arg version "$1" --arg run "$2" --arg load "$(cut -d' ' -f1 /proc/loadavg)" --argjson whole "$whole" \
    --argjson passes "$passes" --argjson own "$own" --argjson budget "$search" 'include "figures";
    ([.stats.seconds, if $run == "bounded" then infinite else $budget end] | min) as $search
    | [$version, $run, ($whole, $search, $whole - $search - $passes, $whole - $search - $own | hundredths),
       .inputs.explored, .stats.runs, .coverage.after.branches.covered, (.findings | length), $load]
    | map(pad(10)) | add' "$out/summary.json"
}

# measure_export VERSION
measure_export() {
  local whole
  rm -rf "exported-$1"
  whole=$(seconds "${prefixes[$1]}/bin/symtest" export -C "${trees[$1]}" --out "$PWD/out-$1" "$PWD/exported-$1")
  grep -q '^Exported ' log || { tail -n 20 log >&2 && failed=1; }
  printf '%-10s%-10s%-10.2f%s cases. %s\n' "$1" export "$whole" "$(jq '.cases | length' "out-$1/cases/index.json")" \
    "$(grep -o '^Exported [0-9,]* tests' log)"
}

# prepare VERSION TREE: sets the version's tree, and does all of its compiling.
prepare() {
  if [[ $2 =~ ^[0-9]+$ ]]; then
    mkdir -p "$1" && (cd "$1" && build_many_tests "$2" "${prefixes[$1]}")
    trees[$1]=$PWD/$1/tests-$2/b
  else
    trees[$1]=$(cd "$here" && realpath "$2")
  fi
  seconds "${prefixes[$1]}/bin/symtest" list -C "${trees[$1]}" --out "$PWD/out-$1" --max-inputs 1 >compiling
  rm -rf "out-$1"
}

failed=0
for tree in "${@:3}"; do
  [ "$1" = - ] || prepare old "${tree%,*}"
  prepare new "${tree#*,}"
  coverage=$(pass "${trees[new]}" counted) sanitizers=$(pass "${trees[new]}" checked)
  passes=$(jq -n "$coverage + $sanitizers")
  printf '\n%s: the passes take %.2f s and %.2f s\n' "$tree" "$coverage" "$sanitizers"
  printf '%-10s' Version Run Whole Search Beyond 'Its own' Inputs Runs Branches Findings Load
  echo
  for run in $runs; do
    if [ "$run" = bounded ]; then
      rm -rf out-new
      measure new bounded --time "$total" --total-time "$total"
    elif [ "$run" = export ]; then
      for version in "${versions[@]}"; do measure_export "$version"; done
    else
      for version in "${versions[@]}"; do measure "$version" "$run" --time "$search"; done
    fi
  done
done
exit "$failed"
