#!/usr/bin/env bash
# Tests of the tracing pass, the tracer and the models, without the engine.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
FIXTURES=$REPO/tests/tracing/fixtures
OBSTACLES=$REPO/tests/fixtures/obstacles

# probes FIXTURE FLAG...: see predict.c.
probes() {
  cp "$FIXTURES/$1" .
  instrument -I"$REPO" "$@" "$BUILD/tests/tracing/libtrace-predict.a" \
    "$BUILD"/support/libsupport.a "$BUILD"/protocol/libprotocol.a -o probes
  LD_PRELOAD=$RUNTIME/libsymsan-models.so ./probes
}

# self_check INPUT COMMAND...: traced, it succeeds and passes the self-check.
self_check() {
  TRACE_CHECK=1 traced "$@" >printed 2>"$WORK/output" || fail "$(cat "$WORK/output")"
  summary_is_sound "$WORK/output" || fail "$*: $(cat "$WORK/output")"
}

# same_when_traced INPUT COMMAND...: it passes the self-check, and prints what it does untraced.
same_when_traced() {
  "${@:2}" >untraced <"$1"
  [ -s untraced ] || fail "${*:2} prints nothing that could be compared"
  self_check "$@"
  cmp untraced printed || fail "tracing changed the output of ${*:2}"
}

test_intrinsics() {
  local flags=()
  ! grep -qw avx2 /proc/cpuinfo || flags=(-mavx2 -mbmi2)
  probes simd.c -O0 "${flags[@]}"
  probes simd.c -O2 "${flags[@]}"
}

test_stb_image_passes_the_self_check() {
  cp "$FIXTURES/pixels.c" .
  instrument -O2 -I/usr/include/stb pixels.c -o decode
  for seed in "$REPO"/tests/fixtures/stb-image/seeds/*; do
    same_when_traced "$seed" ./decode "$seed"
  done
}

test_zlib_passes_the_self_check() {
  tar -xf /usr/src/binutils/binutils-*.tar.xz --strip-components=2 --wildcards 'binutils-*/zlib'
  cp "$FIXTURES/gunzip.c" .
  instrument -O2 -DHAVE_UNISTD_H gunzip.c {adler32,compress,crc32,deflate,trees,zutil}.c gz*.c \
    inf{late,fast,trees}.c -o gunzip
  head -c 3000 README | gzip -n >input.gz
  same_when_traced input.gz ./gunzip input.gz
}

test_awkward_code_keeps_its_results() {
  cp "$FIXTURES/awkward.c" .
  echo text >input
  "$LLVM_BIN/clang" -w awkward.c -o native
  for level in -O0 -O2; do
    instrument "$level" awkward.c -o program
    same_when_traced input ./program input
    ./native input | cmp - printed
    expect_output "lost ASSEMBLY 1 times at $PWD/awkward.c:$(grep -n addl awkward.c | cut -d: -f1)"
    expect_output "lost TYPE"
  done
}

