# shellcheck shell=bash
# The programs that the benchmarks explore, all from Debian's packages. Each function works in the
# current directory, and needs llvm_bin to be set.
shopt -s inherit_errexit
export ALL_TARGETS="stb_image readelf stb_vorbis demangle regex toml"
export AFL_SETTINGS=(AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1)
bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
stb_image=$bench/../tests/fixtures/stb-image

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || { tail -n 20 <<<"$log" >&2 && exit 1; }
}

# Changes to WORK, or to a directory that goes away at the end.
enter_work() {
  work=${WORK:-$(mktemp -d)}
  [ -n "${WORK:-}" ] || trap 'rm -rf "$work"' EXIT
  mkdir -p "$work" && cd "$work" || exit
}

list_cores() { python3 -c 'import os; print(*os.sched_getaffinity(0))'; }

# The shell's own list of jobs forgets those that have ended, and so would hide a failure.
started=()
start_job() {
  "$@" &
  started+=($!)
}

wait_for_a_core() { until [ "$(jobs -pr | wc -l)" -lt "$(nproc)" ]; do sleep 0.1; done; }

# Fails if a job that start_job began has failed.
wait_for_all() {
  local job
  for job in "${started[@]}"; do wait "$job"; done
  started=()
}

# Leaves binutils' sources in ./binutils, and its headers and small libraries in ./binutils/b.
unpack_binutils() {
  [ ! -e binutils/b/done ] || return 0
  mkdir -p binutils/b
  tar -xf /usr/src/binutils/binutils-*.tar.xz -C binutils --strip-components=1 --exclude='*/'{gas,gold,ld}'/*'
  quietly env -C binutils/b ../configure CC="${llvm_bin:?}/clang" CFLAGS=-O2 --with-system-zlib \
    --disable-{nls,libctf,gas,ld,gold,gprof,gprofng,werror,plugins} --without-{zstd,debuginfod,msgpack}
  quietly make -C binutils/b -j "$(nproc)" MAKEINFO=true configure-binutils configure-bfd all-libiberty all-libsframe
  quietly make -C binutils/b/bfd bfd.h bfdver.h
  touch binutils/b/done
}

# describe_target NAME: sets its sources, flags and libraries, the sources of its main, and a pattern
# for the files whose branches count.
describe_target() {
  local b=$PWD/binutils
  flags=(-w -D_GNU_SOURCE) libraries=(-lm) main=("$stb_image/main.c")
  case $1 in
  stb_image) sources=("$stb_image/decode.c") flags+=(-I/usr/include/stb) counted=stb_image.h ;;
  stb_vorbis) sources=("$bench/targets/vorbis.c") counted=stb_vorbis.h ;;
  jsmn) sources=("$bench/targets/jsmn.c") counted=jsmn.h ;;
  demangle)
    sources=("$bench/targets/demangle.c" "$b"/libiberty/{cplus-dem,cp-demangle,rust-demangle}.c)
    flags+=(-DHAVE_CONFIG_H "-I$b/b/libiberty" "-I$b/include")
    libraries+=("$b/b/libiberty/libiberty.a") counted=/libiberty/
    ;;
  regex)
    sources=("$bench/targets/match.c" "$b/libiberty/regex.c")
    flags+=(-DHAVE_CONFIG_H "-I$b/b/libiberty" "-I$b/include") counted=/libiberty/
    ;;
  toml) sources=("$bench/targets/toml.cpp") libraries+=(-lstdc++) counted='/toml[+][+]/' ;;
  readelf)
    sources=("$bench/targets/elf.c" "$b"/binutils/{readelf,version,unwind-ia64,dwarf,demanguse,elfcomm}.c)
    flags+=(-DHAVE_CONFIG_H -Dmain=readelf_main -DLOCALEDIR='""' "-I$b"/{b/binutils,b/bfd,bfd,include})
    libraries+=("$b/b/libiberty/libiberty.a" "$b/b/libsframe/.libs/libsframe.a" -lz)
    main=(-DFROM_FILE) counted='/binutils/(binutils|include)/'
    ;;
  *) echo "there is no target named $1; choose from $ALL_TARGETS" >&2 && exit 2 ;;
  esac
}

