#!/usr/bin/env bash
# Usage: tests/tracing/csmith.sh BUILD COUNT [FIRST_SEED]
# Mixes input bytes into the globals of random programs. Each must print the same checksum native,
# untraced and traced, at -O0 and -O2, and pass the self-check.
set -euo pipefail
BUILD=$(realpath "$1") count=$2 seed=${3:-1}
PREFIX=$BUILD/stage
: "${LLVM_BIN:=$(dirname "$(realpath "$(command -v clang-19)")")}"
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=common.sh
. "$here/common.sh"
work=$(mktemp -d)
checked=0 failed=0
trap 'echo "$checked programs, $failed failures" && rm -rf "$work"' EXIT
cd "$work"

# Csmith's arithmetic is defined for all values, and it indexes arrays only with variables that it
# has just set. So any bytes may go into any integer that is not constant.
generate() {
  csmith --seed "$seed" --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --no-argc >generated.c
  sed -nE 's/^static (volatile )?u?int[0-9]+_t (g_[0-9]+)[[ ].*/MIX(\2);/p' generated.c >globals.h
  cat generated.c "$here/fixtures/mix.c" >program.c
  head -c 4096 generated.c | gzip -n | tail -c 1024 >input
}

differs() {
  echo "seed $seed at $level: $1" >&2
  cat summary >&2
  failed=$((failed + 1))
}

check() {
  instrument "$level" -I/usr/include/csmith program.c -o instrumented
  : >summary
  local got
  got=$(./instrumented) || differs "the untraced run failed"
  [ "$got" = "$wanted" ] || differs "the untraced checksum differs"
  got=$(TRACE_CHECK=1 traced input ./instrumented 2>summary) || differs "the traced run failed"
  [ "$got" = "$wanted" ] || differs "the traced checksum differs"
  summary_is_sound summary || differs "the self-check failed"
}

for ((; checked < count; seed++)); do
  generate
  [ -s globals.h ] || continue
  "$LLVM_BIN/clang" -w -I/usr/include/csmith program.c -o native
  status=0
  wanted=$(ulimit -t 1 && ./native) 2>/dev/null || status=$?
  [[ $status != 137 && $status != 152 ]] || continue # killed at the limit: some never end
  if [ "$status" != 0 ] || [[ $wanted != *checksum* ]]; then
    echo "seed $seed: the native program exited with $status and printed '$wanted'" >&2
    exit 1
  fi
  for level in -O0 -O2; do
    check
  done
  checked=$((checked + 1))
done
[ "$failed" = 0 ]