# The same optimised code, once marked so that each count is made in memory.
test_loops_counted_in_registers_give_the_same_counts() {
  local target=$REPO/tests/fixtures/stb-image
  cp "$target/decode.c" /usr/include/stb/stb_image.h .
  "$LLVM_BIN/clang" -O2 -g -w -S -emit-llvm -fPIC decode.c -o registers.ll
  sed -E '/^attributes/s/\{ (noinline |inlinehint )?/{ noinline optnone /' registers.ll >memory.ll
  "$LLVM_BIN/clang" -c -I"$REPO" "$REPO/tests/tracing/fixtures/counts.c" "$target/main.c"
  for way in registers memory; do
    instrument -O0 -S -emit-llvm $way.ll -o counted-$way.ll
    instrument -O0 counted-$way.ll counts.o main.o -o $way
    ./$way "$target"/seeds/* >$way.counts
  done
  cmp registers.counts memory.counts
  [ "$(grep -cvE ' [01]$' memory.counts)" -gt 200 ] || fail "few sites were passed twice"
  [ "$(grep -c ' = sub i32' counted-registers.ll)" -gt "$(grep -c ' = sub i32' counted-memory.ll)" ] || fail "no loop is counted in registers"
}

# A long test is compiled as cold, and its hooks outside loops have no guards.
test_labels_pass_through_a_cold_test() {
  mkdir -p src tests
  echo 'int step(int n) { return n * 3 % 1001; }' >src/step.c
  {
    echo '#include <stdio.h>'
    echo 'int step(int); int main(void) { int kept[2] = {getchar()}, *volatile at = kept;'
    for n in $(seq 100); do echo "at[$((n % 2))] = step(at[$((1 - n % 2))] + $n);"; done
    echo 'for (int i = 0; i < 3; i++) at[0] = step(at[0]);'
    echo 'if (at[0] == 7) puts("seven");'
    echo 'printf("%d", at[1] > 2000); }'
  } >tests/test.c
  echo text >input
  instrument -O2 -S -emit-llvm tests/test.c -o test.ll
  expect_status 0 grep symsan.cold test.ll
  [ "$(grep -c ' br i1 ' test.ll)" -lt 50 ] || fail "the hooks of a cold test have guards"
  instrument -O2 tests/test.c src/step.c -o program
  same_when_traced input ./program
  local cold
  cold=$(cat "$WORK/output")
  mv tests/test.c src
  instrument -O2 src/test.c src/step.c -o program
  same_when_traced input ./program
  expect_output "$cold"
}

test_unknown_code_is_a_counted_loss() {
  cat >program.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  char text[4] = {getchar()};
  long from_memory = a64l(text);
  printf("%d\n", from_memory + (l64a(text[0] + 1) == NULL) == 1000);
}
END
  echo text >input
  instrument program.c -o program
  same_when_traced input ./program
  expect_output "lost CALL 1 times at $PWD/program.c:5"
  expect_output "lost CALL 1 times at $PWD/program.c:6"
}

# trace_obstacle NAME NODE_LIMIT
trace_obstacle() {
  cp "$OBSTACLES/$1.c" "$OBSTACLES/$1.seed" .
  instrument -O2 "$1.c" -o program
  ./program "$1.seed"
  TRACE_NODES=$2 self_check "$1.seed" ./program "$1.seed"
}

test_a_long_loop_leaves_room() {
  trace_obstacle long_loop 20000
  expect_output "full 0"
  expect_output "lost HOT_LOOP"
}

test_a_first_trace_takes_little_of_a_long_loop() {
  trace_obstacle long_loop 262144
  local whole first
  whole=$(awk '$1 == "nodes" { print $2 }' "$WORK/output")
  TRACE_FIRST=1 self_check long_loop.seed ./program long_loop.seed
  first=$(awk '$1 == "nodes" { print $2 }' "$WORK/output")
  [ $((4 * first)) -lt "$whole" ] || fail "$first nodes in a first trace, and $whole in another"
}

test_a_first_trace_gives_up_a_loop_that_repeats_one_expression() {
  printf '%s\n' '#include <stdio.h>' \
    'int main(void) { int c = getchar(), d; for (int i = 0; i < 5000; i++) d = c * 3; return d == 7; }' >program.c
  echo text >input
  instrument program.c -o program
  self_check input ./program
  ! grep -q HOT_LOOP "$WORK/output" || fail "a whole trace gave it up"
  TRACE_FIRST=1 self_check input ./program
  expect_output "lost HOT_LOOP"
}

test_the_text_of_an_assertion_is_no_word() {
  mkdir src
  printf '%s\n' '#include <assert.h>' 'const char *name(int is_known) { assert(is_known); return "keyword"; }' >src/name.c
  instrument -S -emit-llvm src/name.c -o name.ll
  expect_status 0 grep -F '!"keyword' name.ll
  expect_status 1 grep -F '!"is_known' name.ll
}

test_a_full_table_stops_only_the_tracing() {
  trace_obstacle crc32_checksum 50
  expect_output "nodes 50 "
  expect_output "full 1"
  expect_output "lost TABLE_FULL"
}

# The assembly returns another number than the model of the function of that name expects.
test_the_self_check_finds_a_wrong_value() {
  cat >program.c <<'END'
#include <stdio.h>
unsigned ntohl(unsigned);
__asm__("ntohl: leal 1(%rdi), %eax; ret");
int main(void) { return ntohl(getchar()) == 7; }
END
  echo text >input
  instrument program.c -o program
  TRACE_CHECK=1 expect_status 0 traced input ./program
  expect_output "lost MISMATCH 1 times at $PWD/program.c:4"
}

test_random_programs() {
  "$REPO/tests/tracing/csmith.sh" "$BUILD" 4
}

run_test "$@"
