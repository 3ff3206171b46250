#!/usr/bin/env bash
# How the suite is run and recorded: CTest, Automake, scripts, and the cases of frameworks.
# shellcheck disable=SC2016 # CMake and inner shells expand these
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

write_sources() {
  mkdir -p src tests
  cp "$REPO/tests/runners/fixtures/modes.c" tests/
  echo 'int parse(const char *s) { while (*s && *s != 120) s++; return *s; }' >src/parse.c
}

build_modes() {
  write_sources
  symsan-cc tests/modes.c src/parse.c -o modes
}

# project LINE...: writes a CMake project of the program `modes` with these further lines.
project() {
  write_sources
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(p C)' 'enable_testing()' \
    'add_executable(modes tests/modes.c src/parse.c)' "$@" >CMakeLists.txt
}

generate() {
  cmake -B b -G "${1:-Ninja}" -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
}

build_project() {
  project "$@"
  generate
  ninja -C b >ninja.log
}

# run STATUS ARGUMENT...
run() {
  expect_status "$1" symtest run --runs 1 --jobs 1 "${@:2}"
}

# expect_tests FILE LIST: the tests are these, as "name=status name=status".
expect_tests() {
  local tests
  tests=$(jq -r '[.tests[] | .name + "=" + .status] | sort | join(" ")' "$1")
  expect_equal "$tests" "$2"
}

# expect_explored DIRECTORY LIST: the literals that were explored, as "test:size test:size".
expect_explored() {
  local inputs
  inputs=$(jq -r '[.inputs[] | select(.kind == "literal" and .skip_reason == null) |
    "\(.test):\(.size)"] | sort | join(" ")' "$1/symtest-out/results.json")
  expect_equal "$inputs" "$2"
}

# expect_skipped FILE TEST REASON: an input of that test is listed with these words.
expect_skipped() {
  expect_json "$1" "any(.inputs.skipped[]; .test == \"$2\" and (.reason | contains(\"$3\")))"
}

test_ctest_tests_with_one_command_are_told_apart() {
  build_project 'foreach(name zero plain one fails "walks \"$;")' \
    '  add_test(NAME "${name}" COMMAND modes)' 'endforeach()' \
    'set_tests_properties(zero PROPERTIES ENVIRONMENT ROW=0)' \
    'set_tests_properties(one PROPERTIES ENVIRONMENT_MODIFICATION ROW=string_append:1)' \
    'set_tests_properties(fails PROPERTIES ENVIRONMENT_MODIFICATION STATUS=set:1)' \
    'set_tests_properties("walks \"$;" PROPERTIES ENVIRONMENT_MODIFICATION WALK=set:1)'
  run 3 -C b
  expect_explored b 'one:7 plain:5 walks "$;:4 zero:8'
  expect_skipped b/$SUMMARY fails "its test fails"
}

# The first test ends only once the second has failed, which that does only once.
test_ctest_runs_in_parallel_unless_tests_disturb_each_other() {
  build_project 'add_test(NAME waits COMMAND sh -c "until [ -e tried ]; do sleep 0.02; done")' \
    'add_test(NAME hasty COMMAND sh -c "[ -e tried ] && ./modes || ! touch tried")'
  unset CTEST_PARALLEL_LEVEL
  run 0 -C b --jobs 2 --without calls --test-timeout 20
  expect_tests b/$SUMMARY "hasty=passed waits=passed"
  expect_output "hasty failed beside other tests, and passed in its turn"
  expect_explored b hasty:5
}

test_runs_of_a_script_that_differ_by_environment_are_all_explored() {
  build_modes
  run 0 -- sh -c './modes && ROW=0 ./modes && ROW=1 ./modes && WALK=1 ./modes && env -i ./modes'
  expect_explored . "modes:4 modes:4 modes:5 modes:7 modes:8"
  expect_json $SUMMARY 'all(.inputs.skipped[]; .reason == "used in the environment")'
  expect_silent find . -name '*.gcda'
}

# Each invocation's argument is listed, so that counts them.
test_variables_that_differ_by_chance_make_no_new_invocation() {
  build_modes
  echo 'JOB=job-$$ SCRATCH=$(mktemp -u) UNUSED=$(date +%N) ./modes seed' >once.sh
  echo abc >seed
  run 0 -- sh -c 'sh once.sh && sh once.sh && sh once.sh'
  expect_explored . modes:3
  expect_json symtest-out/results.json '[.inputs[] | select(.kind == "file")] | length == 1'
}

