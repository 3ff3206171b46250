#!/usr/bin/env bash
# Usage: bench/solver.sh BUILD [CORPUS...]
# Traces stb_image on its BMP, GIF and PNG seeds, and on every file in each CORPUS directory, and
# compares the solver with Z3 alone on the recorded queries. Z3 needs most of a minute for one JPEG,
# so that seed counts only if its directory is given. BUILD was configured with -DSYMTEST_TESTS=ON.
set -euo pipefail
build=$(realpath "$1")
shift
target=$(realpath "$(dirname "$0")/../tests/fixtures/stb-image")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/seeds"
cp "$target"/seeds/s.{bmp,gif,png} "$work/seeds"
(cd "$work" && "$build/stage/bin/symsan-cc" -O2 -I/usr/include/stb "$target"/*.c -o decode -lm)
"$build/bench/bench-solver" "$work/decode" \
  "$build/stage/lib/symsan/libsymsan-models.so $build/tests/tracing/libtrace-driver.so" \
  "$work/trace" "$work/seeds" "$@"