# make_seeds NAME: fills NAME/seeds.
make_seeds() {
  local seeds=$1/seeds
  mkdir -p "$seeds"
  case $1 in
  stb_image) install -m 644 "$stb_image"/seeds/* "$seeds" ;;
  stb_vorbis) cp /usr/share/sounds/freedesktop/stereo/audio-volume-change.oga "$seeds" ;;
  jsmn) printf '{"a": [1, true], "b": "c"}' >"$seeds/object" ;;
  demangle)
    printf _ZN3foo3barEPKci >"$seeds/function"
    printf _ZNSt6vectorIiSaIiEE9push_backERKi >"$seeds/template"
    ;;
  regex)
    printf '1^(a|bc)+[0-9]{2}$\nabc12' >"$seeds/extended"
    printf '0x.*\\(y\\)\nxay' >"$seeds/basic"
    ;;
  toml) printf 'name = "a"\nsizes = [1, 2.5]\n[owner]\nborn = 1979-05-27\n' >"$seeds/table" ;;
  readelf)
    echo 'int n = 1; int puts(const char *); int f(void) { return puts("x") + n; }' |
      "$llvm_bin/clang" -O1 -fPIC -x c -c - -o "$seeds/object"
    "$llvm_bin/clang" -shared -nostdlib -s -Wl,-z,noseparate-code,-z,max-page-size=16 "$seeds/object" -o "$seeds/library"
    ;;
  esac
}

# build_target NAME TOOL [PREFIX]: makes NAME/TOOL/program, for gcov, libfuzzer, afl, cmplog or symtest.
build_target() {
  local sources flags libraries main counted compile
  describe_target "$1"
  case $2 in
  gcov) compile=("$llvm_bin/clang" -O0 --coverage "${main[@]}") ;;
  libfuzzer) compile=("$llvm_bin/clang" -O2 -fsanitize=fuzzer) ;;
  afl) compile=(afl-clang-fast -O2 -fsanitize=fuzzer) ;;
  cmplog) compile=(env AFL_LLVM_CMPLOG=1 afl-clang-fast -O2 -fsanitize=fuzzer) ;;
  symtest) compile=("$3/bin/symsan-cc" -O2 "${main[@]}") ;;
  esac
  # Debian's AFL++ has clang 14, whose C++ is older by default.
  [[ ${compile[*]} != *afl-clang* || ${sources[0]} != *.cpp ]] || flags+=(-std=c++17)
  mkdir -p "$1/$2"
  # symtest counts the code below the project's root, and these sources lie all over the machine.
  [ "$2" != symtest ] || echo 'library-code = *' >"$1/$2/symtest.ini"
  quietly env -C "$1/$2" "${compile[@]}" -g "${flags[@]}" "${sources[@]}" "${libraries[@]}" -o program
}

# count_branches NAME DIRECTORY: of the target, that gcov's data in the directory shows as taken.
count_branches() {
  local sources flags libraries main counted
  describe_target "$1"
  cp "$1"/gcov/*.gcno "$2"
  env -C "$2" "$llvm_bin/llvm-cov" gcov --branch-probabilities --branch-counts --stdout "$2"/*.gcno 2>"$2/log" |
    awk -v counted="$counted" '/^ *-: *0:Source:/ { wanted = $0 ~ counted }
      wanted && /^branch .* taken [1-9]/ { n++ } END { print n + 0 }'
}

# replay_files NAME DIRECTORY: runs the files listed on standard input, each in a process of its own,
# and adds to gcov's data in the directory.
replay_files() {
  mkdir -p "$2"
  # shellcheck disable=SC2016 # for the inner shell
  GCOV_PREFIX=$2 GCOV_PREFIX_STRIP=99 xargs -r -d '\n' -n 1 sh -c 'timeout 2 "$0" "$1"; :' "$1/gcov/program" >/dev/null 2>&1
}

# prepare_targets PREFIX NAME...: everything that the races need, but for what is there already.
prepare_targets() {
  local prefix=$1 name tool
  shift
  [[ $* != *readelf* && $* != *demangle* && $* != *regex* ]] || unpack_binutils
  for name; do
    make_seeds "$name"
    for tool in symtest afl cmplog libfuzzer gcov; do
      [ ! -e "$name/$tool/program" ] || continue
      wait_for_a_core
      start_job build_target "$name" $tool "$prefix"
    done
  done
  wait_for_all
}

# build_many_tests COUNT PREFIX: in tests-COUNT/b, a CMake project in which each test gives jsmn a
# literal of its own.
build_many_tests() {
  mkdir -p "tests-$1/tests"
  cp "$bench/targets/jsmn.c" "tests-$1"
  echo 'library-code = *jsmn.h' >"tests-$1/symtest.ini"
  {
    printf '#include <stdlib.h>\n#include <string.h>\nint LLVMFuzzerTestOneInput(const char *, size_t);\n'
    printf 'static int parse(const char *text) { return LLVMFuzzerTestOneInput(text, strlen(text)); }\n'
    jq -rn --argjson count "$1" 'range($count) as $n
      | [$n | tostring | explode[] | [1, "a", [], {}, null, "\n", [[2]], {b: 3}, "\u0001", [true, 4]][. - 48]]
      | "static int test_\($n)(void) { return parse(\(tojson | tojson)); }"'
    printf 'static int (*const tests[])(void) = {%s};\n' "$(seq -f test_%.0f -s, 0 $(($1 - 1)))"
    printf 'int main(int argc, char **argv) { return tests[atoi(argv[argc - 1])](); }\n'
  } >"tests-$1/tests/all.c"
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(many C)' 'add_executable(check tests/all.c jsmn.c)' \
    'enable_testing()' "foreach(n RANGE $(($1 - 1)))" "  add_test(NAME test_\${n} COMMAND check \${n})" 'endforeach()' \
    >"tests-$1/CMakeLists.txt"
  quietly cmake -S "tests-$1" -B "tests-$1/b" -DCMAKE_TOOLCHAIN_FILE="$2/share/symsan/symsan.cmake" -DCMAKE_C_FLAGS=-O2
  quietly make -C "tests-$1/b"
}