test_what_cannot_be_recorded_is_listed() {
  build_modes
  echo abc >seed
  symsan-cc -shared -fPIC src/parse.c -o libparse.so
  "$LLVM_BIN/clang" tests/modes.c ./libparse.so -o foreign
  run 0 -- bash -ec 'truncate -s 5M large; ./modes large; rm large
    ./modes <(echo abc); ./modes 3<seed; ./foreign
    cp modes twice; ./twice; rm twice; cp modes twice; touch -d tomorrow twice
    top=$PWD; mkdir gone; cd gone; rmdir ../gone; "$top/modes"'
  expect_skipped $SUMMARY modes "large, which is too large to record"
  expect_skipped $SUMMARY modes "a pipe or socket"
  expect_skipped $SUMMARY modes "seed as an open descriptor"
  expect_skipped $SUMMARY modes "a directory that has been removed"
  expect_skipped $SUMMARY foreign "not linked by symsan-cc"
  expect_skipped $SUMMARY twice "its program was replaced"
}

test_a_projects_timeouts_allow_for_our_build() {
  build_project 'set(DART_TESTING_TIMEOUT 5 CACHE STRING "")' 'include(CTest)' \
    'add_test(NAME quick COMMAND modes)' 'set_tests_properties(quick PROPERTIES TIMEOUT 100)' \
    'add_test(NAME own COMMAND sleep 1.2)' 'set_tests_properties(own PROPERTIES TIMEOUT 1)' \
    'add_test(NAME default COMMAND sleep 1.2)' \
    'add_test(NAME match COMMAND sh -c "echo go; sleep 1.2")' \
    'set_tests_properties(match PROPERTIES TIMEOUT_AFTER_MATCH "1;go")' \
    'add_test(NAME hangs COMMAND sleep 1000)' 'set_tests_properties(hangs PROPERTIES TIMEOUT 0.1)'
  CTEST_PARALLEL_LEVEL=5 run 3 -C b --test-timeout 1
  expect_json b/$SUMMARY '[.tests[] | select(.status != "passed") | .name] == ["hangs"]'
}

# shellcheck disable=SC2016 # for the script
test_a_test_without_a_limit_may_take_long_unless_the_user_sets_one() {
  build_project 'include(CTest)' 'add_test(NAME plain COMMAND modes)'
  mkdir spy
  printf '#!/bin/sh\necho "$@" >>"$WORK/calls"\nexec %s "$@"\n' "$(command -v ctest)" >spy/ctest
  chmod +x spy/ctest
  sed -i "s|^CMAKE_CTEST_COMMAND:INTERNAL=.*|CMAKE_CTEST_COMMAND:INTERNAL=$WORK/spy/ctest|" b/CMakeCache.txt
  export WORK
  run 0 -C b --without calls
  expect_status 0 grep -e '--timeout 900 ' calls
  run 0 -C b --without calls --test-timeout 90
  expect_status 0 grep -e '--timeout 90 ' calls
}

test_ctest_custom_still_holds() {
  build_project 'add_test(NAME reads COMMAND sh -c "test -f made && ./modes")' \
    'add_test(NAME ignored COMMAND false)'
  printf '%s\n' 'set(CTEST_CUSTOM_TESTS_IGNORE ignored)' 'set(CTEST_CUSTOM_PRE_TEST "touch made")' \
    >b/CTestCustom.cmake
  run 0 -C b
  expect_tests b/$SUMMARY reads=passed
}

test_a_multi_config_build_needs_no_config_if_one_is_built() {
  project 'add_test(NAME plain COMMAND modes)'
  generate "Ninja Multi-Config"
  run 2 -C b
  expect_output "no configuration is built"
  cmake --build b --config Release >build.log
  run 0 -C b
  expect_tests b/$SUMMARY plain=passed
  run 2 -C b --config Debug
  expect_output "cmake --build . --config Debug"
  run 2 -C b --config Relase
  expect_output "no configuration Relase. Give --config one of: Debug, RelWithDebInfo, Release"
  cmake --build b --config Debug >build.log
  run 2 -C b
  expect_output "Give --config one of: Debug, Release"
}

