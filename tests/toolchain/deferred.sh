#!/usr/bin/env bash
# Variants that a build leaves for later are the same as if it had made them, and caches keep them.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

# A configured build of the fixture, whose clang notes the variant of each compilation in `compiled`.
set_up() {
  copy_sources
  touch -d '1 hour ago' ./*.[ch]
  mkdir .symsan && echo "$PWD" >.symsan/root
  cat >clang <<SCRIPT
#!/bin/sh
case " \$* " in
*" -c "*-fpass-plugin* | *-fpass-plugin*" -c "*) echo "\$SYMSAN_VARIANT" >>"$WORK/compiled" ;;
*" -c "*) echo plain >>"$WORK/compiled" ;;
esac
exec "$LLVM_BIN/clang" "\$@"
SCRIPT
  chmod +x clang
  export SYMSAN_CLANG=$WORK/clang
  printf '%b\n' 'CC = symsan-cc' 'CFLAGS = -O2' 'count: count.o libwords.a' 'symtest: count' \
    'libwords.a: words.o blank.o\n\trm -f $@ && ar rc $@ $^' >Makefile
}

# expect_compiled 'COUNT VARIANT...': since the last call.
expect_compiled() {
  touch compiled
  expect_equal "$(sort compiled | uniq -c | xargs)" "$1"
  rm compiled
}

test_make_compiles_each_source_once() {
  set_up
  expect_status 0 make
  expect_compiled "3 plain"
  expect_variants ./count
  expect_compiled "3 checked 3 counted 3 explored"

  touch words.c
  expect_status 0 make symtest
  expect_compiled "1 explored"
  quietly symsan-variants
  expect_compiled "1 checked 1 counted"
  expect_variants ./count

  touch words.c
  expect_status 0 env SYMSAN_VARIANTS=now make
  expect_compiled "1 checked 1 counted 1 explored"
  expect_status 2 env SYMSAN_VARIANTS=soon symsan-cc -c words.c
  expect_output "set it to now, or unset it"
}

test_files_that_change_after_the_build_count_as_they_were() {
  set_up
  expect_status 0 make
  echo '#error too late' | tee -a words.h >>blank.c
  rm words.c count.o
  expect_variants ./count "$WORDS/tests/three.txt"
  expect_status 0 "$LLVM_BIN/llvm-dwarfdump" .symsan/twins/*/checked-*/count
  expect_output "$PWD/words.c"
}

test_a_build_that_is_out_of_date_says_so() {
  set_up
  expect_status 0 make
  echo 'test-code = blank.c' >symtest.ini
  expect_status 0 symsan-variants
  expect_output "test-code or library-code in symtest.ini has changed since"
  rm symtest.ini

  touch count.c
  expect_status 0 make
  edit words.c 's/return VARIANT/return "new " VARIANT/'
  expect_status 0 make words.o
  expect_status 0 symsan-variants
  expect_output "words.c has been compiled again since it was linked or archived; build again"

  touch count.c
  expect_status 0 make
  edit words.c 's/"new "/"newer "/'
  expect_status 0 make libwords.a
  expect_status 0 symsan-variants
  expect_output "count has no variants, so symtest cannot use it: what it was linked from has changed"
  expect_status 125 env SYMSAN_TWIN=checked ./count
}

test_libraries_that_need_each_other_do_not_hang() {
  set_up
  quietly symsan-cc -O2 -fPIC -c words.c
  quietly symsan-cc -O2 -fPIC -c blank.c
  quietly symsan-cc -shared blank.o -o libblank.so
  quietly symsan-cc -shared words.o ./libblank.so -o libwords.so
  quietly symsan-cc -shared blank.o ./libwords.so -o libblank.so
  expect_status 0 timeout 100 symsan-variants
  [ ! -L .symsan/pending ] || fail "there is work left"
}

# expect_cache_serves_all CACHE
expect_cache_serves_all() {
  local build=(make "CC=$1 symsan-cc")
  expect_status 0 "${build[@]}"
  expect_variants ./count
  expect_compiled "3 checked 3 counted 3 explored 3 plain"

  rm -r count ./*.[ao] .symsan/{notes,sources,twins}
  echo 'time = 5' >symtest.ini
  expect_status 0 "${build[@]}"
  expect_variants ./count
  expect_compiled ""
  expect_status 0 ls .symsan/notes/*/words.gcno
  expect_status 0 grep -qa words.h .symsan/notes/*/compilation

  # Neither change shows in what the preprocessor prints.
  edit words.c '1s|.*|& /* more */|'
  expect_status 0 "${build[@]}" words.o
  expect_compiled "1 plain"
  echo 'test-code = blank.c' >symtest.ini && rm words.o
  expect_status 0 "${build[@]}" words.o
  expect_compiled "1 plain"
}

test_ccache_keeps_all_variants() {
  set_up
  export CCACHE_DIR=$WORK/cache
  expect_cache_serves_all ccache
}

test_ccache_serves_a_build_that_we_did_not_set_up() {
  set_up
  export CCACHE_DIR=$WORK/cache
  for compiled in "3 checked 3 counted 3 explored" ""; do
    rm -rf .symsan count ./*.[ao]
    expect_status 0 make "CC=ccache symsan-cc"
    expect_compiled "$compiled"
    expect_status 0 ls .symsan/notes/*/words.gcno
  done
  expect_variants ./count
}

test_sccache_keeps_all_variants() {
  set_up
  export SCCACHE_DIR=$WORK/cache SCCACHE_IDLE_TIMEOUT=60 SCCACHE_SERVER_PORT
  SCCACHE_SERVER_PORT=$(python3 -c 'import socket
probe = socket.socket(); probe.bind(("127.0.0.1", 0)); print(probe.getsockname()[1])')
  expect_status 0 sccache --start-server
  trap 'sccache --stop-server >"$WORK/output"; [ -n "${KEEP:-}" ] || rm -rf "$WORK"' EXIT
  expect_cache_serves_all sccache
  expect_status 0 sccache symsan-cc -E words.c
  expect_no_output "/* symsan"
}

run_test "$@"
