# shellcheck shell=bash
# A small project whose tests are listed in NAMES and BODIES, so that a test can edit them.
# shellcheck source=../engine/engine.sh
. "$(dirname "${BASH_SOURCE[0]}")/../engine/engine.sh"

export SYMTEST_WITHOUT=calls # these tests are about the inputs that a project has

NAMES=() BODIES=() LINK_FLAGS=()
export CASES=symtest-out/cases

# add_test NAME STATEMENTS: puts it first. The statements return 0 if the test passes.
add_test() {
  NAMES=("$1" "${NAMES[@]}")
  BODIES=("$2" "${BODIES[@]}")
}

# parses TEXT ROOM: the body of a test of parse().
parses() { echo "struct options options = {$2}; return parse(\"$1\", &options);"; }

# Each test is a function of tests/main.c, and a test of CTest's.
build_project() {
  if [ ! -e library.o ]; then
    mkdir tests
    touch symtest.ini
    cp "$REPO"/tests/cases/fixtures/library.[ch] .
    printf 'one.inc\nhello\n' >tests/data
    symsan-cc -O1 -c library.c
  fi
  local i
  {
    printf '#include "../library.h"\n#include <stdlib.h>\n#include <string.h>\n'
    for i in "${!NAMES[@]}"; do echo "static int ${NAMES[i]%%.*}(void) { ${BODIES[i]} }"; done
    echo 'int main(int argc, char **argv) {'
    for i in "${NAMES[@]}"; do echo "  if (!strcmp(argv[1], \"${i%%.*}\")) return ${i%%.*}();"; done
    echo '}'
  } >tests/main.c
  for i in "${NAMES[@]}"; do echo "add_test($i \"$PWD/program\" ${i%%.*})"; done >CTestTestfile.cmake
  symsan-cc -O1 tests/main.c library.o "${LINK_FLAGS[@]}" -o program
}

# run STATUS RUNS [FLAG...]
run() { expect_status "$1" symtest run --runs "$2" --jobs 1 "${@:3}"; }

confirmed_ids() { jq -r '.findings[] | select(.status == "confirmed") | .id' $SUMMARY; }

# The name and the digest of each stored case.
stored() {
  local id
  for id in $(jq -r '.cases[].id' $CASES/index.json); do
    echo "$id"
    sha256sum <"$CASES/$id"
  done
}

# expect_kept LISTING
expect_kept() {
  stored >now
  expect_status 1 grep -vxFf now "$1"
}

# Ends a long run as `timeout` does, by a signal to the process and then one to its group. The pause
# keeps the kernel from taking the two as one.
run_until_timeout() {
  rm -f run.log $SUMMARY
  setsid symtest run --time 10m --jobs 1 >run.log 2>&1 &
  local pid=$!
  await $pid grep -qs exploring run.log
  kill -TERM $pid
  sleep 0.02
  kill -TERM -- -$pid
  wait $pid || [ $? = 1 ] || fail "the run did not outlast the signals: $(cat run.log)"
  expect_json $SUMMARY '.exit < 2 and .coverage.after.lines.covered > 0'
}