# automake_project OPTION: tests of each verdict, most of which run the same program.
automake_project() {
  build_modes
  printf '%s\n' 'AC_INIT([p], [1])' "AM_INIT_AUTOMAKE([foreign $1])" 'AC_CONFIG_FILES([Makefile])' \
    AC_OUTPUT >configure.ac
  printf '%s\n' 'TESTS = fail.sh modes skip.sh xfail.sh xpass.sh error.sh other.sh' \
    'XFAIL_TESTS = xfail.sh xpass.sh' >Makefile.am
  local test
  for test in 'fail:./modes; exit 1' 'skip:STATUS=77 ./modes' 'xfail:ROW=0 ./modes; exit 1' \
    'xpass:ROW=1 ./modes' 'error:STATUS=99 ./modes' 'other:exit 77'; do
    printf '#!/bin/sh\n%s\n' "${test#*:}" >"${test%%:*}.sh"
  done
  chmod +x ./*.sh
  expect_status 0 autoreconf -i
  expect_status 0 ./configure
}

expect_automakes_verdicts() {
  run 3 -- make -k check
  expect_tests $SUMMARY "error.sh=failed fail.sh=failed modes=passed other.sh=skipped \
skip.sh=skipped xfail.sh=passed xpass.sh=failed"
  expect_explored . "modes:5 xfail.sh:8"
  expect_skipped $SUMMARY fail.sh "its test fails"
  expect_skipped $SUMMARY xpass.sh "its test fails"
  expect_skipped $SUMMARY skip.sh "its test skipped itself"
  run 0 -- make check TESTS="modes skip.sh"
  expect_tests $SUMMARY "modes=passed skip.sh=skipped"
}

test_automakes_verdicts_are_honoured() {
  automake_project parallel-tests
  expect_automakes_verdicts
  run 3 -- sh -c 'make check TESTS=modes && false'
  expect_json $SUMMARY '[.tests[].status] == ["passed", "failed"]'
}

test_automakes_serial_verdicts_are_honoured() {
  automake_project serial-tests
  expect_automakes_verdicts
}

# The names are those that gtest_discover_tests() gives, before and after a relink.
test_names_that_show_memory_are_made_stable() {
  build_project 'add_test("unit.All/Words.Parse/16-byte object <04-20 5A-55>" modes --gtest_filter=All/Words.Parse/0)' \
    'add_test("All/Words.Parse/(0x55d0c8a4 pointing to x, 1)" modes --gtest_filter=All/Words.Parse/1)' \
    'add_test("All/Words.Parse/0x10" modes --gtest_filter=All/Words.Parse/2)' \
    'add_test(NAME leaves.a.file COMMAND touch ran)' \
    'set_tests_properties("All/Words.Parse/0x10" PROPERTIES DISABLED ON)'
  expect_status 0 symtest run -C b --runs 100 --jobs 1
  expect_tests b/$SUMMARY \
    "All/Words.Parse/0x10=skipped All/Words.Parse/1=passed leaves.a.file=passed unit.All/Words.Parse/0=passed"
  edit b/CTestTestfile.cmake 's/5A-55/7B-56/; s/0x55d0c8a4/0x56aa0010/'
  rm b/ran
  expect_status 0 symtest replay -C b
  expect_output "Replayed "
  cp "$WORK/output" replay.log
  expect_status 1 grep -E "stale|not run" replay.log
  [ ! -e b/ran ] || fail "replay ran a test that has no case"
}

# Catch2 takes too long to compile here; test_cases.c has its output.
test_cases_of_googletest_and_doctest_are_counted() {
  build_modes
  printf '%s\n' '#include <gtest/gtest.h>' 'TEST(A, Passes) {}' 'TEST(A, Skips) { GTEST_SKIP(); }' \
    'TEST(B, Fails) { FAIL() << "as planned"; }' >google.cpp
  printf '%s\n' '#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN' '#include <doctest/doctest.h>' \
    'TEST_CASE("d passes") { MESSAGE("a note"); }' 'TEST_CASE("d fails") { CHECK(1 == 2); }' >doc.cpp
  "$LLVM_BIN/clang++" google.cpp -lgtest -lgtest_main -o google
  "$LLVM_BIN/clang++" -c doc.cpp
  symsan-cc -c src/parse.c
  symsan-c++ doc.o parse.o -o doc
  run 3 -- sh -c './modes; ./google; ./doc'
  expect_tests $SUMMARY "A.Passes=passed A.Skips=skipped B.Fails=failed d fails=failed d passes=passed"
}

run_test "$@"
