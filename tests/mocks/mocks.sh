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

run_test "$@"
