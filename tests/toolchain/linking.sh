#!/usr/bin/env bash
# However a project links, each variant is made of, and loads, the same variant of its inputs.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

compile_all() {
  copy_sources
  quietly symsan-cc -O2 -fPIC "$@" -c words.c blank.c count.c
}

test_strict_shared_library() {
  compile_all -fvisibility=hidden
  echo 'V1 { global: words_*; local: *; };' >exports
  quietly symsan-cc -shared words.o blank.o -o libwords.so.1 -Wl,-soname,libwords.so.1 \
    -Wl,--version-script=exports,--no-undefined -Wl,-z -Wl,defs -z defs -Wl,--fatal-warnings
  ln -s libwords.so.1 libwords.so
  quietly symsan-cc count.o -L . -lwords -s -Wl,--as-needed,--gc-sections,--strip-all
  expect_status 0 nm a.out
  expect_output "T main"
  expect_variants env LD_LIBRARY_PATH=. ./a.out
}

test_soname_is_not_an_input() {
  compile_all
  quietly symsan-cc -fsanitize=undefined -shared words.o blank.o -o libwords.so -Wl,-soname,libwords.so
  expect_status 0 ls .symsan/twins/*/explored-*
  quietly symsan-cc -O2 -shared words.o blank.o -o libwords.so -Wl,-soname,libwords.so
  expect_equal "$(find .symsan -name 'explored-*')" ""
}

test_no_extra_symbol_is_exported() {
  compile_all
  quietly symsan-cc -shared words.o blank.o -o libwords.so
  expect_equal "$(nm -D --defined-only -j libwords.so | xargs)" "is_blank words_count words_variant"
}

test_static_link() {
  compile_all -fno-PIC
  ar rc libwords.a words.o blank.o
  echo 'not a library' >libwords.so
  quietly symsan-cc -static count.o -L. -lwords -lm -lpthread
  expect_variants ./a.out
}

test_objects_keep_their_variants_when_moved() {
  compile_all
  "$LLVM_BIN/clang" -c blank.c -o a-member-with-a-long-name.o
  ld -r words.o count.o -o joined.o
  mkdir lib && ar rcT lib/thin.a joined.o a-member-with-a-long-name.o
  rm -r .symsan words.o count.o
  quietly symsan-cc -Wl,--whole-archive,lib/thin.a,--no-whole-archive
  expect_variants ./a.out
}

# Objects that an earlier release compiled must still link, so this layout is fixed.
test_variant_section_holds_a_size_and_an_object() {
  compile_all
  for key in checked counted; do
    quietly "$LLVM_BIN/llvm-objcopy" --dump-section ".symsan.$key=section" words.o copy.o
    tail -c +9 section >variant.o
    expect_equal "$(od -An -tu8 -N8 section | xargs)" "$(stat -c %s variant.o)"
    expect_status 0 nm variant.o
    expect_output "T words_count"
  done
}

test_object_with_more_sections_than_its_header_can_count() {
  copy_sources
  printf '%s\n' '__asm__(".macro one\n.pushsection .text.s\\@\nnop\n.popsection\n.endm\n"' \
    '".rept 66000\none\n.endr");' >>words.c
  quietly symsan-cc -O2 -c words.c
  quietly symsan-cc -O2 -fuse-ld=gold count.c words.o blank.c
  expect_variants ./a.out
}

test_variant_takes_members_that_the_optimiser_dropped() {
  echo 'int rare(void) { return 1; }' >rare.c
  echo 'int rare(void); int main(void) { int never = 0; return never ? rare() : 0; }' >main.c
  quietly symsan-cc -O2 -c rare.c
  ar rc librare.a rare.o
  quietly symsan-cc -O2 main.c librare.a
  quietly env SYMSAN_TWIN=checked ./a.out
}

test_changed_archive_reaches_the_variants() {
  echo 'int status(void); int main(void) { return status(); }' >main.c
  quietly symsan-cc -c main.c
  for status in 3 4; do
    echo "int status(void) { return $status; }" >status.c
    symsan-cc -c status.c
    ar rc libstatus.a status.o
    symsan-cc main.o libstatus.a
    expect_status $status env SYMSAN_TWIN=counted ./a.out
  done
}

test_prebuilt_library_beside_the_program() {
  compile_all
  mkdir prebuilt
  "$LLVM_BIN/clang" -shared -fPIC blank.c -o prebuilt/libblank.so
  # shellcheck disable=SC2016 # the loader expands it
  quietly symsan-cc count.o words.o -Lprebuilt -lblank -Wl,-rpath,'$ORIGIN/prebuilt'
  expect_variants ./a.out
}

test_dlopen_reaches_the_variant() {
  compile_all
  mkdir plugins
  quietly symsan-cc -shared words.o blank.o -o plugins/words.so
  cat >host.c <<'SOURCE'
#include "words.h"
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  const char *(*variant)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "words_variant");
  return printf("%s %s\n", VARIANT, variant()) < 0;
}
SOURCE
  quietly symsan-cc -O2 host.c -Wl,-rpath,"$PWD/plugins"
  expect_variants ./a.out plugins/words.so
  expect_variants ./a.out words.so
}

test_variant_finds_data_beside_the_program() {
  cat >main.c <<'SOURCE'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
  static char link[4096], real[4096];
  readlink("/proc/self/exe", link, sizeof link - 1);
  printf("%s %s", link, realpath("/proc/self/exe", real));
}
SOURCE
  quietly symsan-cc main.c
  for key in explored checked counted; do
    expect_equal "$(SYMSAN_TWIN=$key ./a.out)" "$(pwd -P)/a.out $(pwd -P)/a.out"
  done
}

test_library_loads_in_a_program_that_is_not_ours() {
  compile_all
  quietly symsan-cc -shared words.o blank.o -o libwords.so
  local script='import ctypes; print(ctypes.CDLL("./libwords.so").words_count(b"a b"))'
  expect_equal "$(SYMSAN_TWIN=counted python3 -c "$script")" 2
  quietly "$LLVM_BIN/clang" -O2 count.c -L. -lwords -Wl,-rpath,"$PWD"
  expect_equal "$(./a.out)" "explored explored"
}

test_other_linkers() {
  compile_all
  quietly symsan-cc -fuse-ld=gold -shared words.o blank.o -o libwords.so
  quietly symsan-cc -fuse-ld=gold -Wl,--gc-sections count.o ./libwords.so
  expect_variants ./a.out
}

test_link_time_optimisation() {
  compile_all -flto
  quietly symsan-cc -O2 -flto=thin -Werror count.o words.o blank.o
  expect_variants ./a.out
}

test_projects_own_sanitizer_stays_in_its_output() {
  cat >main.c <<'SOURCE'
#include <sanitizer/asan_interface.h>
int main(int argc, char **argv) {
  static long storage[4];
  long *volatile guarded = storage;
  __asan_poison_memory_region(guarded, sizeof storage);
  return argc > 1 ? guarded[1] : 0;
}
SOURCE
  quietly symsan-cc -fsanitize=address -c main.c
  quietly symsan-cc -fsanitize=address main.o
  expect_status 1 env ASAN_OPTIONS=symbolize=0 ./a.out read
  expect_output use-after-poison
  quietly env SYMSAN_TWIN=explored ./a.out read
  quietly env SYMSAN_TWIN=counted ./a.out read
}

test_projects_own_coverage_stays_in_its_output() {
  compile_all --coverage
  quietly symsan-cc --coverage count.o words.o blank.o
  expect_status 0 env SYMSAN_TWIN=explored ./a.out
  [ ! -e words.gcda ] || fail "the instrumented variant wrote the project's counts"
  expect_variants ./a.out
  expect_status 0 ls words.gcno words.gcda
}

test_fuzz_target_gets_a_main() {
  cat >target.c <<'SOURCE'
#include <stdio.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  printf("[%.*s]", (int)size, size ? data : "");
  return size == 4 ? data[4] : 0;
}
SOURCE
  mkdir -p corpus/deep
  printf a >corpus/1 && printf '' >corpus/2 && printf bc >corpus/deep/3 && printf over >overflow
  quietly symsan-cc -fsanitize=fuzzer target.c
  expect_equal "$(./a.out -runs=0 corpus corpus/1)" "[a][][bc][a]"
  expect_status 1 env SYMSAN_TWIN=checked ASAN_OPTIONS=symbolize=0 ./a.out overflow
  expect_output heap-buffer-overflow
  expect_status 1 ./a.out absent
  expect_output "cannot read absent"
}

test_meson() {
  expect_status 0 env CC=symsan-cc meson setup build "$WORDS"
  expect_status 0 meson test -C build
  expect_variants build/count
}

run_test "$@"
