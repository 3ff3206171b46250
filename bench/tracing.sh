#!/usr/bin/env bash
# Usage: bench/tracing.sh BUILD LLVM_BIN
# Prints what instrumentation costs against native -O2 code, on stb_image and jsmn. The programs take
# turns, and each figure is a median of processor time.
set -euo pipefail
BUILD=$(realpath "$1") LLVM_BIN=$2
PREFIX=$BUILD/stage
repo=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=../tests/tracing/common.sh
. "$repo/tests/tracing/common.sh"
rounds=31
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$repo"/bench/targets/{jsmn,make_images,timing_main}.c "$repo"/tests/fixtures/stb-image/{decode.c,seeds/*} .

build() {
  "$LLVM_BIN/clang" -O2 -I/usr/include/stb timing_main.c "$2" -lm -o "$1-native"
  # With those flags of the wrapper's that bear on speed.
  instrument -O2 -falign-loops=64 -mllvm -max-bytes-for-alignment=36 -I/usr/include/stb timing_main.c "$2" -o "$1"
}

# median NAME COLUMN
median() {
  cut -d' ' -f"$2" "$1.times" | sort -n | sed -n "$(((rounds + 1) / 2))p"
}

# ratio NAME NATIVE_NAME COLUMN
ratio() {
  awk -v ours="$(median "$1" "$3")" -v native="$(median "$2" "$3")" 'BEGIN { print ours / native }'
}

# worst_window COLUMN
worst_window() {
  for times in window*.times; do ratio "${times%.times}" once "$1"; done | sort -n | tail -n 1
}

# measure PROGRAM FILE REPEATS: a run with labels is never repeated, as the second would find its
# expressions already made.
measure() {
  rm -f ./*.times
  for _ in $(seq $rounds); do
    "./$1-native" "$2" "$3" >>native.times
    "./$1" "$2" "$3" >>untraced.times
    traced timing_main.c "./$1" "$2" "$3" >>unlabelled.times
    "./$1-native" "$2" 1 >>once.times
    traced "$2" "./$1" "$2" 1 >>labelled.times
    TRACE_FIRST=1 traced "$2" "./$1" "$2" 1 >>first.times
    for percent in 0 25 50 75; do
      TRACE_FIRST=1 TRACE_WINDOW=$percent traced "$2" "./$1" "$2" 1 >>"window$percent.times"
    done
  done
  printf '%-22s %9.2f %11.1f %9.1f %9.1f %8.1f %10.1f %8.1f %10.1f %8.1f\n' "$1 $2" "$(ratio untraced native 1)" \
    "$(ratio unlabelled native 1)" "$(ratio labelled once 1)" "$(ratio labelled once 2)" \
    "$(ratio labelled once 3)" "$(ratio first once 2)" "$(ratio first once 3)" \
    "$(worst_window 2)" "$(worst_window 3)"
}

build stb decode.c
build jsmn jsmn.c
"$LLVM_BIN/clang" make_images.c -lm -o images
./images
jq -nc '[range(430) | {id: (. * 7919), name: "item \(.)", tags: ["red", "green", "a\nb"],
         price: (. / 8), sold: (. % 3 == 0), maker: {city: "Oslo", code: null}}]' >50KB.json

echo "Times native            untraced   traced, no      traced with labels:     a first trace:   the worst window:"
echo "                                      labels      call   process   memory    process   memory    process   memory"
for image in s.bmp s.gif s.jpg s.png; do
  measure stb $image 300
done
measure stb picture.jpg 10
measure stb picture.png 10
measure jsmn 50KB.json 10
echo "Marks: 1.3 untraced; for jsmn's process, 10 in time and 7 in memory; for the pictures', 20 and 6"
