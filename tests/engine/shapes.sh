#!/usr/bin/env bash
# What the search reaches by an input's shape and the library's words, and misses without them.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# needs PART SEED FINDING
needs() {
  printf '%s' "$2" >seed
  explore 0 600 --without "$1"
  rm -r symtest-out
  explore 1 600
  expect_findings "$3:confirmed"
}

test_nesting_grows_until_the_stack_overflows() {
  build parser -DNESTING
  needs growth '1+((2+3)+4)' stack-overflow
}

test_a_word_of_the_library_is_tried_where_a_word_is_read() {
  build parser -DWORDS
  needs words 'begin;' abort
}

run_test "$@"
