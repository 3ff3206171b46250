#!/usr/bin/env bash
# A changed run reaches nothing outside its scratch directory, and its own files still work.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

describe_precious() {
  find precious -printf '%p %y %s %m %U %T@ %n\n' | sort
  cat precious/{appended,replaced,truncated,removed,renamed,linked,kept}
}

test_a_changed_run_does_no_harm() {
  build harm -w
  mkdir -p precious/empty
  for name in appended replaced truncated removed renamed linked kept; do echo "$name" >precious/$name; done
  local before
  before=$(describe_precious)
  sleep 100 >sleep.log 2>&1 &
  export VICTIM=$!
  explore 1 200
  expect_findings abort:confirmed
  expect_status 1 symtest replay
  kill "$VICTIM" || fail "another process was signalled"
  expect_equal "$(describe_precious)" "$before"
}

test_a_test_sees_its_own_changes_to_files() {
  build own_files
  echo old >real
  explore 1 200
  expect_findings abort:confirmed
  expect_equal "$(cat real)" old
  expect_silent find . -name 'early*' -o -name 'made*' -o -name 'temporary-*'
}

refused_without() {
  build magic
  local lacking=("$BUILD/tests/engine/deny-call" "$1")
  expect_status 2 "${lacking[@]}" symtest run --runs 200 -- ./program seed
  expect_output "offers no $2"
  expect_output --unconfined
  expect_json $SUMMARY '.exit == 2'
  expect_status 2 "${lacking[@]}" symtest doctor
  expect_output "offers no $2"
  expect_status 1 "${lacking[@]}" symtest run --runs 200 --unconfined -- ./program seed
  expect_findings abort:confirmed
}

test_it_refuses_without_landlock() { refused_without landlock_create_ruleset Landlock; }
test_it_refuses_without_seccomp() { refused_without seccomp seccomp; }

test_it_works_where_a_container_refuses_other_calls() {
  build magic
  for call in personality ptrace pidfd_open; do
    rm -rf symtest-out
    expect_status 1 "$BUILD/tests/engine/deny-call" $call symtest run --runs 200 -- ./program seed
    expect_findings abort:confirmed
  done
}

run_test "$@"
