#!/usr/bin/env bash
# The largest pieces that nothing reaches, and what would reach them.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_each_piece_says_what_it_needs() {
  cp -r "$FIXTURES/project" project
  cp "$FIXTURES/uncovered.c" project/src/kind.c
  measure a a
  made_up '{resisted: [{place: frame("kind"; "src/kind.c"; 26), cause: "none", count: 1}],
    new_calls: {runs: 1, cases: 0, functions: [
      {place: frame("print"; "kind.h"; 1), use: "not callable", reason: "it is variadic"}]}}'
  expect_status 0 driver out load=results.in "${COVER[@]}" finish
  expect_output "Uncovered 8 lines in forgotten at src/kind.c:13-16 and 2 functions that only it calls"
  expect_output "needs a call from a test, or through a pointer: no function of the code under test names it"
  jq -r '.uncovered[1:] | sort_by(.line)[] | "\(.line) \(.needs)"' out/summary.json >needs
  diff - needs <<'END'
9 a call, such as from forgotten at src/kind.c:16
19 a test that calls it; symtest cannot, since it is variadic
26 `if (text[0] == 'a' || text[0] == '(')` at line 25 to go another way; symtest tried, and found no input
28 `if (text[1] == 'z')` at line 27 to be true
30 `if (text[0] == 'a' || text[0] == '(')` at line 25 to be false; symtest tried, and found no input
37 `if (!sum)` at line 35 to be false
40 `switch (text[1])` at line 33 to take `case 'q':`
46 a `goto failed`
END
}

run_test "$@"
