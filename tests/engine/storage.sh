#!/usr/bin/env bash
# Cases are few, are the start of the next run, and are never lost.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

test_the_next_run_starts_from_the_cases() {
  build magic
  explore 1 400 --without failures
  local after cases
  after=$(jq -c .coverage.after $SUMMARY)
  cases=$(ls symtest-out/cases)
  expect_json $SUMMARY '(.stats.cases | . > 0 and . <= 5) and
    (.coverage | .before.branches.covered > 0 and .after.branches.covered > .before.branches.covered)'
  explore 1 1 --without failures
  expect_findings abort:confirmed
  expect_equal "$(jq -c .coverage.after $SUMMARY)" "$after"
  expect_equal "$(ls symtest-out/cases)" "$cases"
}

# expect_inputs COUNT: a short search has so many inputs.
expect_inputs() {
  expect_status 0 symtest run --time 1 --jobs 2 --without calls -- ./program
  expect_json $SUMMARY ".inputs.explored == $1"
}

test_probes_are_kept_until_a_library_changes() {
  mkdir src tests
  cp "$REPO/tests/engine/fixtures/probed.c" tests/
  echo 'int parse(const char *s) { while (*s && *s != 120) s++; return *s; }' >src/parse.c
  symsan-cc -shared -fPIC src/parse.c -o libparse.so
  symsan-cc tests/probed.c "$PWD/libparse.so" -o program
  expect_inputs 2
  touch more
  expect_inputs 2
  edit src/parse.c s/120/119/
  symsan-cc -shared -fPIC src/parse.c -o libparse.so
  expect_inputs 3
}

# The fault shows only under the sanitizers, and only once `more` is there, which no recording shows.
test_a_clean_run_under_the_sanitizers_is_not_repeated_until_its_library_changes() {
  mkdir src tests
  printf '%s\n' 'int peek(void);' 'int main(void) { return peek(); }' >tests/peek.c
  printf '%s\n' '#include <unistd.h>' 'char cells[1];' \
    'int peek(void) { volatile char cell = cells[1 + access("more", F_OK)]; return 0; }' >src/peek.c
  symsan-cc -O1 -shared -fPIC src/peek.c -o libpeek.so
  symsan-cc tests/peek.c "$PWD/libpeek.so" -o program
  local run=(symtest run --time 0.1 --without 'calls,failures' -- ./program)
  expect_status 2 "${run[@]}" # it has no input
  touch more
  expect_status 2 "${run[@]}"
  symsan-cc -O0 -shared -fPIC src/peek.c -o libpeek.so
  for _ in first second; do
    expect_status 1 "${run[@]}"
  done
}

# Only the last literal can show the fault, and the search has another of its cluster in its place.
test_the_cross_check_does_not_wait_for_an_input_late_in_a_long_test() {
  mkdir src tests
  echo 'char cells[2]; int place; int parse(const char *s) { return *s == 120 ? cells[place] : 0; }' >src/parse.c
  {
    printf '%s\n' '#include <unistd.h>' 'extern int place;' 'int parse(const char *);' 'int main(void) {'
    printf 'parse("a%d");\n' {100..509}
    echo 'if (__has_feature(address_sanitizer) && access("stuck", F_OK) == 0) pause();'
    echo 'place = 2; return parse("a999"); }'
  } >tests/late.c
  symsan-cc tests/late.c src/parse.c -o program
  local run=(symtest run --time 0.5 --test-timeout 500 --without calls -- ./program)
  expect_status 1 "${run[@]}"
  rm -r symtest-out/cases
  touch stuck # a second run leaves out the pass under the sanitizers
  expect_status 0 timeout -s KILL 40 "${run[@]}"
}

test_the_search_takes_up_late_inputs_and_waits_for_none() {
  mkdir src tests
  cp "$REPO/tests/engine/fixtures/late.c" tests/
  echo 'int idle(void) { return 0; } int parse(const char *s) { return *s == 120 ? s[1] : 0; }' >src/parse.c
  symsan-cc tests/late.c src/parse.c -o program
  expect_status 0 symtest run --time 4.5 --jobs 2 --without calls -- ./program
  expect_output "exploring 1 input, and preparing more"
  expect_json $SUMMARY '[.inputs.used[] | .origin] == ["tests/late.c:18", "tests/late.c:20"] and
    .inputs.used[1].runs > 0 and [.inputs.skipped[].reason] == ["the search ended before its turn; see --time"]'
  expect_nothing_left
}

test_a_fixed_bug_that_returns_fails_at_once() {
  build magic
  explore 1 200
  local id
  id=$(jq -r '.findings[0].id' $SUMMARY)
  build magic -DFIXED
  explore 0 50
  expect_status 0 symtest replay "symtest-out/cases/$id"
  expect_output "no fault"
  build magic
  explore 1 1
  expect_json $SUMMARY ".findings[0].id == \"$id\""
  expect_status 2 symtest replay 00000000
  expect_output "there is no case 00000000"
}

test_cases_follow_an_edited_file_and_outlast_a_lost_one() {
  build magic
  explore 1 200
  printf 'ABCDEFGH' >seed
  explore 1 1
  local cases
  cases=$(ls symtest-out/cases)
  printf '12345678' >other
  expect_status 0 symtest run --runs 1 --without failures -- ./program other
  expect_output "is stale"
  expect_equal "$(ls symtest-out/cases)" "$cases"
}

test_a_users_file_among_the_cases_is_left_alone() {
  build magic -DFIXED
  mkdir -p symtest-out/cases
  echo mine >symtest-out/cases/notes.tmp
  explore 0 100
  expect_equal "$(cat symtest-out/cases/notes.tmp)" mine
}

test_a_damaged_or_newer_index_is_left_alone() {
  build magic
  explore 1 200
  local index=symtest-out/cases/index.json cases
  cases=$(ls symtest-out/cases)
  for text in '{"format": 2, "cases": []}' '{"format": 1, "cas' '{"format": 1, "cases": [{"id": "../x"}]}'; do
    echo "$text" >$index
    explore 2 10
    expect_output "$index"
    expect_equal "$(cat $index)" "$text"
    expect_equal "$(ls symtest-out/cases)" "$cases"
  done
}

run_test "$@"
