#!/usr/bin/env bash
# Usage: bench/race.sh PREFIX LLVM_BIN
# Races symtest against libFuzzer (value profile) and AFL++ (cmplog, persistent), and against itself
# with parts left out. Each gets the same seeds, and one core for all of its processes. What counts is
# the files that it has written when the time is up, start-up included; a gcov build that none of
# them has seen counts their branches. These variables choose less than everything:
#   TARGETS, TOOLS, ROUNDS (3), LIMIT (60 seconds), WORK (a directory to work in and to keep)
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
read -ra targets <<<"${TARGETS:-$ALL_TARGETS}"
read -ra tools <<<"${TOOLS:-symtest libfuzzer afl}"
rounds=${ROUNDS:-3} limit=${LIMIT:-60}
enter_work

# Each takes the target's directory, a seed for its generator and further flags. It runs in an empty
# directory, leaves its files in ./corpus, and is ended when the time is up.
race_symtest() {
  local race=$PWD
  # shellcheck disable=SC2016 # for the inner shell
  timeout -s KILL "$limit" "$prefix/bin/symtest" run -C "$1/symtest" --time "$limit" --jobs 1 --seed "$2" "${@:3}" \
    --out "$race/out" --corpus "$race/corpus" -- sh -c 'for seed; do ./program "$seed" || exit; done' sh "$1"/seeds/* ||
    [ $? = 137 ]
}
race_no-solver() { race_symtest "$@" --without solver; }
race_no-mutation() { race_symtest "$@" --without mutation; }
race_no-recount() { race_symtest "$@" --without recount; }
race_no-z3() { race_symtest "$@" --without z3; }
race_z3-alone() { race_symtest "$@" --without jigsaw; }

# It stops at a crash or a hang, so it is started again for the time that is left. Its handlers can
# deadlock in malloc, so it is ended as soon as one of them speaks.
race_libfuzzer() {
  local end=$((SECONDS + limit)) starts=0 said
  cp -r "$1/seeds" corpus
  while [ $SECONDS -lt $end ]; do
    exec {said}< <(exec timeout -s KILL $((end - SECONDS + 3)) "$1/libfuzzer/program" -handle_{abrt,segv,term}=0 \
      -use_value_profile=1 -seed="$2$starts" -timeout=1 -close_fd_mask=3 \
      -symbolize=0 -max_total_time=$((end - SECONDS)) corpus 2>&1)
    sed -E '/^ALARM|ERROR: libFuzzer/q' <&"$said"
    kill $! || true
    wait $! || true
    exec {said}<&-
    starts=$((starts + 1))
  done
  grep -q INITED log # or it has never got past the seeds
}

# As its manual advises: a plain build and a cmplog build, and fast calibration. Version 4.04c starts
# the plain build in both roles, and then does without cmplog in silence, so it is given a script that
# starts the right one. Each fork server leads a process group, in which it leaves a stopped run.
race_afl() {
  local status=0 server
  install "$bench/afl_target.sh" target
  env "${AFL_SETTINGS[@]}" AFL_SKIP_BIN_CHECK=1 AFL_FAST_CAL=1 BUILDS="$1" afl-fuzz -i "$1/seeds" -o out \
    -s "$2" -V "$limit" -c "$1/cmplog/program" -- ./target || status=$?
  while read -r server; do kill -KILL -- "-$server" || true; done <servers
  ln -s out/default/queue corpus
  return $status
}

# The seconds for which this lane's core has been busy, with whatever process.
busy_seconds() {
  awk -v name="cpu$core" -v ticks="$(getconf CLK_TCK)" '$1 == name { print ($2 + $3 + $4 + $7 + $8) / ticks }' /proc/stat
}

# race TARGET TOOL ROUND: leaves a line "SECONDS BRANCHES" in `curve` for each of a few moments.
race() {
  local directory=$PWD/$1/races/$2-$3 start=$EPOCHREALTIME from=-1e18 to busy branches grace=0
  # libFuzzer replaces files with smaller ones, so none of its last ones may be left out.
  [ "$2" != libfuzzer ] || grace=1000
  busy=$(busy_seconds)
  rm -rf "$directory" && mkdir -p "$directory"
  (cd "$directory" && "race_$2" "$OLDPWD/$1" "$3" >log 2>&1) || { cat "$directory/log" >&2 && exit 1; }
  echo "-$busy $(busy_seconds)" >"$directory/cpu"
  for to in $(printf '%s\n' 1 2 3 5 7 10 15 20 30 45 | awk -v limit="$limit" '$1 < limit') "$limit"; do
    find "$directory/corpus/" -maxdepth 1 -type f -printf '%T@ %p\n' |
      awk -v start="$start" -v from="$from" -v to=$((to + (to == limit) * grace)) \
        '$1 - start > from && $1 - start <= to { print substr($0, length($1) + 2) }' |
      replay_files "$1" "$directory/gcov"
    branches=$(count_branches "$1" "$directory/gcov")
    echo "$to $branches"
    from=$to
  done >"$directory/curve"
}

# Takes races that no other core has taken.
lane() {
  taskset -cp "$core" $BASHPID >"taken/core-$core"
  for round in $(seq "$rounds"); do
    for target in "${targets[@]}"; do
      for tool in "${tools[@]}"; do
        if mkdir "taken/$target-$tool-$round" 2>>taken/log; then race "$target" "$tool" "$round"; fi
      done
    done
  done
}

prepare_targets "$prefix" "${targets[@]}"
rm -rf taken && mkdir taken
rm -rf ./*/races
for core in $(list_cores); do start_job lane; done
wait_for_all

for target in "${targets[@]}"; do
  rm -rf "$target/seeds.gcov"
  find "$target/seeds" -type f | replay_files "$target" "$PWD/$target/seeds.gcov"
  branches=$(count_branches "$target" "$PWD/$target/seeds.gcov")
  [ "$branches" -gt 0 ] || { echo "$0: gcov counts no branch of $target" >&2 && exit 1; }
  echo "{\"target\": \"$target\", \"seeds\": $branches}"
  for race in "$target"/races/*; do
    jq -cn --arg target "$target" --arg race "${race##*/}" --slurpfile cpu "$race/cpu" --slurpfile curve "$race/curve" \
      '{$target, tool: ($race | sub("-[0-9]+$"; "")), cpu: ($cpu | add), curve: [$curve | _nwise(2)]}'
  done
done | jq -rs -L "$bench" -f "$bench/race.jq"
