#!/usr/bin/env bash
# A run that misbehaves costs that run, and never the engine.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

test_misbehaviour_costs_one_run() {
  build hostile -w
  explore 1 300 --run-timeout 0.5 --ignore leak,runaway-memory
  expect_findings abort:confirmed
  expect_json $SUMMARY '.stats.runs == 300 and .coverage.after.lines.covered > 2 * .coverage.before.lines.covered'
  expect_nothing_left
}

# stop_with SIGNAL
stop_with() {
  build magic -DFIXED
  symtest run --time 10m -- ./program seed >run.log &
  local pid=$!
  await $pid grep -qs exploring run.log
  expect_status 2 symtest run -- ./program seed
  expect_output "another symtest is using"
  kill "-$1" $pid
  wait $pid
  expect_json $SUMMARY '.exit == 0 and .coverage.after.lines.covered > 0'
  expect_nothing_left
}

test_sigterm_ends_the_search_and_the_reports_are_written() { stop_with TERM; }
test_ctrl_c_ends_the_search_and_the_reports_are_written() { stop_with INT; }

run_test "$@"
