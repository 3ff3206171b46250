#!/usr/bin/env bash
# However a project links, each twin is made of twins, and loads twins.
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
  expect_flavours env LD_LIBRARY_PATH=. ./a.out
}

test_soname_is_not_an_input() {
  compile_all
  for sanitizer in -fsanitize=undefined -O2; do
    quietly symsan-cc $sanitizer -shared words.o blank.o -o libwords.so -Wl,-soname,libwords.so
  done
  expect_equal "$(find .symsan -name 'explored-*')" ""
}

test_no_extra_symbol_is_exported() {
  compile_all
  quietly symsan-cc -shared words.o blank.o -o libwords.so
  expect_equal "$(nm -D --defined-only -j libwords.so | xargs)" "is_blank words_count words_flavour"
}

test_static_link() {
  compile_all -fno-PIC
  ar rc libwords.a words.o blank.o
  echo 'not a library' >libwords.so
  quietly symsan-cc -static count.o -L. -lwords -lm -lpthread
  expect_flavours ./a.out
}

test_objects_keep_their_twins_when_moved() {
  compile_all
  "$LLVM_BIN/clang" -c blank.c -o a-member-with-a-long-name.o
  ld -r words.o count.o -o joined.o
  mkdir lib && ar rcT lib/thin.a joined.o a-member-with-a-long-name.o
  rm -r .symsan words.o count.o
  quietly symsan-cc -Wl,--whole-archive,lib/thin.a,--no-whole-archive
  expect_flavours ./a.out
}

test_twin_takes_members_that_the_optimiser_dropped() {
  echo 'int rare(void) { return 1; }' >rare.c
  echo 'int rare(void); int main(void) { int never = 0; return never ? rare() : 0; }' >main.c
  quietly symsan-cc -O2 -c rare.c
  ar rc librare.a rare.o
  quietly symsan-cc -O2 main.c librare.a
  quietly env SYMSAN_TWIN=checked ./a.out
}

test_changed_archive_reaches_the_twins() {
  echo 'int status(void); int main(void) { return status(); }' >main.c
  quietly symsan-cc -c main.c
  for status in 3 4; do
    echo "int status(void) { return $status; }" >status.c
    symsan-cc -c status.c && ar rc libstatus.a status.o && symsan-cc main.o libstatus.a
    expect_status $status env SYMSAN_TWIN=counted ./a.out
  done
}

test_prebuilt_library_beside_the_program() {
  compile_all
  mkdir prebuilt
  "$LLVM_BIN/clang" -shared -fPIC blank.c -o prebuilt/libblank.so
  # shellcheck disable=SC2016 # the loader expands it
  quietly symsan-cc count.o words.o -Lprebuilt -lblank -Wl,-rpath,'$ORIGIN/prebuilt'
  expect_flavours ./a.out
}

test_dlopen_reaches_the_twin() {
  compile_all
  mkdir plugins
  quietly symsan-cc -shared words.o blank.o -o plugins/words.so
  cat >host.c <<'SOURCE'
#include "words.h"
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char **argv) {
  const char *(*flavour)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "words_flavour");
  return printf("%s %s\n", FLAVOUR, flavour()) < 0;
}
SOURCE
  quietly symsan-cc -O2 host.c -Wl,-rpath,"$PWD/plugins"
  expect_flavours ./a.out plugins/words.so
  expect_flavours ./a.out words.so
}

test_twin_finds_data_beside_the_program() {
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
  for flavour in checked counted; do
    expect_equal "$(SYMSAN_TWIN=$flavour ./a.out)" "$(./a.out)"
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
  expect_flavours ./a.out
}

test_link_time_optimisation() {
  compile_all -flto
  quietly symsan-cc -O2 -flto=thin -Werror count.o words.o blank.o
  expect_flavours ./a.out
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
  [ ! -e words.gcda ] || fail "the explored flavour wrote the project's counts"
  expect_flavours ./a.out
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
  expect_flavours build/count
}

run_test "$@"
