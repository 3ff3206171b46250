#!/usr/bin/env bash
# Usage: bench/mutation.sh [TREE [OPTION...]]
# Prints the share of the mutants that a project's own suite leaves alive, and its exported tests kill.
# TREE is a CMake or Automake project that has adopted an export, and the options configure it. It is
# only read. Without one, the examples are explored and exported first, and measured together.
#
#   BUILD      symtest's own build directory (build-test)
#   SEED       of the draw (1)
#   SURVIVORS  how many of the suite's survivors to look for (40)
#   SANITIZE   if set, the project is built with ASan, so that leaks and overruns kill too
#   FILES      the library's sources, relative to TREE (all but those of tests, examples and the like)
#
# All mutants are in one build, without symtest, and a variable chooses one. Only the tests that
# execute it are run, in a fresh copy of the build, with limits; and as nobody, if this is root.
set -euo pipefail
# shellcheck source=targets.sh
. "$(dirname "$0")/targets.sh"
build=$(realpath "${BUILD:-$bench/../build-test}")
seed=${SEED:-1} wanted=${SURVIVORS:-40}
planted_per_survivor=15 # a good suite kills nine in ten
max_builds=40
limits=(--fsize=$((64 << 20)) --core=0)
[ -n "${SANITIZE:-}" ] || limits+=(--as=$((2 << 30)))

scratch=$(mktemp -d)
trap 'end_group; rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
area=$scratch/area # src, build, tmp and run: all that a mutant is meant to write
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs)

stop() {
  echo "$0: $*" >&2
  exit 2
}

# ---- Running tests. A test is its number under CTest, and its name under Automake, where
# the export is one test.

is_cmake() { [ -e "$area/src/CMakeLists.txt" ]; }

group=
end_group() {
  [ -z "$group" ] || kill -KILL -- "-$group" 2>/dev/null || true
  group=
}

# confined SECONDS COMMAND...: timeout leads a process group, which is ended afterwards.
confined() {
  local status=0
  timeout -s KILL "$1" prlimit "${limits[@]}" "${as_user[@]}" env -C "$area/build" \
    ASAN_OPTIONS=hard_rss_limit_mb=2048:symbolize=0 HOME="$area/tmp" TMPDIR="$area/tmp" "${@:2}" </dev/null >/dev/null 2>&1 &
  group=$!
  wait "$group" 2>/dev/null || status=$?
  end_group
  return $status
}

