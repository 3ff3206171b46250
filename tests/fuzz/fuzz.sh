#!/usr/bin/env bash
# Runs a fuzz target from its seeds: for a few thousand runs, or for FUZZ_SECONDS.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

fuzz() {
  local flags=(-seed=1 -runs=2000)
  [ -z "${FUZZ_SECONDS:-}" ] || flags=("-max_total_time=$FUZZ_SECONDS")
  cp -r "$REPO/tests/fuzz/seeds/$1" corpus
  # Leaks are looked for once, at exit. A refusal of settings ends the real program, and so frees nothing.
  [ "$1" != settings ] || export ASAN_OPTIONS=detect_leaks=0
  SYMSAN_ROOT=$WORK "$BUILD/tests/fuzz/fuzz-$1" "${flags[@]}" -max_len=2048 -print_funcs=0 -detect_leaks=0 -timeout=30 \
    -artifact_prefix="$BUILD/fuzz-$1-" corpus
}

run_test "$@"
