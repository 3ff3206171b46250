#!/usr/bin/env bash
# Usage: bench/race.sh PREFIX LLVM_BIN [SECONDS [ROUNDS]]
# Races symtest against libFuzzer (value profile) and AFL++ (cmplog, persistent) on stb_image. Each
# gets the same seeds and one core for SECONDS. One gcov build that none of them has seen counts the
# branches that each one's corpus reaches. Prints the median and the range of the rounds.
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2 seconds=${3:-60} rounds=${4:-3}
target=$(realpath "$(dirname "$0")/../tests/fixtures/stb-image")
command -v afl-fuzz >/dev/null || {
  echo "$0: afl-fuzz is missing: install afl++" >&2
  exit 2
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
flags=(-O2 -g -I/usr/include/stb)

"$llvm_bin/clang" "${flags[@]}" -O0 --coverage -c "$target"/{decode,main}.c
"$llvm_bin/clang" --coverage decode.o main.o -lm -o counter
"$llvm_bin/clang" "${flags[@]}" -fsanitize=fuzzer "$target/decode.c" -lm -o libfuzzer
AFL_QUIET=1 AFL_LLVM_CMPLOG=1 afl-clang-fast "${flags[@]}" -fsanitize=fuzzer "$target/decode.c" -lm -o afl
cmake -S "$target" -B symtest -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake" \
  -DCMAKE_C_FLAGS=-O2 >log
make -C symtest >log

# Each takes a seed for its generator, and leaves its corpus in the directory named.
race_symtest() {
  "$prefix/bin/symtest" run -C symtest --time "$seconds" --jobs 1 --seed "$1" --out "$2.out" || [ $? = 1 ]
  cp "$2.out"/cases/[0-9a-f]* "$2"
}

# It stops at a crash, so it is started again for the time that is left.
race_libfuzzer() {
  local end=$((SECONDS + seconds))
  while [ $SECONDS -lt $end ]; do
    ./libfuzzer -use_value_profile=1 -seed="$1$SECONDS" -timeout=1 -max_total_time=$((end - SECONDS)) \
      -artifact_prefix="$2." "$2" || true
  done
}

# Version 4.04c uses cmplog only if that build is the target too.
race_afl() {
  AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 \
    afl-fuzz -i "$target/seeds" -o "$2.out" -s "$1" -V "$seconds" -c ./afl -- ./afl
  cp "$2.out"/default/queue/id* "$2"
}

count_branches() {
  rm -f ./*.gcda
  for file in "$1"/*; do timeout 5 ./counter "$file" || true; done >log 2>&1
  "$llvm_bin/llvm-cov" gcov --branch-probabilities --branch-counts --stdout decode.gcda |
    awk '/:Source:/ { wanted = /stb_image.h/ } wanted && /^branch .* taken [1-9]/ { n++ } END { print n }'
}

# lane CORE CORES: every race whose number falls to this core.
lane() {
  local number=0
  for round in $(seq "$rounds"); do
    for tool in symtest libfuzzer afl; do
      [ $((number++ % $2)) = "$1" ] || continue
      cp -r "$target/seeds" "$tool-$round"
      chmod u+w "$tool-$round"
      taskset -cp "$1" $BASHPID >"$tool-$round.log"
      { time "race_$tool" "$round" "$work/$tool-$round" >>"$tool-$round.log" 2>&1; } 2>"$tool-$round.cpu"
    done
  done
}

TIMEFORMAT='%U %S'
cores=$(nproc)
for core in $(seq 0 $((cores - 1))); do lane "$core" "$cores" & done
wait

# Reads numbers, and prints "MEDIAN (LEAST to MOST)".
spread() { sort -n | awk '{ v[NR] = $1 } END { printf "%s (%s to %s)", v[int((NR + 1) / 2)], v[1], v[NR] }'; }

echo "Branches of stb_image.h after $seconds s; the seeds reach $(count_branches "$target/seeds")"
declare -A median
for tool in symtest libfuzzer afl; do
  branches=$(for round in $(seq "$rounds"); do count_branches "$tool-$round"; done | spread)
  cpu=$(awk '{ printf "%.0f\n", $1 + $2 }' "$tool"-*.cpu | spread)
  median[$tool]=${branches%% *}
  printf '  %-10s %s, in %s CPU-seconds\n' "$tool" "$branches" "$cpu"
done
awk -v ours="${median[symtest]}" -v a="${median[libfuzzer]}" -v b="${median[afl]}" \
  'BEGIN { printf "symtest against the better peer: %.2f times\n", ours / (a > b ? a : b) }'
