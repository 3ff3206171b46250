#!/usr/bin/env bash
# Usage: bench/build.sh PREFIX LLVM_BIN
# Prints the CPU time of building zlib at -O2 in all three variants, against plain clang. zlib comes
# from Debian's binutils-source. The two builds take turns, and each figure is a median.
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2
rounds=3

archives=(/usr/src/binutils/binutils-*.tar.xz)
if [ ! -e "${archives[0]}" ]; then
  echo "$0: zlib's source is missing: install binutils-source" >&2
  exit 2
fi
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work
tar -xf "${archives[0]}" --strip-components=1 --wildcards 'binutils-*/zlib'

configure() {
  quietly cmake -S zlib -G Ninja -DCMAKE_C_FLAGS=-O2 "$@"
}

# Appends the user and system seconds of a whole build to NAME.times.
measure() {
  local TIMEFORMAT='%U %S'
  quietly ninja -C "$1" -t clean
  { time ninja -j1 -C "$1" >log 2>&1; } 2>>"$1.times" || { cat log >&2 && exit 1; }
}

median() {
  awk '{ print $1 + $2 }' "$1.times" | sort -n | sed -n "$(((rounds + 1) / 2))p"
}

configure -B plain -DCMAKE_C_COMPILER="$llvm_bin/clang"
configure -B ours -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake"
for _ in $(seq $rounds); do
  measure plain
  measure ours
done
awk -v plain="$(median plain)" -v ours="$(median ours)" 'BEGIN {
  printf "zlib, plain -O2       %6.1f CPU-seconds\n", plain
  printf "zlib, three variants  %6.1f CPU-seconds  %.2f times (mark: 5)\n", ours, ours / plain
}'
