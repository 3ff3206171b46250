#!/usr/bin/env bash
# Usage: bench/limits.sh PREFIX LLVM_BIN [tests|bytes|time]...
# Runs a usual job and one ten times as large, in tests, in the size of an input, and in time. Prints
# the search's time against its budget, the time around it, and the peak memory of all processes.
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2
shift 2
[ $# -gt 0 ] || set -- tests bytes time
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work

# The memory in KB of a process and all below it, where a shared page counts once.
tree_memory() {
  ps -e -o pid=,ppid=,pss= | awk -v root="$1" '{ parent[$1] = $2; size[$1] = $3 }
    END { for (pid in size) { for (up = pid; up && up != root; up = parent[up]); if (up) sum += size[pid] } print sum + 0 }'
}

# measure NAME BUDGET DIRECTORY FLAG...
measure() {
  local start=$EPOCHREALTIME peak=0 now
  rm -rf out
  "$prefix/bin/symtest" run -C "$3" --out "$PWD/out" --time "$2" "${@:4}" >log &
  while kill -0 $! 2>kill.log; do
    now=$(tree_memory $!)
    peak=$((now > peak ? now : peak))
    timeout 3 tail --pid=$! --sleep-interval=0.05 -f log >tail.log || true
  done
  wait $! || [ $? = 1 ]
  jq -c --arg name "$1" --argjson budget "$2" --argjson peak "$peak" \
    "{\$name, \$budget, search: .stats.seconds, around: ($EPOCHREALTIME - $start - .stats.seconds), mb: (\$peak / 1024),
      inputs: .inputs.explored}" out/summary.json
}

# A grey picture in PNM format, of 1000 bytes a row.
large_input() {
  { printf 'P5 1000 %s 255\n' "$1" && head -c "${1}000" <(seq 1000000); } >picture
  measure "$1 KB" 10 stb_image/symtest -- ./program "$PWD/picture"
}

make_seeds stb_image
build_target stb_image symtest "$prefix"
for job; do
  case $job in
  tests)
    for size in 500 5000; do
      build_many_tests $size "$prefix"
      measure "$size tests" 10 "tests-$size/b"
    done
    ;;
  bytes) for size in 100 1000; do large_input $size; done ;;
  time) for size in 60 600; do measure "$size s" $size stb_image/symtest --jobs 1 -- ./program "$PWD"/stb_image/seeds/*; done ;;
  *) echo "$0: there is no job named $job" >&2 && exit 2 ;;
  esac
done | jq -rs -L "$bench" 'include "figures";
  "Job         Inputs  Budget  Search  Around it  Peak memory",
  (_nwise(2)
   | (.[] | "\(.name | pad(12))\(.inputs | pad(8))\("\(.budget) s" | pad(8))\(.search | hundredths | pad(8))\(
       .around | hundredths | pad(11))\(.mb | round) MB"),
     "  ten times the job: \(.[1].around / .[0].around | hundredths) times the time around the search, \(
       .[1].mb / .[0].mb | hundredths) times the memory")'
