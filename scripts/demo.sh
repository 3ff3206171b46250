#!/usr/bin/env bash
# Builds symtest into build-demo/prefix, and runs `make symtest` on a project with a planted bug.
# Succeeds if the bug is found.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/packages.sh product

prefix=$PWD/build-demo/prefix
cmake -B build-demo/symtest --log-level=WARNING
cmake --build build-demo/symtest --parallel "$(nproc)" -- --quiet
cmake --install build-demo/symtest --prefix "$prefix" >build-demo/install.log

cmake -S examples/checksum -B build-demo/checksum --log-level=WARNING \
  -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake"
summary=build-demo/checksum/symtest-out/summary.json
rm -f "$summary"
make --no-print-directory -C build-demo/checksum symtest SYMTEST_TIME=5 || true

grep -Eq '"exit": *1\b' "$summary"
echo
echo "make failed because symtest found the planted bug, as it should."
echo "To use symtest yourself: export PATH=\"$prefix/bin:\$PATH\""
