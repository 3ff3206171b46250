#!/usr/bin/env bash
# How new calls and their findings are shown and merged, from made-up results.
# shellcheck source=../report/common.sh
source "$(dirname "$0")/../report/common.sh"

# shellcheck disable=SC2016 # these are jq's variables
CALLS='def public($name; $use): {place: frame($name; "list.h"; 3), $use, reason: null};
  def of_calls($id; $status): finding($id; $status)
    + {cause: "calls", calls: "struct list *l = list_new();\nlist_add(l, \"<b>\");\n", after: "x"};
  typical | .new_calls = {runs: 1200, cases: 2, functions: [public("list_new"; "called by the tests"),
    public("list_add"; "not called"), public("list_log"; "not callable") + {reason: "it is variadic"}]}'

test_a_finding_shows_its_calls_in_place_of_bytes() {
  report "$CALLS | .findings = [of_calls(\"aaaaaaaa\"; \"confirmed\")]"
  expect_output "1 explored, 1 skipped"
  expect_output "New calls 3 public functions: 1 called by the tests, 1 not called, 1 not callable; 1,200 runs, 2 cases"
  expect_output "  calls   struct list *l = list_new();"
  expect_output '          list_add(l, "<b>");'
  expect_json out/summary.json '.new_calls.functions[2].reason == "it is variadic"
    and (.findings[0] | .cause == "calls" and (.calls | contains("();\nlist_add")))'
  expect_xpath out/junit.xml 'count(//failure[contains(., "list_add(l, ")])' 1
  expect_json out/findings.sarif '.runs[0].results[0].message.text | contains("list_add(l, ")'
  for file in out/index.html out/summary.md; do
    grep -q 'list_add(l, .*&#60;b&#62;' "$file" || fail "$file lacks the calls"
  done
  grep -q 'list_log.*not callable: it is variadic' out/index.html || fail "the page lacks the table"
  expect_no_match -e TLV1 -e tests/parse.c:17 out/index.html out/summary.md out/findings.sarif
}

test_only_five_unconfirmed_findings_of_new_calls_are_shown() {
  report "$CALLS | .findings = [(of_calls(\"a000000\" + (\"0\", \"1\", \"2\", \"3\", \"4\", \"5\"); \"unconfirmed\")
      | .kind = \"signed-integer-overflow\"),
    (of_calls(\"bbbbbbbb\"; \"unconfirmed\") | .kind = \"heap-use-after-free\"), finding(\"cccccccc\"; \"unconfirmed\")]
    | .findings[0].calls += \"list_add(l, 0);\""
  local shown="bbbbbbbb a0000001 a0000002 a0000003 a0000004" file
  expect_equal "$(grep -Po '^Finding \K\w+' "$WORK/output" | xargs)" "$shown cccccccc"
  expect_equal "$(grep -Po 'id="finding-\K\w+' out/index.html | xargs)" "$shown cccccccc"
  expect_equal "$(grep -Po '^Finding \K\w+' out/summary.md | xargs)" "$shown"
  for file in "$WORK/output" out/index.html out/summary.md; do
    grep -q '2 more unconfirmed findings of new calls are in summary.json' "$file" || fail "$file lacks the count"
  done
  expect_json out/summary.json '.findings | length == 8'
}

test_merging_keeps_the_surest_and_then_the_tests_own_input() {
  made_up "$CALLS | .shard = 1 | .shards = 2
    | .findings = [of_calls(\"aaaaaaaa\", \"bbbbbbbb\"; \"confirmed\")]"
  driver 1 load=results.in finish >output
  made_up "$CALLS | .shard = 2 | .shards = 2 | .new_calls.functions[1].use = \"called only by new calls\"
    | .findings = [finding(\"aaaaaaaa\"; \"confirmed\"), finding(\"bbbbbbbb\"; \"unconfirmed\")]"
  driver 2 load=results.in finish >output
  expect_status 0 driver out merge=1,2 finish
  expect_json out/summary.json '(.findings | map([.cause, .calls != null])) == [["input", false], ["calls", true]]
    and .new_calls.runs == 2400
    and (.new_calls.functions | map(.use)) == ["called by the tests", "called only by new calls", "not callable"]'
}

run_test "$@"
