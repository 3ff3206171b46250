#!/usr/bin/env bash
# What a mock hands back is an input, and a run that leaves the test's contract blames nobody.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

test_a_mock_is_explored_within_its_expectations() {
  cp "$REPO"/tests/mocks/fixtures/* .
  touch symtest.ini
  symsan-c++ shop.cpp shop_test.cpp -lgmock -lgtest_main -lgtest -o program
  expect_status 0 symtest run --runs 600 --jobs 1 --without calls -- ./program
  expect_findings ""
  expect_json $SUMMARY '.coverage.files[0].new_lines == [6]'
  expect_json $SUMMARY '[.misuses[].reason] | unique == ["the test passes a value that its enum does not declare"]'
}

# explore_with STATUS COMPILER ARGUMENT...
explore_with() {
  cp "$REPO"/tests/mocks/fixtures/* .
  touch symtest.ini
  "${@:2}" -o program
  expect_status "$1" symtest run --runs 600 --jobs 1 --without calls,failures -- ./program
}

test_what_a_callback_or_a_stub_returns_is_an_input() {
  explore_with 1 symsan-cc meter.c fakes_test.c
  expect_json $SUMMARY '[.inputs.used[].origin] | sort == ["fakes_test.c:10", "fakes_test.c:11", "fakes_test.c:7"]'
  expect_json $SUMMARY '.coverage.files[0].new_lines | index(9)  != null'
  expect_findings "integer-divide-by-zero:unconfirmed stack-buffer-overflow:confirmed"
}

test_what_an_override_returns_is_an_input() {
  explore_with 0 symsan-c++ -O2 shop.cpp bank_test.cpp
  expect_json $SUMMARY '.coverage.files[0].new_lines | index(6) != null'
}

# Another channel, or a second read, leaves meter_sample by longjmp with its block still allocated.
test_cmocka_is_explored_within_its_expectations() {
  explore_with 0 symsan-cc meter.c sample_test.c -lcmocka
  expect_findings ""
  expect_json $SUMMARY '[.inputs.used[].origin] | sort == ["sample_test.c:19", "sample_test.c:21"]'
  expect_json $SUMMARY '.coverage.files[0].new_lines == [22]'
}

run_test "$@"
