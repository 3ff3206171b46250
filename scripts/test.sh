#!/usr/bin/env bash
# Usage: scripts/test.sh [CTEST-OPTION...]
# Installs what the tests need, builds into build-test with warnings as errors, and runs them.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh all

cmake -B build-test -G Ninja --log-level=WARNING -DSYMTEST_TESTS=ON -DSYMTEST_WERROR=ON
cmake --build build-test
ctest --test-dir build-test --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
