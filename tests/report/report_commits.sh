#!/usr/bin/env bash
# What is said across commits: the history, the gates and the changed lines.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# record COVERED [STEP...]: a run of the project that covers so many of 100 branches.
record() {
  made_up "{lines: {covered: 1, total: 1}, branches: {covered: $1, total: 100}} as \$all
    | {before: \$all, after: \$all}"
  expect_status "${STATUS:-0}" driver out load=results.in root=project history "${@:2}" finish
}

start() { cp -r "$FIXTURES/project" project; }

test_three_commits_show_the_trend_and_trip_the_gate() {
  local second
  start
  commit first >name
  measure a a
  expect_status 0 driver out "${COVER[@]}" history gate=no-drop finish
  expect_output "no earlier commit is recorded"
  second=$(commit second)
  measure a "b c"
  expect_status 0 driver out "${COVER[@]}" history gate=no-drop finish
  expect_output "branches +66.7 points since $(cut -c-8 name)"
  expect_json out/summary.json '.exit == 0'
  commit third >name
  measure a b
  expect_status 0 driver out "${COVER[@]}" history gate=no-drop finish
  expect_output "no drop in branches FAILED: 3 of 6 (50.0%) covered, and 5 of 6 (83.3%) at ${second:0:8}"
  expect_output "a coverage gate failed"
  expect_json out/summary.json ".exit == 1 and .baseline.commit == \"$second\""
  expect_xpath out/junit.xml 'count(//testcase[failure][starts-with(@name, "no drop")])' 2
  expect_equal "$(jq -j '"\(.subject) \(.files[].file) \(.files[].branches.covered), "' out/history.jsonl)" \
    "first src/kind.c 1, second src/kind.c 5, third src/kind.c 3, "
  grep -q '| Branches | .* | -33.3 |' out/summary.md || fail "$(cat out/summary.md)"
}

test_a_rerun_replaces_its_line() {
  start
  commit first >name
  record 10
  record 30
  record 20
  expect_equal "$(jq .after.branches.covered out/history.jsonl)" 20
  expect_json out/summary.json '.baseline == null'
}

test_the_baseline_is_the_nearest_recorded_ancestor() {
  start
  commit first >name
  record 10
  local base
  base=$(commit base)
  record 20
  commit elsewhere >name
  record 90
  git -C project checkout -q "$base"
  commit unrecorded >name
  commit last >name
  record 20 gate=no-drop
  expect_json out/summary.json ".exit == 0 and .baseline.commit == \"$base\""
}

test_a_floor_is_exact_and_spares_a_shard() {
  start
  record 57 gate=57
  expect_json out/summary.json '.exit == 0 and .gates[0].passed'
  record 57 gate=57.01
  expect_json out/summary.json '.exit == 1'
  made_up '{shard: 1, shards: 2, after: {lines: {covered: 1, total: 9}, branches: {covered: 1, total: 9}}}'
  expect_status 0 driver out load=results.in gate=50 finish
  expect_json out/summary.json '.exit == 0 and .gates == []'
}

test_history_works_without_git() {
  start
  measure a b
  git init -q . # a repository around it that does not hold it
  git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m other
  driver out "${COVER[@]}" history finish >output
  echo '/* changed */' >>project/src/kind.c && measure a a
  driver out "${COVER[@]}" history finish >output
  expect_status 0 driver out "${COVER[@]}" history finish
  expect_output "branches -33.3 points since source-"
  expect_equal "$(wc -l <out/history.jsonl)" 2
}

test_a_damaged_or_newer_history_is_named_and_kept() {
  start
  record 10
  local good
  good=$(cat out/history.jsonl)
  for line in '{"format": 1, "comm' '{"format": 1}' '[]' "${good/'"format":1'/'"format":2'}"; do
    printf '%s\n%s\n' "$good" "$line" | tee saved >out/history.jsonl
    STATUS=2 record 20
    expect_output "out/history.jsonl: line 2"
    cmp saved out/history.jsonl
  done
  expect_output "has format 2, from a symtest newer"
  printf '\r\n%s\r\n' "$good" >out/history.jsonl
  record 20
}

test_changed_lines_are_sorted_by_who_reaches_them() {
  start
  git init -q -b main .
  commit base >name
  git checkout -q -b topic
  sed -i '3s|$| /* a */|; 5s|$| /* b */|' project/src/kind.c
  commit topic >name
  git checkout -q main
  sed -i '1s|$| /* main */|' project/src/kind.c
  commit later >name
  git checkout -q topic
  sed -i '7s|$| /* not committed */|; $a/* no code */' project/src/kind.c
  git config diff.noprefix true
  git config color.ui always
  git config diff.interHunkContext 5
  measure a b
  expect_status 0 driver out root=project diff=main "${COVER[@]}" finish
  expect_json out/summary.json '.diff == {base: "main", files: [{file: "src/kind.c", suite: [3], cases: [5], nobody: [7]}]}'
  expect_output "3 lines of code changed since main: the tests reach 1, new cases 1, nothing 1"
  expect_output "not reached: src/kind.c:7"
}

test_a_diff_is_read_whatever_its_files_hold() {
  start
  seq 9 | tee 'project/a b.c' 'project/"é".c' >project/gone.c
  seq 20 40 >project/old.c
  commit base >name
  sed -i '2s|.*|++ b/trap|; 5d' 'project/a b.c'
  sed -i '9s|.*|@@ +1|' 'project/"é".c'
  rm project/gone.c
  mv project/old.c project/new.c
  commit change >name
  expect_status 0 driver out root=project diff=HEAD~ finish
  expect_json out/results.json '.changes.files == [{path: "\"é\".c", lines: [9], cuts: []},
    {path: "a b.c", lines: [2], cuts: [5]}]'
  for revision in nonsense --all; do
    expect_status 2 driver out root=project diff="$revision"
    expect_output "--diff $revision: "
  done
}

run_test "$@"
