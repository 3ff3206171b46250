#!/usr/bin/env bash
# symsan-cc takes the command lines that clang takes, and compiles each source in every variant.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

test_strict_flags_draw_no_warning() {
  copy_sources
  local flags=(-O3 -DNDEBUG -std=c89 -pedantic -Wall -Wextra -Werror -D_FORTIFY_SOURCE=2)
  quietly symsan-cc "${flags[@]}" -c words.c blank.c count.c
  quietly symsan-cc "${flags[@]}" count.o words.o blank.o
  expect_variants ./a.out
}

test_response_files_and_spaces() {
  mkdir "a b" && cd "a b"
  copy_sources
  mv words.c "my 'words'.c"
  printf '%s\n' "\"my 'words'.c\" @inner" '-o my\ count' >outer
  { echo "-O2 'blank.c' count.c" && seq -f '-DLONG_COMMAND_LINE_%g' 5000; } >inner
  quietly symsan-cc @outer
  expect_variants "./my count"
}

test_standard_input_and_assembly() {
  copy_sources
  cat >blank.S <<'SOURCE'
.globl is_blank
is_blank: xor %eax, %eax; cmp $32, %edi; sete %al; ret
.section .note.GNU-stack
SOURCE
  quietly symsan-cc -O2 -Werror -c blank.S
  quietly symsan-cc -O2 -Werror -x c -c - -o words.o <words.c
  quietly symsan-cc -O2 -Werror blank.o words.o -x c - <count.c
  expect_variants ./a.out "$WORDS/tests/three.txt"
}

test_other_modes_are_clangs() {
  copy_sources
  for mode in -E -M -MM "-S -o -" -fsyntax-only --version -print-search-dirs; do
    read -ra flags <<<"$mode"
    "$LLVM_BIN/clang" "${flags[@]}" words.c >wanted 2>&1
    expect_status 0 symsan-cc "${flags[@]}" words.c
    diff wanted output
  done
  [ ! -e .symsan ] || fail "a store was made"
}

test_errors_are_clangs() {
  echo 'int f(void) { return missing; }' >bad.c
  expect_status 1 symsan-cc -c bad.c
  expect_equal "$(cat output)" "$("$LLVM_BIN/clang" -c bad.c 2>&1)"
  expect_status 1 symsan-cc -c bad.c -o
  expect_output "argument to '-o' is missing"
}

test_dependency_file_names_the_projects_object() {
  copy_sources
  touch symtest.ini
  quietly symsan-cc -MMD -MP -c words.c
  quietly symsan-cc -Wp,-MD,blank.d -c blank.c
  for name in words blank; do
    expect_equal "$(head -n 1 $name.d | cut -d: -f1)" $name.o
    expect_status 0 grep -F "$PWD/symtest.ini" $name.d
  done
}

# A named pipe stands in for /dev/null, which a faulty wrapper would destroy.
test_special_output_is_not_replaced() {
  copy_sources
  mkdir device && mkfifo device/null
  cat device/null >object &
  quietly symsan-cc -c words.c -o device/null
  wait
  [ -p device/null ] || fail "the output was replaced"
  [ -s object ] || fail "nothing was written to the output"
  expect_equal "$(list_files device)" ./null
}

test_called_through_a_symlink() {
  copy_sources
  ln -s "$PREFIX/bin/symsan-c++" cc
  quietly ./cc -O2 -x c++ count.c words.c blank.c
  expect_variants ./a.out
}

test_precompiled_header() {
  copy_sources
  quietly symsan-cc -O2 -x c-header words.h -o words.h.gch
  quietly symsan-cc -O2 -include words.h count.c words.c blank.c
  expect_variants ./a.out
}

test_code_that_needs_the_optimiser() {
  cat >main.c <<'SOURCE'
static inline __attribute__((always_inline)) void skip(int n) { __asm__(".nops %c0" ::"i"(n)); }
int main(void) { skip(2); return 0; }
SOURCE
  quietly symsan-cc -O2 main.c
  quietly env SYMSAN_TWIN=counted ./a.out
}

