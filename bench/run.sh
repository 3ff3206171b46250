#!/usr/bin/env bash
# Usage: bench/run.sh [NAME...]
# Builds symtest into build-test and prints these benchmarks, or all; docs/performance.md lists them.
# Every figure is a ratio or a share from within one run. Use an idle machine.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh all
build=$PWD/build-test
cmake -B "$build" -G Ninja --log-level=WARNING -DSYMTEST_TESTS=ON >&2
cmake --build "$build" | tail -n 1 >&2
llvm_bin=$("$(sed -n 's/^SYMTEST_LLVM_CONFIG_[0-9]*:FILEPATH=//p' "$build/CMakeCache.txt" | tail -n 1)" --bindir)

# They share the targets that they build.
export WORK=$build/bench-work
rm -rf "$WORK"
[ $# -gt 0 ] || set -- tracing solver speed arrival build diff race parts limits self mutation
for name in "$@"; do
  printf '\n== %s\n' "$name"
  case $name in
  tracing | solver) "bench/$name.sh" "$build" "$llvm_bin" ;;
  diff) bench/diff.sh "$build" ;;
  mutation) BUILD=$build bench/mutation.sh ;;
  arrival | build | limits | race | self | speed) "bench/$name.sh" "$build/stage" "$llvm_bin" ;;
  parts)
    TOOLS="symtest no-solver no-mutation z3-alone no-z3 no-recount" LIMIT=${LIMIT:-15} \
      bench/race.sh "$build/stage" "$llvm_bin"
    ;;
  *)
    echo "$0: there is no benchmark named $name" >&2
    exit 2
    ;;
  esac
done
