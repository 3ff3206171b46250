#!/usr/bin/env bash
# Usage: bench/build.sh PREFIX LLVM_BIN [SOURCE FILE [CMAKE-OPTION...]]
# What building a CMake project with symtest costs, in processor time against plain clang. FILE is
# the name of the source whose rebuild is timed. The default projects are zlib, from Debian's
# binutils-source, and examples/googletest, at -O2. ROUNDS builds take turns, and give a median.
# OLD_PREFIX names an earlier version to measure beside it, whose plain `make` builds all variants.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2s/^# //p' "$0" >&2 && exit 2; }
prefix=$(realpath "$1") llvm_bin=$2 given=${3:+$(realpath "$3")}
rounds=${ROUNDS:-3} old=${OLD_PREFIX:+$(realpath "$OLD_PREFIX")}
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
enter_work

# timed NAME COMMAND...: appends its user and system seconds to NAME.times.
timed() {
  local TIMEFORMAT='%U %S'
  { time "${@:2}" >log 2>&1; } 2>>"$1.times" || { tail -n 20 log >&2 && exit 1; }
}

median() { awk '{ print $1 + $2 }' "$1.times" | sort -n | sed -n "$(((rounds + 1) / 2))p"; }

# configure DIRECTORY OPTION...: anew, since a second build must find nothing but the cache.
configure() {
  rm -rf "$1"
  quietly cmake -S "$source" -B "$1" -G Ninja "${options[@]}" "${@:2}"
}

rebuild() {
  ninja -C "$1" -t targets all | sed -nE "s#^(.*/($file|${file%.*})\.o):.*#$1/\1#p" | xargs -d '\n' rm
  timed "$1-file" ninja -C "$1"
}

# The least run there is. Doing it again shows how much of it is not compiling.
run_symtest() {
  rm -rf ours/symtest-out
  SYMTEST_RUNS=1 SYMTEST_MAX_INPUTS=1 ninja -C ours symtest || [ -s ours/symtest-out/summary.json ]
}

build_all() { ninja -C cached && "$prefix/bin/symsan-variants" cached/.symsan; }

with_ccache() { CCACHE_DIR=$PWD/cache build_all; }

# The server does the compiling, and counts only if it is our child.
with_sccache() (
  export SCCACHE_DIR=$PWD/cache SCCACHE_SERVER_PORT
  SCCACHE_SERVER_PORT=$(python3 -c 'import socket
probe = socket.socket(); probe.bind(("127.0.0.1", 0)); print(probe.getsockname()[1])')
  SCCACHE_START_SERVER=1 SCCACHE_NO_DAEMON=1 sccache &
  sleep 1
  trap 'sccache --stop-server; wait' EXIT
  build_all
)

measure_round() {
  local ours=-DCMAKE_TOOLCHAIN_FILE=$prefix/share/symsan/symsan.cmake cache turn
  configure plain -DCMAKE_C_COMPILER="$llvm_bin/clang" -DCMAKE_CXX_COMPILER="$llvm_bin/clang++"
  configure ours "$ours"
  timed plain ninja -C plain
  timed ours ninja -C ours
  rebuild plain
  rebuild ours
  if [ -n "$old" ]; then
    configure old "-DCMAKE_TOOLCHAIN_FILE=$old/share/symsan/symsan.cmake"
    timed old ninja -C old
    rebuild old
  fi
  timed later run_symtest
  configure ours "$ours"
  timed first run_symtest
  timed again run_symtest
  for cache in ccache sccache; do
    rm -rf cache
    for turn in cold warm; do
      configure cached "$ours" -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=$cache
      timed $cache-$turn with_$cache
    done
  done
}

# row TEXT SECONDS AGAINST [MARK]: each number may be a sum.
row() {
  awk -v text="$1" -v mark="${4:+  (mark: $4)}" "BEGIN {
    printf \"  %-36s %6.2f s against %6.2f s  %.2f times%s\\n\", text, $2, $3, ($2) / ($3), mark }"
}

# measure SOURCE FILE CMAKE-OPTION...
measure() {
  local source=$1 file=$2 options=("${@:3}") cache
  rm -f ./*.times
  for _ in $(seq "$rounds"); do measure_round; done
  echo "$(basename "$source") ${options[*]}"
  row "make" "$(median ours)" "$(median plain)"
  row "make, after a change to $file" "$(median ours-file)" "$(median plain-file)" 1.6
  row "a first make symtest" "$(median first) - $(median again)" "$(median plain)" 3.5
  row "make, and then make symtest" "$(median ours) + $(median later) - $(median again)" "$(median plain)"
  for cache in ccache sccache; do
    row "all variants again, with $cache" "$(median $cache-warm)" "$(median $cache-cold)" 0.2
  done
  [ -n "$old" ] || return 0
  row "old: make" "$(median old)" "$(median plain)"
  row "old: after a change to $file" "$(median old-file)" "$(median plain-file)"
}

if [ -n "$given" ]; then
  measure "$given" "${@:4}"
  exit
fi
archives=(/usr/src/binutils/binutils-*.tar.xz)
if [ ! -e "${archives[0]}" ]; then
  echo "$0: zlib's source is missing: install binutils-source" >&2
  exit 2
fi
tar -xf "${archives[0]}" --strip-components=1 --wildcards 'binutils-*/zlib'
measure "$PWD/zlib" deflate.c -DCMAKE_C_FLAGS=-O2
measure "$bench/../examples/googletest" address.cpp -DCMAKE_CXX_FLAGS=-O2
