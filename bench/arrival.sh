#!/usr/bin/env bash
# Usage: bench/arrival.sh PREFIX
# Explores stb_image, and prints how many of the solver's answers to full path queries take the
# branch that they aimed at. Only directions that the traced run did not take elsewhere are counted.
set -euo pipefail
prefix=$(realpath "$1")
target=$(realpath "$(dirname "$0")/../tests/fixtures/stb-image")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake -S "$target" -B "$work" -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake" \
  -DCMAKE_C_FLAGS=-O2 >"$work/log"
make -C "$work" >"$work/log"
"$prefix/bin/symtest" run -C "$work" --runs 40000 --jobs 1 --ignore '*' >"$work/log"
jq -r '.stats | "Answers that take their branch: \(.arrived) of \(.aimed), \(.arrived * 1000 / .aimed | round / 10)%"' \
  "$work/symtest-out/summary.json"