# run_tests SECONDS SETTING TEST...: each has that long, and the first failure ends the run.
run_tests() {
  local numbers=${*:3}
  if is_cmake; then
    confined $(($1 * $#)) "$2" ctest --stop-on-failure --timeout "$1" -I "0,0,0,${numbers// /,}"
  elif [ "$3" = check-generated ]; then
    confined $(($1 * $#)) "$2" make check-generated
  else
    confined $(($1 * $#)) "$2" make check-TESTS TESTS="${*:3}"
  fi
}

# Prints "suite TEST" or "export TEST" for each.
list_tests() {
  if is_cmake; then
    ctest --test-dir "$area/build" -N -LE generated | sed -nE 's/^ *Test +#([0-9]+):.*/suite \1/p'
    ctest --test-dir "$area/build" -N -L generated | sed -nE 's/^ *Test +#([0-9]+):.*/export \1/p'
  else
    # shellcheck disable=SC2016 # it is make's variable
    make -s -C "$area/build" --eval='list-tests: ; @printf "suite %s\n" $(TESTS)' list-tests
    echo export check-generated
  fi
}

restore_area() {
  chmod -R u+rwX "$area"
  rm -rf "$area"
  cp -a "$scratch/built" "$area"
}

# ---- Building

library_files() {
  find . -type f -regextype egrep -regex '.*\.(c|cc|cpp|cxx|h|hpp)' -printf '%P\n' |
    grep -viE 'test|fuzz|example|bench|generated|(^|/)(docs?|contrib|CMakeFiles|symtest-out)/' | LC_ALL=C sort
}

configure() {
  local flags="-w -include $scratch/switch.h${SANITIZE:+ -fsanitize=address}"
  export CFLAGS="${CFLAGS:-} $flags" CXXFLAGS="${CXXFLAGS:-} $flags"
  if is_cmake; then
    quietly cmake -S "$area/src" -B "$area/build" -G Ninja "$@"
  else
    [ -e "$area/src/configure" ] || quietly env -C "$area/src" autoreconf -i
    quietly env -C "$area/build" ../src/configure "$@"
  fi
}

compile() {
  if is_cmake; then cmake --build "$area/build"; else SKIP_GENERATED_TESTS=1 make -C "$area/build" check TESTS=; fi
}

# Drops from `planted` the mutants on the lines that the compiler's errors name.
drop_faulty() {
  grep -E 'error|in expansion of|expanded from|required from' "$scratch/log" |
    grep -oE '[^/ :]+:[0-9]+:' | awk -F '\t' 'FILENAME == "-" { faulty[$0]; next } {
      name = $2
      sub(/.*\//, "", name)
      for (line = $3; line <= $4; line++) if ((name ":" line ":") in faulty) next
      print
    }' - "$scratch/planted" >"$scratch/left" || return
  ! cmp -s "$scratch/left" "$scratch/planted" && mv "$scratch/left" "$scratch/planted"
}

# build_mutants TREE OPTION...: leaves in `planted` those that are in the programs.
build_mutants() {
  local tree=$1 files round
  rm -rf "$area" "$scratch/built"
  mkdir -p "$area"/{src,build,tmp,run}
  cp "$bench/mutation/switch.h" "$scratch"
  tar -C "$tree" --exclude=.git -c . | tar -C "$area/src" -x --no-same-owner
  read -rd '' -a files < <(echo "${FILES:-$(cd "$tree" && library_files)}") || true
  env -C "$tree" "$build/bench/bench-mutants" list "$seed" "${files[@]}" |
    sed -n "1,$((wanted * planted_per_survivor))p" >"$scratch/planted"
  (configure "${@:2}")
  for ((round = 1; ; round++)); do
    cut -f 1 "$scratch/planted" |
      env -C "$tree" "$build/bench/bench-mutants" plant "$seed" "${files[@]}" "$area/src"
    ! compile >"$scratch/log" 2>&1 || break
    { [ $round -lt $max_builds ] && drop_faulty; } || stop "$tree does not build:"$'\n'"$(tail -n 30 "$scratch/log")"
  done
  find "$area/build" -name '*.o' -exec grep -aohE 'mutant-[0-9]+' {} + | sed 's/mutant-//' |
    awk -F '\t' 'FILENAME == "-" { compiled[$0]; next } $1 in compiled' - "$scratch/planted" >"$scratch/left"
  mv "$scratch/left" "$scratch/planted"
}

# ---- Measuring

# Runs each test with no mutant. Lists in `executed`: a mutant, a kind of test, and the test.
survey() {
  local kind test start slowest=0 exported=0
  list_tests >"$scratch/tests"
  [ ${#as_user[@]} = 0 ] || chown -R 65534:65534 "$area"
  : >"$scratch/executed"
  while read -r kind test; do
    start=$SECONDS
    if run_tests 600 MUTANTS_RUN="$area/run" "$test"; then
      find "$area/run" -mindepth 1 -printf "%P $kind $test\n" >>"$scratch/executed"
      slowest=$((SECONDS - start > slowest ? SECONDS - start : slowest))
      [ "$kind" = suite ] || exported=$((exported + 1))
    else
      echo "Test $test of the $kind fails with no mutant, and is left out."
    fi
    find "$area/run" -mindepth 1 -delete
  done <"$scratch/tests"
  [ $exported -gt 0 ] || stop "no exported test passes. Has the project adopted an export?"
  test_seconds=$((3 + 3 * slowest))
  cp -a "$area" "$scratch/built" # with the files that one test leaves for another
}

# try NUMBER KIND: sets `outcome` to whether those tests have `killed`, `executed` or `missed` the mutant.
try() {
  local tests
  mapfile -t tests < <(sed -n "s/^mutant-$1 $2 //p" "$scratch/executed")
  outcome=missed
  [ ${#tests[@]} -gt 0 ] || return 0
  restore_area
  outcome=killed
  ! run_tests "$test_seconds" MUTANT="mutant-$1" "${tests[@]}" || outcome=executed
  [ "$2 $outcome" = "export killed" ] || return 0
  restore_area
  run_tests "$test_seconds" MUTANT= "${tests[@]}" || stop "these fail at times with no mutant: ${tests[*]}"
}

# measure NAME TREE OPTION...: adds a line to `results` for each mutant: what the suite and the export
# did with it, and what it is.
measure() {
  local number change by_suite alive=0
  build_mutants "$(realpath "$2")" "${@:3}"
  survey
  while [ $alive -lt "$wanted" ] && IFS=$'\t' read -r number _ _ _ change; do
    try "$number" suite
    by_suite=$outcome
    [ "$by_suite" = killed ] || { alive=$((alive + 1)) && try "$number" export; }
    printf '%s\t%s\t%s\n' "$by_suite" "$outcome" "$1$change" >>"$scratch/results"
  done <"$scratch/planted"
}

report() {
  awk -F '\t' -v mark="$1" -v seed="$seed" '
    function share(part, whole) { return sprintf("%d of %d (%.0f%%)", part, whole, whole ? 100 * part / whole : 0) }
    $1 == "killed" { next }
    { alive++; killed += $2 == "killed"; executed += $1 != "missed" || $2 != "missed" }
    $2 != "killed" {
      by = $1 == "missed" ? ($2 == "missed" ? "no test" : "the export") : ($2 == "missed" ? "the suite" : "both")
      printf "Survives, executed by %-11s %s\n", by ":", $3
    }
    END {
      print "With seed " seed ", the suite leaves alive " share(alive, NR) " mutants."
      print "The export kills " share(killed, alive) " of those (mark: " mark "%),"
      print "and " share(killed, executed) " of those that some test executes."
    }' "$scratch/results"
}

# Leaves a copy of an example, with an export adopted, in $scratch/NAME.
export_example() {
  local tree=$scratch/$1 bin=$build/stage/bin command=()
  cp -r "$bench/../examples/$1" "$tree"
  mkdir "$tree-build"
  if [ -e "$tree/CMakeLists.txt" ]; then
    quietly cmake -S "$tree" -B "$tree-build" -DCMAKE_TOOLCHAIN_FILE="$bin/../share/symsan/symsan.cmake"
    quietly make -C "$tree-build"
  else
    quietly env -C "$tree" autoreconf -i
    quietly env -C "$tree-build" "$bin/symsan-configure" "$tree/configure"
    quietly make -C "$tree-build" check TESTS=
    command=(-- make check)
  fi
  "$bin/symtest" run -C "$tree-build" --runs 50000 --jobs 1 --seed "$seed" "${command[@]}" >"$scratch/log" ||
    [ $? = 1 ] || stop "$(cat "$scratch/log")" # 1 is for the bug that each has planted
  quietly "$bin/symtest" export -C "$tree-build" "$tree/tests/generated" "${command[@]}"
  if [ -e "$tree/CMakeLists.txt" ]; then
    echo 'add_subdirectory(tests/generated)' >>"$tree/CMakeLists.txt"
  else
    echo 'include tests/generated/tests.am' >>"$tree/Makefile.am"
    quietly env -C "$tree" autoreconf -i
  fi
}

: >"$scratch/results"
if [ $# -gt 0 ]; then
  measure "" "$@"
  report 50
else
  for example in "$bench"/../examples/*/; do
    example=$(basename "$example")
    export_example "$example"
    measure "$example/" "$scratch/$example"
  done
  report 80
fi
