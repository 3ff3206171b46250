#!/usr/bin/env bash
# Past a limit, an input is skipped with the reason; up to it, it is explored in bounded memory.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# capped STATUS COMMAND...: ends with that status, within two minutes of processor time and with no
# process above 600 MB.
capped() {
  expect_status "$1" prlimit --cpu=120 /usr/bin/time -f %M -o peak "${@:2}"
  [ "$(tail -n 1 peak)" -lt 600000 ] || fail "a peak of $(tail -n 1 peak) KB"
}

test_a_file_past_the_limit_is_skipped() {
  build magic -DFIXED
  truncate -s $((4 * 1024 * 1024 + 1)) over
  truncate -s 8G vast
  capped 0 symtest run --runs 20 -- sh -c './program over; ./program vast; ./program seed'
  expect_json $SUMMARY '.inputs.explored == 1 and [.inputs.skipped[].reason] == ["larger than 4 MiB", "larger than 4 MiB"]'
}

test_a_pipe_past_the_limit_is_skipped() {
  build magic -DFIXED
  capped 0 symtest run --runs 20 -- sh -c 'yes | ./program; ./program seed'
  expect_json $SUMMARY '.inputs.explored == 1 and (.inputs.skipped[0].reason | contains("too large"))'
}

test_an_expression_past_the_limits_hides_no_later_branch() {
  build large
  head -c $((4 * 1024 * 1024)) <(yes) >seed
  capped 1 symtest run --runs 600 --jobs 1 --verbose -- ./program seed
  expect_findings abort:confirmed
  expect_output "Untraced  main at src/large.c"
}

# expect_within SECONDS FLAG...: the run keeps to that --total-time, give or take a moment.
expect_within() {
  local start=$SECONDS
  symtest run --total-time "$1" --jobs 1 "${@:2}" >run.log 2>&1 || [ $? = 2 ]
  ((SECONDS - start <= $1 + 3)) || fail "it took $((SECONDS - start)) s"
}

test_total_time_bounds_the_tests_and_the_search() {
  build magic -DFIXED
  expect_within 1 -- sleep 1000
  expect_json $SUMMARY '.exit == 2 and .error == "--total-time ran out while the tests were running"'
  expect_within 6 --time 1h --without calls -- ./program seed
  # On a busy machine, gcovr may not make it.
  expect_json $SUMMARY '.stats.cases > 0 and (.exit == 0 or (.error | contains("being counted")))'
  expect_nothing_left
}

test_inputs_past_the_limit_are_skipped() {
  build magic -DFIXED
  for number in 1 2 3 4 5; do printf 'abcdefg%s' $number >seed$number; done
  # shellcheck disable=SC2016 # for the inner shell
  capped 0 symtest run --runs 20 --max-inputs 2 -- sh -c 'for seed in seed?; do ./program $seed; done'
  expect_json $SUMMARY '.inputs.explored == 2 and (.inputs.skipped | length > 0 and all(.reason | contains("--max-inputs")))'
}

run_test "$@"
