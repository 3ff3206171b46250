#!/usr/bin/env bash
# Usage: bench/run.sh [tracing|solver|build|arrival|diff|race]...
# Builds symtest into build-test and prints those benchmarks; by default the first four, which take
# a few minutes. Every figure is a ratio or a share from within one run. Use an idle machine.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh all
build=$PWD/build-test
cmake -B "$build" -G Ninja --log-level=WARNING -DSYMTEST_TESTS=ON >&2
cmake --build "$build" | tail -n 1 >&2
llvm_bin=$("$(sed -n 's/^SYMTEST_LLVM_CONFIG_[0-9]*:FILEPATH=//p' "$build/CMakeCache.txt" | tail -n 1)" --bindir)

[ $# -gt 0 ] || set -- tracing solver build arrival
for name in "$@"; do
  printf '\n== %s\n' "$name"
  case $name in
  tracing) bench/tracing.sh "$build" "$llvm_bin" ;;
  solver | diff) "bench/$name.sh" "$build" ;;
  build | race) "bench/$name.sh" "$build/stage" "$llvm_bin" ;;
  arrival) bench/arrival.sh "$build/stage" ;;
  *)
    echo "$0: there is no benchmark named $name" >&2
    exit 2
    ;;
  esac
done
