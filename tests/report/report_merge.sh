#!/usr/bin/env bash
# Merging gives the union of the runs, however it is done.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# shard NUMBER "CASES' ARGUMENTS" FILTER: a run in a checkout of its own, which is then removed.
shard() (
  mkdir "job $1"
  cd "job $1"
  made_up "typical + {shard: $1, shards: 3, findings: [], inputs: [source(\"t.c:$1\"; \"parse\")]} | $3"
  cp -r ../project project
  measure a "$2"
  driver "../$1" load=results.in "${COVER[@]}" history finish >output
  rm -r project
)

three_shards() {
  cp -r "$FIXTURES/project" project
  shard 1 b '.findings = [finding("aaaaaaaa"; "unconfirmed")]'
  shard 2 c '.findings = [finding("bbbbbbbb"; "confirmed"), finding("aaaaaaaa"; "confirmed")]'
  shard 3 a '.tests[0].status = "failed" | .inputs += [skipped("t.c:1"; "flaky")]'
}

merge() { expect_status "${STATUS:-0}" driver out merge="$1" history finish; }

test_the_union_in_any_order_and_any_number_of_times() {
  three_shards
  merge 1,2,3
  expect_coverage before "4/9 1/6"
  expect_coverage after "8/9 5/6"
  expect_json out/summary.json '.exit == 1 and .warnings == [] and .stats.runs == 3000 and .stats.seconds == 60
    and .inputs.explored == 3 and .inputs.skipped == [] and .losses[0].count == 3600
    and (.tests | map(.status)) == ["failed", "passed", "skipped"]
    and (.findings | map([.id, .status, .input.origin, .replay])) == [
      ["aaaaaaaa", "confirmed", "t.c:2", "symtest replay --out out aaaaaaaa"],
      ["bbbbbbbb", "confirmed", "t.c:2", "symtest replay --out out bbbbbbbb"]]'
  expect_equal "$(jq .after.branches.covered out/history.jsonl)" 5
  grep -q 'text\[0\] == ' out/coverage/index.kind.c.*.html || fail "the page has no source"
  cp -r out first
  merge 2,first,out
  diff -r first out
  rm -r out
  merge 3
  expect_output "only 1 of 3 shards are merged"
  expect_json out/summary.json '.exit == 3'
  merge 2,1
  diff -r first out
  rm -r out
  cp -r 2 out
  merge 3,1
  diff -r first out
}

test_misuses_are_counted_once_unless_a_shard_has_the_finding() {
  cp -r "$FIXTURES/project" project
  local misuse='{id: ., kind: "SEGV", reason: "null", place: {function: ., file: "a.c", line: 1}}'
  shard 1 b ".misuses = [\"aaaaaaaa\", \"bbbbbbbb\", \"cccccccc\" | $misuse]"
  shard 2 c ".misuses = [\"cccccccc\" | $misuse] | .findings = [finding(\"aaaaaaaa\"; \"unconfirmed\")]"
  merge 1,2
  expect_output "Not shown 2 faults"
  expect_json out/summary.json '[.misuses[].function] == ["bbbbbbbb", "cccccccc"]'
  grep -q 'Not shown: 2 faults' out/summary.md || fail "summary.md does not count them"
  grep -q 'Not shown: 2 faults' out/index.html || fail "index.html does not count them"
  expect_no_match bbbbbbbb out/findings.sarif out/junit.xml
}

test_what_any_shard_finds_is_not_fixed() {
  cp -r "$FIXTURES/project" project
  local fixed='.fixed = ["aaaaaaaa", "bbbbbbbb" | {id: ., kind: "leak", place: frame("f"; "a.c"; 0)}]'
  shard 1 b "$fixed"
  shard 2 c "$fixed | del(.fixed[0]) | .findings = [finding(\"aaaaaaaa\"; \"confirmed\") + {is_stored: true}]"
  merge 1,2
  expect_json out/summary.json '[.fixed[].id, .findings[].state] == ["bbbbbbbb", "known"]'
  expect_xpath out/coverage/cobertura.xml 'string(//source)' "$WORK/project"
}

test_merging_needs_no_sources() {
  three_shards
  rm -r project/src
  merge 1,2,3
  expect_coverage after "8/9 5/6"
  expect_output "1 of the sources are missing"
}

test_a_failed_shard_fails_the_merge_until_it_is_repeated() {
  cp -r "$FIXTURES/project" project
  shard 1 b .
  made_up '{exit: 2, error: "no room", shard: 2, shards: 3}'
  driver 2 load=results.in finish >output
  merge 1,2
  expect_json out/summary.json '.exit == 2 and .error == "the run in 2 failed: no room"'
  shard 2 c .
  merge 2
  expect_json out/summary.json '.exit == 0 and .error == null and .coverage.after.branches.covered == 5'
}

test_what_does_not_fit_is_named_and_nothing_is_written() {
  cp -r "$FIXTURES/project" project
  shard 1 b .
  echo '/* changed */' >>project/src/kind.c
  shard 2 c .
  STATUS=2 merge 1,2
  expect_output "2/results.json is from another version of src/kind.c"
  STATUS=2 merge 1,absent
  expect_output "cannot read absent/results.json"
  jq '.files[0].lines[0][0] = -1' 1/results.json >2/results.json
  STATUS=2 merge 1,2
  expect_output '2/results.json is damaged (its "number"'
  jq '.format = 2' 1/results.json >2/results.json
  STATUS=2 merge 1,2
  expect_output "2/results.json has format 2"
  [ ! -e out ] || fail "something was written"
}

run_test "$@"
