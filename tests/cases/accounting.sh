#!/usr/bin/env bash
# Whatever a test feeds in is explored, or listed with its reason.
# shellcheck source=project.sh
. "$(dirname "$0")/project.sh"

test_a_literal_among_heavy_work_is_explored() {
  add_test before_work 'return scan("abc") || busy();'
  add_test across_work 'struct options options = {4}; char text[] = "hello"; return busy() || parse(text, &options);'
  build_project
  run 1 300
  expect_findings "global-buffer-overflow:confirmed heap-buffer-overflow:confirmed"
  expect_json $SUMMARY '.inputs.skipped == []'
}

test_a_literal_that_is_read_many_calls_later_is_explored() {
  add_test late 'char *text = strdup("abc"); for (int i = 0; i < 500; i++) tick(); int result = scan(text); free(text); return result;'
  build_project
  run 1 300
  expect_findings global-buffer-overflow:confirmed
}

test_what_is_no_input_is_listed_with_its_reason() {
  add_test loads 'return load("tests/data");'
  build_project
  expect_status 0 symtest list
  expect_output "argument 1 of loads: reaches no branch in the code under test"
}

test_a_literal_is_one_input_in_all_runs_and_is_checked_in_each() {
  add_test parses 'struct options options = {atoi(getenv("ROOM"))}; return parse("hello", &options);'
  build_project
  # shellcheck disable=SC2016 # for the inner shell
  run 1 300 -- sh -c 'for room in 64 32 16 4; do ROOM=$room ./program parses $room; done'
  expect_findings heap-buffer-overflow:confirmed
  rm -r $CASES
  expect_status 0 symtest run --runs 1 -- sh -c 'ROOM=16 ./program parses 1; ROOM=32 ./program parses 2'
  expect_json $SUMMARY '.inputs.used | length == 1'
}

test_the_members_of_a_cluster_are_listed_and_checked() {
  local rows='' i
  for i in {1..70}; do rows+="{\"row $i\", $((i == 70 ? 4 : 64))},"$'\n'; done
  add_test table "static const struct { const char *text; struct options options; } rows[] = {$rows};
    for (int i = 0; i < 70; i++) parse(rows[i].text, &rows[i].options); return 0;"
  build_project
  expect_status 0 symtest list
  expect_output "tests/main.c:5: with tests/main.c:4"
  run 1 300
  expect_json $SUMMARY '(.findings | length) == 1 and all(.inputs.used[]; .runs > 0)'
}

run_test "$@"
