#!/usr/bin/env bash
# What becomes a finding, where it is placed, and what is left out as the test's own doing.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

export SYMTEST_WITHOUT=calls # these tests are about the inputs that a project has

# project FILE [FLAG...]: makes ./program from that library and its test in fixtures/findings.
project() {
  local compiler=symsan-cc
  [[ $1 == *.c ]] || compiler=symsan-c++
  [ -d src ] || cp -r "$REPO"/tests/engine/fixtures/findings/* .
  $compiler "src/$1" "tests/$1" "${@:2}" -o program
}

run() { expect_status "$1" symtest run --runs "$2" --jobs 1 -- ./program; }

# expect_places LIST: all findings, as "kind:status:function ...".
expect_places() {
  expect_json $SUMMARY "[.findings[] | [.kind, .status, (.function | split(\"(\")[0])] | join(\":\")]
    | sort | join(\" \") == \"$1\""
}

line_of() { grep -nF "/* $2 */" "$1" | cut -d: -f1; }

test_a_test_with_no_input_is_checked_from_its_constructors_on() {
  project unchanged.c -DEARLY
  run 1 10
  expect_output "the test has this fault unchanged"
  expect_places "heap-buffer-overflow:confirmed:fill signed-integer-overflow:confirmed:next"
  expect_json $SUMMARY "[.findings[].line] ==
    [$(line_of src/unchanged.c 'the overflow'), $(line_of src/unchanged.c 'the sum')]"
}

test_a_fault_before_the_input_replays_until_it_is_mended() {
  project unchanged.c -DINPUT -O2
  run 1 10
  expect_places heap-buffer-overflow:confirmed:fill
  local replay
  replay=$(jq -r '.findings[0].replay' $SUMMARY)
  expect_status 1 sh -c "$replay"
  expect_output "heap-buffer-overflow in fill"
  edit src/unchanged.c 's/block\[size\]/block[0]/'
  project unchanged.c -DINPUT -O2
  run 0 10
  expect_json $SUMMARY '.warnings == [] and .inputs.explored == 1 and [.fixed[].function] == ["fill"]'
  expect_status 0 sh -c "$replay"
}

test_a_fault_in_the_unchanged_tests_own_code_is_warned_of() {
  project unchanged.c -DIN_TEST
  run 2 10
  expect_output "heap-use-after-free in main at tests/unchanged.c:$(line_of tests/unchanged.c 'the use')"
}

test_a_leak_is_placed_in_the_function_that_drops_the_block() {
  project leaks.c
  run 1 300
  expect_places "$(echo leak:confirmed:{box_close,check_name,check_pair,host_of})"
  # The ids of the first release, which had one finding for copy() and two for check_pair().
  echo "suppress = 14b97d51 a60022da f070f920" >symtest.ini
  run 0 10
  expect_places "$(echo leak:suppressed:{box_close,check_name,check_pair,host_of})"
}

test_a_leak_of_the_unchanged_test_is_a_finding_if_it_is_the_librarys() {
  project leaks.c -DLIBRARY_LEAKS -O2
  run 1 10
  expect_places leak:confirmed:check_name
  rm -r symtest-out
  project leaks.c -DTEST_LEAKS
  run 0 10
  expect_places ""
  expect_output "warning: leaks are not looked for with"
}

leaks_on_throw() {
  project throws.cpp "$@"
  run 1 200
  expect_places leak:confirmed:load
}

test_a_leak_when_the_library_throws() { leaks_on_throw -DCATCH; }
test_a_leak_when_nothing_catches_the_exception() { leaks_on_throw; }

test_misuse_by_the_test_is_only_counted() {
  project values.cpp -DMISUSE
  run 0 300
  expect_output "Not shown 3 faults"
  expect_json $SUMMARY '.findings == [] and
    (.misuses | map(.kind) | sort) == ["SEGV", "assertion-failure", "stack-buffer-overflow"]'
  expect_json symtest-out/findings.sarif '.runs[0].results == []'
}

test_an_abort_is_deliberate_if_the_library_says_why() {
  project values.cpp -DABORT
  run 1 200
  expect_json $SUMMARY '[.findings[] | [.status, .message]] == [["confirmed", "abort() was called"],
    ["unconfirmed", "abort() was called after: a name must not start with a dash"]]'
}

test_an_overflow_of_huge_arguments_is_unconfirmed() {
  project values.cpp -DSUM
  run 0 300
  expect_places signed-integer-overflow:unconfirmed:total
  expect_output "before  {500, 300, 900}"
}

test_a_global_in_the_librarys_header_is_not_the_tests() {
  cp -r "$REPO"/tests/engine/fixtures/findings/* .
  symsan-cc "$PWD/tests/header.c" -o program
  run 1 200
  expect_places "global-buffer-overflow:confirmed:own_weight global-buffer-overflow:unconfirmed:lent_weight"
}

# From version 15 on, libstdc++ defines this itself at -O0.
test_a_check_in_the_standard_library_is_named() {
  project values.cpp -DINDEX -D_GLIBCXX_ASSERTIONS
  run 1 100
  expect_places assertion-failure:confirmed:weight
  expect_output "Assertion '__n < this->size()' failed"
}

run_test "$@"
