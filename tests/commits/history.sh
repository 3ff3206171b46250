#!/usr/bin/env bash
# What a run says about its commit: the trend, the gates and the changed lines.
# shellcheck source=commits.sh
. "$(dirname "$0")/commits.sh"

expect_failed_gates() {
  expect_equal "$(jq -r '[.gates[] | select(.passed | not).name] | join(", ")' $SUMMARY)" "$1"
}

test_three_commits_show_the_trend_and_trip_each_gate() {
  start 1
  explore 1 1 --min-lines 80 --no-drop
  expect_failed_gates "line floor"

  commit "Explore for longer"
  explore 1 1 --min-branches 70
  expect_failed_gates "branch floor"
  explore 0 600 --min-lines 80 --min-branches 70 --no-drop
  expect_json $SUMMARY ".baseline.commit == \"$(git rev-parse HEAD^)\" and (.gates | length) == 4"

  add_format 2
  rm tests/2.record
  commit "Add a format with no test"
  explore 1 1 --no-drop
  expect_failed_gates "no drop in lines, no drop in branches"
  expect_output "points since $(git rev-parse --short=7 HEAD^)"
  expect_json $SUMMARY '.warnings == [] and .findings == []'
  expect_equal "$(xmllint --xpath 'count(//failure)' $OUT/junit.xml)" 2
  expect_equal "$(jq -r .commit $OUT/history.jsonl)" "$(git rev-list --reverse HEAD)"
  expect_json <(jq -s 'map(.after.lines | .covered / .total)' $OUT/history.jsonl) '.[0] < .[1] and .[1] > .[2]'
}

# The first release wrote no "counting", and its branches included exception edges.
test_an_older_line_is_compared_only_where_it_counted_alike() {
  start 1
  explore 0 1
  local line
  line=$(jq -c 'del(.counting) | .after.branches = {covered: 99, total: 100}' $OUT/history.jsonl)
  commit "Use a newer symtest"
  echo "$line" >$OUT/history.jsonl
  explore 0 1 --no-drop
  expect_json $SUMMARY '.gates | map(.passed) == [true, true] and (.[1].message | test("not compared"))'
  expect_equal "$(head -n 1 $OUT/history.jsonl)" "$line"

  jq -c '(.after, .files[]).lines |= (.covered = .total)' <<<"$line" >$OUT/history.jsonl
  explore 1 1 --no-drop
  expect_failed_gates "no drop in lines"
  sed -i '1i #line 1 "format.y"' src/*.c
  explore 0 1 --no-drop
}

test_a_checkout_of_another_user_is_named() {
  start 1
  build_project "$PREFIX"
  export GIT_TEST_ASSUME_DIFFERENT_OWNER=1 GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=$WORK/gitconfig
  expect_status 2 symtest run -C build --runs 1 --diff HEAD
  expect_output "git config --global --add safe.directory $PWD"
  [[ $(cat "$WORK/output") != *shallow* ]] || fail "the advice is for a shallow clone"
  expect_status 0 symtest run -C build --runs 1
  expect_json $SUMMARY '.warnings | any(test("another user owns it.*safe.directory"))'
  expect_status 0 symtest doctor
  expect_output safe.directory
}

test_only_a_shallow_clone_is_warned_of_missing_ancestors() {
  start 1
  explore 0 1
  git checkout -q --orphan rewritten
  commit "Start again"
  explore 0 1
  expect_json $SUMMARY '.warnings == [] and .baseline == null'
  git rev-parse HEAD >.git/shallow
  explore 0 1
  expect_output "the clone is shallow"
}

test_a_rerun_without_git_replaces_its_line_in_silence() {
  start 1
  rm -rf .git
  explore 0 1
  explore 0 100
  expect_json $SUMMARY '.warnings == [] and .baseline == null'
  local after
  after=$(jq -ce .coverage.after $SUMMARY)
  expect_equal "$(jq -c .after $OUT/history.jsonl)" "$after"
}

# No test enters the changed function, so the search has to find the way there too.
test_diff_finds_a_bug_that_the_same_budget_otherwise_misses() {
  start 8
  plant_bug 5 table
  local line
  line=$(grep -n '% 16' src/format_5.c | cut -d: -f1)
  explore 0 800 --out plain
  explore 1 800 --diff HEAD
  expect_json $SUMMARY "(.findings | map([.file, .line])) == [[\"src/format_5.c\", $line]]
    and .samples[0].findings == 0 and .samples[-1].findings == 1
    and (.diff.files | map([.file, .suite, .cases, .nobody])) == [[\"src/format_5.c\", [], [$line], []]]"
  explore 2 1 --diff no-such-commit
  expect_output no-such-commit
}

run_test "$@"
