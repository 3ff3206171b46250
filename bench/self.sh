#!/usr/bin/env bash
# Usage: bench/self.sh PREFIX LLVM_BIN
# Builds this repository's unit tests with symtest's own toolchain, and explores from them.
set -euo pipefail
prefix=$(realpath "$1") llvm_bin=$2
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work

quietly cmake -S "$bench/.." -B self -G Ninja -DSYMTEST_TESTS=ON -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake"
quietly cmake --build self --target unit-tests
# The solver's own tests take their inputs from a generator, and minutes without optimisation.
"$prefix/bin/symtest" run -C self --time "${LIMIT:-60}" -- ctest -L unit -E jigsaw
