#!/usr/bin/env bash
# Finding tests and inputs, and what is said when there are none.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# shellcheck disable=SC2016 # CMake expands these
test_ctest_properties_are_honoured() {
  mkdir data
  printf 'ijklmnop' >data/local
  configure 'enable_testing()' \
    'add_test(NAME "set up" COMMAND cp ${CMAKE_SOURCE_DIR}/seed made)' \
    'add_test(NAME "tear down" COMMAND rm made)' \
    'add_test(NAME with.fixture COMMAND program made)' \
    'add_test(NAME elsewhere COMMAND program local WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data)' \
    'add_test(NAME piped COMMAND sh -c "printf $TEXT | $<TARGET_FILE:program>")' \
    'add_test(NAME must.fail COMMAND program missing)' \
    'add_test(NAME skips COMMAND program absent)' \
    'add_test(NAME disabled COMMAND program ${CMAKE_SOURCE_DIR}/seed)' \
    'set_tests_properties("set up" PROPERTIES FIXTURES_SETUP f)' \
    'set_tests_properties("tear down" PROPERTIES FIXTURES_CLEANUP f)' \
    'set_tests_properties(with.fixture PROPERTIES FIXTURES_REQUIRED f)' \
    'set_tests_properties(piped PROPERTIES ENVIRONMENT TEXT=qrstuvwx)' \
    'set_tests_properties(must.fail PROPERTIES WILL_FAIL ON)' \
    'set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 2)' \
    'set_tests_properties(disabled PROPERTIES DISABLED ON)'
  expect_status 0 symtest list -C b
  expect_output "b/made"
  expect_output "data/local"
  expect_output "standard input"
  expect_output "with.fixture"
  expect_output "its test skipped itself"
  expect_status 1 symtest -C b run --runs 300
  expect_json b/$SUMMARY '.inputs.explored == 3 and any(.tests[]; .name == "must.fail" and .status == "passed")'
  expect_status 1 symtest replay -C b
}

test_a_script_may_make_its_input_in_a_directory_that_it_removes() {
  build magic
  # shellcheck disable=SC2016 # the inner shell expands these
  expect_status 1 symtest run --runs 200 -- sh -c \
    'top=$PWD; d=$(mktemp -d -p "$top"); cd "$d"; cp ../seed input; ../program input; cd ..; rm -r "$d"'
  expect_findings abort:confirmed
  expect_status 1 symtest replay
}

test_recording_leaves_a_pipe_to_its_reader() {
  build argument
  expect_status 0 symtest list -- sh -c 'echo kept | { ./program a b; cat >rest; }'
  expect_equal "$(cat rest)" kept
}

test_an_argument_is_an_input() {
  build argument
  expect_status 1 symtest run --runs 200 -- ./program -x 5
  expect_json $SUMMARY '[.findings[] | .status] == ["confirmed"]'
  expect_equal "$(cat "symtest-out/$(jq -r '.findings[0].case' $SUMMARY)")" --much-longer-option
}

test_a_run_ends_when_the_test_turns_to_its_next_file() {
  build many_files
  for name in a b c d e f; do printf '%s1234567' $name >$name; done
  expect_status 1 symtest run --runs 300 --jobs 1 -- ./program a b c d e f
  expect_findings abort:confirmed
  expect_json $SUMMARY '.inputs.explored == 6'
}

test_threads_may_run_before_the_input_is_read() {
  build threaded
  explore 1 100
  expect_findings abort:confirmed
}

test_no_tests_names_the_likely_option() {
  configure 'option(WITH_TESTS "" OFF)'
  expect_status 2 symtest run -C b
  expect_output "-DWITH_TESTS=ON"
  expect_json b/$SUMMARY '.exit == 2'
  expect_status 2 symtest run
  expect_output "symtest run -- COMMAND"
}

test_no_inputs_is_an_error() {
  configure 'enable_testing()' 'add_test(NAME empty COMMAND program)'
  expect_status 2 symtest run -C b
  expect_output "nothing to explore"
}

test_a_program_that_we_did_not_build_is_an_error() {
  expect_status 2 symtest run -- true
  expect_output "no program that was built by symsan-cc"
  expect_status 2 symtest run -- ./absent
  expect_output "cannot run ./absent"
}

# shellcheck disable=SC2016 # CMake expands these
test_tests_that_fail_or_hang_give_status_3() {
  configure 'enable_testing()' 'target_compile_definitions(program PRIVATE FIXED)' \
    'add_test(NAME good COMMAND program ${CMAKE_SOURCE_DIR}/seed)' \
    'add_test(NAME bad COMMAND program missing)' 'add_test(NAME endless COMMAND sleep 1000)' \
    'set_tests_properties(good bad PROPERTIES TIMEOUT 100)'
  expect_status 3 symtest run -C b --runs 100 --test-timeout 3
  expect_output "its test fails before any change"
  expect_output "endless timed out; see --test-timeout"
  expect_json b/$SUMMARY '.exit == 3 and .inputs.explored == 1'
}

test_only_failing_tests_give_status_3() {
  configure 'enable_testing()' 'add_test(NAME bad COMMAND program missing)'
  expect_status 3 symtest run -C b --runs 100
}

test_a_missing_tool_is_named() {
  build magic
  mkdir empty
  expect_status 2 env PATH="$WORK/empty" "$PREFIX/bin/symtest" run -- ./program seed
  expect_output gcovr
  expect_status 2 env PATH="$WORK/empty" "$PREFIX/bin/symtest" doctor
  expect_output "missing  "
  printf '#!/bin/sh\necho gcovr 4.2\n' >empty/gcovr
  chmod +x empty/gcovr
  PATH=$WORK/empty:$PATH explore 2 1 --ignore abort
  expect_output "gcovr 4.2 is too old"
  expect_status 0 symtest doctor
  expect_output Landlock
}

test_no_coverage_data_is_an_error() {
  build magic -DFIXED
  find .symsan -name '*.gcno' -delete
  explore 2 50
  expect_output "the tests wrote no coverage data"
}

run_test "$@"
