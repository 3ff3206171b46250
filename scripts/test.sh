#!/usr/bin/env bash
# Usage: scripts/test.sh [-R PATTERN | --build-only]
# Installs what the tests need, and runs them, or those that match, in three builds with warnings as
# errors: build-test as users get it, and two with sanitizers inside that. --build-only ends after
# the first build.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh all
choice=("$@")
[ $# -gt 0 ] || choice=(--no-tests=error)

# build DIRECTORY TARGETS CMAKE-OPTION...
build() {
  cmake -B "$1" -G Ninja --log-level=WARNING -DSYMTEST_TESTS=ON -DSYMTEST_WERROR=ON "${@:3}"
  # shellcheck disable=SC2086 # a list
  cmake --build "$1" --target $2 -- --quiet
}

# run DIRECTORY CTEST-OPTION...
run() {
  local status=0
  rm -f "$1"/sanitizer-report.*
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure "${@:2}" "${choice[@]}" || status=$?
  if compgen -G "$1/sanitizer-report.*"; then
    cat "$1"/sanitizer-report.*
    status=1
  fi
  return $status
}

build_with_sanitizers() {
  local clang=(-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -g1')
  build build-test/address all "${clang[@]}" -DSYMTEST_SANITIZE=address
  build build-test/thread threaded-tests "${clang[@]}" -DSYMTEST_SANITIZE=thread
}

build build-test all
[ "${1:-}" != --build-only ] || exit 0

build_with_sanitizers &
status=0
run build-test -L 'plain|unit' || status=$?
wait $!
[ $status = 0 ] || exit $status
run build-test/address -LE plain
run build-test/thread -L threads
