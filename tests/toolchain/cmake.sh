#!/usr/bin/env bash
# symsan.cmake, on projects that know nothing of it.
# shellcheck source=helpers.sh
. "$(dirname "$0")/helpers.sh"

# Leaves the fixture in source/, and has TOOLCHAIN name a moved copy of the product.
set_up() {
  cp -r "$WORDS" source
  copy_prefix "$WORK/moved prefix"
  TOOLCHAIN="-DCMAKE_TOOLCHAIN_FILE=$WORK/moved prefix/share/symsan/symsan.cmake"
}

configure() {
  expect_status 0 cmake -S source -B build "$TOOLCHAIN" -DCMAKE_BUILD_TYPE=Release "$@"
}

test_make_builds_then_runs_and_installs() {
  set_up
  configure -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_PREFIX="$WORK/installed" \
    -DCMAKE_INSTALL_RPATH="$WORK/installed/lib"
  expect_status 0 make -C build symtest SYMTEST_TIME=7
  expect_equal "$(cat build/called)" "run time=7"
  expect_variants build/count
  expect_status 0 ctest --test-dir build --no-tests=error
  expect_equal "$(list_files source)" "$(list_files "$WORDS")"
  expect_status 0 make -C build install
  expect_equal "$(installed/lib/count)" "explored explored"
}

test_rebuilds_only_what_changed() {
  set_up
  configure -G Ninja
  expect_status 0 ninja -C build
  local before
  expect_equal "$(SYMSAN_TWIN=checked build/count)" "checked checked"
  before=$(list_files build/.symsan | wc -l)
  sed -i 's/return VARIANT/return "new " VARIANT/' source/src/words.c
  expect_status 0 ninja -C build
  expect_equal "$(grep -c Building output)" 1
  expect_equal "$(SYMSAN_TWIN=checked build/count)" "checked new checked"
  expect_equal "$(list_files build/.symsan | wc -l)" "$before"
  for change in created edited; do
    echo "; $change" >source/symtest.ini
    expect_status 0 ninja -C build
    expect_equal "$(grep -c Building output)" 3
  done
  expect_status 0 ninja -C build
  expect_no_output Building
}

test_multi_config() {
  set_up
  configure -G "Ninja Multi-Config" -DBUILD_SHARED_LIBS=ON
  expect_status 0 cmake --build build --config Release --target symtest
  expect_equal "$(cat build/called)" "run --config Release time="
  expect_status 0 cmake --build build --config Debug
  expect_variants build/Release/count
  expect_equal "$(build/Debug/count)" "counted counted" # as unoptimised code calls itself
}

test_fetched_content_and_a_target_of_our_name() {
  set_up
  mv source words && mkdir source
  cat >source/CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.20)
project(outer C)
include(FetchContent)
FetchContent_Declare(words URL "${CMAKE_SOURCE_DIR}/../words")
FetchContent_MakeAvailable(words)
add_custom_target(symtest COMMAND false)
PROJECT
  configure -G Ninja
  expect_output "ours is symsan-symtest"
  expect_status 0 ninja -C build symsan-symtest
  expect_variants build/_deps/words-build/count
}

test_tests_outside_all_are_built_but_not_run() {
  set_up
  cat >>source/CMakeLists.txt <<'PROJECT'
file(WRITE "${CMAKE_BINARY_DIR}/empty.c" "int main(void) { return 0; }\n")
file(WRITE "${CMAKE_BINARY_DIR}/broken.c" "#error meant not to compile\n")
foreach(name named old_form needed)
  add_executable(${name} EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/empty.c")
endforeach()
add_executable(broken EXCLUDE_FROM_ALL "${CMAKE_BINARY_DIR}/broken.c")
add_test(NAME first COMMAND named)
add_test(second old_form)
add_test(NAME broken COMMAND "${CMAKE_COMMAND}" --build . --target broken)
add_custom_target(check COMMAND false)
add_dependencies(check needed)
PROJECT
  configure
  expect_status 0 make -C build symtest
  expect_status 0 ls build/named build/old_form build/needed build/called
}

test_preset_with_a_chained_toolchain() {
  set_up
  cat >source/other.cmake <<'FILE'
set(CMAKE_C_COMPILER gcc)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/src")
FILE
  cat >source/CMakePresets.json <<FILE
{"version": 3, "configurePresets": [{
  "name": "symtest", "binaryDir": "$WORK/build", "generator": "Ninja",
  "toolchainFile": "${TOOLCHAIN#*=}",
  "cacheVariables": {"SYMSAN_CHAINLOAD_TOOLCHAIN_FILE": "other.cmake", "CMAKE_C_COMPILER": "gcc",
                     "CMAKE_BUILD_TYPE": "Release", "CMAKE_INTERPROCEDURAL_OPTIMIZATION": "ON"}}]}
FILE
  cat >>source/CMakeLists.txt <<'PROJECT'
include(CheckIncludeFile)
check_include_file(words.h HAVE_WORDS_H)
PROJECT
  expect_status 0 cmake -S source --preset symtest -DCMAKE_POLICY_DEFAULT_CMP0069=NEW
  expect_output "words.h - found"
  expect_status 0 cmake -S source --preset symtest
  expect_no_output "cache to be deleted"
  expect_equal "$(list_files build/.symsan)" ./root # configure checks get no variants
  expect_status 0 ninja -C build symtest
  expect_variants build/count
}

test_precompiled_header_and_code_generator() {
  set_up
  cat >>source/CMakeLists.txt <<'PROJECT'
target_precompile_headers(count PRIVATE <stdio.h>)
add_custom_command(OUTPUT generated COMMAND count >generated)
add_custom_target(generate ALL DEPENDS generated)
PROJECT
  configure -G Ninja
  expect_status 0 ninja -C build symtest
  expect_equal "$(cat build/generated)" "explored explored"
  expect_variants build/count
}

run_test "$@"
