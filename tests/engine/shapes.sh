#!/usr/bin/env bash
# What the search reaches by an input's shape and the library's words, and misses without them.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# [RUNS=N] needs PART SEED FINDING [PART-THAT-IS-OFF]
needs() {
  printf '%b' "$2" >seed
  explore 0 "${RUNS:-600}" --without "$1${4:+,$4}"
  rm -r symtest-out
  explore 1 "${RUNS:-600}" ${4:+--without "$4"}
  expect_findings "$3:confirmed"
}

test_nesting_grows_until_the_stack_overflows() {
  build parser -DNESTING
  needs growth '1+((2+3)+4)' stack-overflow
}

test_a_token_grows_until_a_fixed_buffer_overflows() {
  build parser -DLONG_NAME
  needs growth 'abc;' heap-buffer-overflow
}

test_a_word_of_the_library_is_tried_where_a_word_is_read() {
  build parser -DWORDS
  needs words 'begin;' abort
}

test_a_compared_word_is_tried_where_an_input_has_just_come_near_it() {
  build parser -DNAME
  needs words '-/>' abort mutation
}

test_a_compared_word_is_tried_in_a_binary_input_too() {
  build parser -DNAME
  needs words '-/>\0' abort mutation
}

test_a_loop_is_followed_byte_by_byte_to_its_own_end() {
  build parser -DDIGEST
  needs streaks 'AB!' abort mutation
}

test_an_entry_at_the_frontier_is_reduced() {
  build parser -DGAPS
  gap=$(printf '%0200d' 0)
  RUNS=20000 needs frontier "$gap<first>$gap<second>$gap<third>$gap<last>$gap" abort
}

test_a_word_within_a_longer_one_is_swapped_at_the_frontier() {
  build parser -DOPERATORS
  RUNS=5000 needs frontier 'oploadfast' abort
}

test_a_piece_is_grown_to_a_limit_at_the_frontier() {
  build parser -DMANY_ITEMS
  RUNS=5000 needs frontier 'a,a,' abort
}

test_a_window_shows_what_a_long_loop_reads_late() {
  build parser -DLATE_FIELD
  needs windows "$(printf '%04000d' 0)" abort mutation
}

run_test "$@"
