#!/usr/bin/env bash
# Each kind of fault is found and named, also where only one value causes it and no branch leads there.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

finds() {
  build faults -w "-D$1"
  explore 1 300 "${@:3}"
  expect_findings "$2:confirmed"
}

test_heap_bounds() { finds HEAP heap-buffer-overflow; }
test_stack_bounds() { finds STACK stack-buffer-overflow; }
test_global_bounds() { finds GLOBAL global-buffer-overflow; }
test_copy_length() { finds COPY heap-buffer-overflow; }
test_division() { finds DIVISION integer-divide-by-zero; }
test_signed_overflow() { finds OVERFLOW signed-integer-overflow; }
test_float_to_integer() { finds FLOAT_CAST float-cast-overflow; }
test_shift() { finds SHIFT invalid-shift-exponent; }
test_wrapped_allocation() {
  build faults -w -DALLOCATION
  explore 1 300 --ignore runaway-memory
  expect_json $SUMMARY '[.findings[].status] == ["confirmed"]'
}
test_recursion() { finds RECURSION stack-overflow; }
test_runaway_memory() { finds MEMORY runaway-memory --run-memory 100; }

test_hang() {
  finds HANG hang
  rm -r symtest-out
  explore 0 300 --ignore hang
  expect_findings ""
}

test_a_hang_is_placed_at_its_loop_and_not_where_the_time_goes() {
  finds HANG_IN_CALLER hang --run-timeout 0.5
  expect_json $SUMMARY '.findings[0].function == "main"'
}

test_leak() {
  finds LEAK leak
  explore 0 100 --ignore leak
}

test_waiting_is_no_hang() {
  build faults -w -DSLEEP
  explore 0 12
  expect_findings ""
  # So few runs are enough to get there.
  rm -r symtest-out
  build faults -w -DSLEEP -Dpause=abort
  explore 1 12
}

test_what_the_suite_already_does_is_reported_once() {
  finds ALWAYS signed-integer-overflow
  expect_equal "$(cat "symtest-out/$(jq -r '.findings[0].case' $SUMMARY)")" abcdefgh
  explore 0 100 --ignore undefined
}

test_a_suppression_survives_edits_elsewhere() {
  build magic
  explore 1 200
  echo "suppress = $(jq -r '.findings[0].id' $SUMMARY)" >symtest.ini
  edit src/magic.c '1i /* a new first line */'
  edit src/magic.c 's/^  read_words.*/&\n  seen = 0;/'
  symsan-cc -O1 src/magic.c -o program
  explore 0 200
  expect_findings abort:suppressed
}

run_test "$@"