test_missing_variant_is_explained() {
  cat >main.c <<'SOURCE'
#if __has_feature(address_sanitizer)
#error not with ASan
#endif
int main(void) { return 0; }
SOURCE
  quietly symsan-cc -c main.c
  expect_status 0 symsan-cc main.o
  expect_output "a.out has no sanitizer variant"
  expect_status 0 grep "not with ASan" .symsan/twins/*/checked-*/a.out.log
  expect_status 125 env SYMSAN_TWIN=checked ./a.out
  expect_output "cannot run its "
  expect_output "/checked-"
  expect_status 125 env SYMSAN_TWIN=chequed ./a.out
  expect_output "use explored, checked or counted"
  quietly env SYMSAN_TWIN=counted ./a.out
}

test_sanitizer_variant_reports_faults_but_not_idioms() {
  cat >main.c <<'SOURCE'
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
  char *none = 0, *block = calloc(8, 1);
  volatile int sink = *(int *)(block + 1) + ((argc | 128) << 24);
  memcpy(block, none + 0, 0);
  if (argc > 1) sink = 0x7fffffff + argc;
  if (argc > 1) sink = block[8];
  free(block);
  return 0;
}
SOURCE
  quietly symsan-cc -O2 main.c
  quietly env SYMSAN_TWIN=checked ./a.out
  expect_status 1 env SYMSAN_TWIN=checked ASAN_OPTIONS=symbolize=0 ./a.out faults
  expect_output "signed integer overflow"
  expect_output heap-buffer-overflow
  quietly symsan-cc -O2 -fwrapv main.c
  expect_status 1 env SYMSAN_TWIN=checked ASAN_OPTIONS=symbolize=0 ./a.out faults
  expect_no_output "signed integer overflow"
}

test_counts_name_absolute_sources() {
  mkdir build && cd build
  (cd .. && copy_sources)
  quietly symsan-cc -O2 -ffile-prefix-map=..=/elsewhere ../count.c ../words.c ../blank.c
  expect_status 0 env SYMSAN_TWIN=counted ./a.out "$WORDS/tests/three.txt"
  cd /
  expect_status 0 "$LLVM_BIN/llvm-cov" gcov --stdout "$WORK"/build/.symsan/notes/*/words.gcda
  expect_output "1:    3:int words_count"
}

test_debug_information_suits_old_valgrind() {
  copy_sources
  quietly symsan-cc -g0 -c words.c
  expect_status 0 "$LLVM_BIN/llvm-dwarfdump" words.o
  expect_output "version = 0x0004"
  expect_output '("inside")'
}

test_stopped_build_is_taken_up_again() {
  copy_sources
  cat >clang <<SCRIPT
#!/bin/sh
[ "\$SYMSAN_VARIANT" != counted ] || { kill -KILL \$PPID; exit 1; }
exec "$LLVM_BIN/clang" "\$@"
SCRIPT
  chmod +x clang
  printf '%s\n' 'CC = symsan-cc' 'CFLAGS = -O2' 'count: count.o words.o blank.o' >Makefile
  for target in words.o count; do
    expect_status 2 env SYMSAN_CLANG=./clang make $target
    expect_status 0 make count.o words.o blank.o
  done
  expect_status 0 make
  expect_variants ./count
}

test_public_directory_has_a_store_for_each_user() {
  copy_sources
  mkdir -m 1777 public
  quietly symsan-cc -c words.c -o public/words.o
  expect_status 0 ls "public/.symsan-$(id -u)/notes"
}

test_other_clang_is_refused() {
  printf '#!/bin/sh\necho 15.0.6\n' >clang && chmod +x clang
  expect_status 2 env SYMSAN_CLANG=./clang symsan-cc -c words.c
  expect_output "has version '15.0.6', but the SymSan pass was built for clang"
  expect_status 2 env SYMSAN_CLANG=./absent symsan-cc -c words.c
  expect_output "cannot find ./absent: install clang-"
}

run_test "$@"
