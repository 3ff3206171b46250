# shellcheck shell=bash
# Shared by the engine's script tests.
# shellcheck source=../lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export SUMMARY=symtest-out/summary.json

# build FIXTURE [FLAG...]: makes ./program from src/FIXTURE.c, and an input file named seed.
build() {
  mkdir -p src
  cp "$REPO/tests/engine/fixtures/$1.c" "$REPO/tests/engine/fixtures/input.h" src/
  symsan-cc -O1 -pthread "src/$1.c" "${@:2}" -o program
  printf 'abcdefgh' >seed
}

# explore STATUS RUNS [FLAG...]: explores `./program seed`, which must end with that status.
explore() {
  expect_status "$1" symtest run --runs "$2" --jobs 1 "${@:3}" -- ./program seed
}

# expect_findings LIST: the kinds and statuses of all findings, as "kind:status kind:status".
expect_findings() {
  expect_json $SUMMARY "[.findings[] | .kind + \":\" + .status] | sort | join(\" \") == \"$1\""
}

# await PID COMMAND...: waits until the command succeeds, and fails if that process ends first.
await() {
  until "${@:2}"; do
    kill -0 "$1" || fail "the process ended before this held: ${*:2}"
    sleep 0.05
  done
}

# configure LINE...: configures ./b for a CMake project of src/magic.c with these further lines.
configure() {
  mkdir -p src
  cp "$REPO/tests/engine/fixtures/magic.c" "$REPO/tests/engine/fixtures/input.h" src/
  printf 'abcdefgh' >seed
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p C)' 'add_executable(program src/magic.c)' \
    "$@" >CMakeLists.txt
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make -C b >make.log
}

left_behind() {
  find /proc/[0-9]*/cwd -maxdepth 0 -lname "$WORK*" -printf '%h/exe\n' 2>find.log |
    xargs -r readlink | grep -E 'program|symtest|symbolizer' || true
  find symtest-out -maxdepth 2 \( -name .scratch -o -name '*.tmp' \) -prune -print 2>find.log || true
}

# No process, scratch directory or half-written file. After a kill, they take a moment to go.
expect_nothing_left() {
  [ -d symtest-out ] || fail "there is no symtest-out in $PWD to look into"
  for _ in {1..200}; do
    [ -n "$(left_behind)" ] || return 0
    sleep 0.05
  done
  fail "left behind: $(left_behind)"
}
