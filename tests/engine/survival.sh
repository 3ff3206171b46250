#!/usr/bin/env bash
# Killed at any moment, or with the disk full, a run loses nothing, and the next one goes on.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# A project with a finding, cases, and a line of history from an earlier state of its source.
start_with_history() {
  build ladder -DBELOW=1
  explore 1 300 "$@"
  build ladder
  echo >>src/ladder.c
}

# stored OUT: what must never be lost. Each case of the ladder has a branch of its own.
stored() {
  expect_json "$1/cases/index.json" '.cases | length > 0'
  jq -r --arg out "$1" '"\($out)/cases/\(.cases[].id)"' "$1/cases/index.json" | xargs -d '\n' sha256sum
  jq -r .commit "$1/history.jsonl" | grep .
}

# expect_kept LISTING OUT
expect_kept() {
  stored "$2" >now
  expect_status 1 grep -vxFf now "$1"
}

# Each run has new cases to store. Half of the kills come late, when it does that. KILLS sets their
# number.
test_kills_at_random_moments_lose_nothing() {
  start_with_history
  cp -r symtest-out first
  stored symtest-out >before
  local run=(symtest run --runs 100 --jobs 1 -- ./program seed) start=${EPOCHREALTIME/./} pid status kills=0 tries=0
  expect_status 1 "${run[@]}"
  local whole=$((${EPOCHREALTIME/./} - start))
  stored symtest-out >now
  [ "$(wc -l <now)" -gt $(($(wc -l <before) + 1)) ] || fail "a whole run stores nothing new"
  RANDOM=1
  while [ $kills -lt "${KILLS:-12}" ]; do
    ((++tries <= 30 * ${KILLS:-12})) || fail "only $kills of $tries kills came before the run had ended"
    if ((kills % 2)); then rm -r symtest-out && cp -r first symtest-out; fi
    stored symtest-out >before
    "${run[@]}" >run.log &
    pid=$!
    sleep "$((whole * (RANDOM % 2 ? RANDOM % 1000 : 600 + RANDOM % 400)))e-9"
    kill -KILL $pid 2>kill.log || true
    status=0
    wait $pid 2>kill.log || status=$?
    case $status in
    137) kills=$((kills + 1)) ;;
    1) ;; # it ended first, with its finding
    *) fail "exit $status from a run that was not killed: $(cat run.log)" ;;
    esac
    expect_nothing_left
    expect_kept before symtest-out
  done
  expect_status 1 "${run[@]}"
  expect_kept before symtest-out
}

is_sleeping() { [[ $(left_behind) = *sleeping-program* ]]; }

test_a_kill_ends_the_tests_that_were_running() {
  build magic
  cp "$(command -v sleep)" sleeping-program
  symtest run -- sh -c './sleeping-program 600 & wait' >run.log &
  local pid=$!
  await $pid is_sleeping
  kill -KILL $pid
  expect_nothing_left
}

# With less and less room left, until one run has enough.
fill_the_disk() {
  mkdir disk
  mount -t tmpfs -o size=4m disk disk
  trap 'umount disk' EXIT
  start_with_history --out disk/out
  stored disk/out >before
  local room status refusals=0
  for room in 0 4 8 12 16 24 32 48 64 96 128 192 256 2048; do
    cat /dev/zero >disk/filler 2>fill.log || truncate -s "-${room}K" disk/filler
    status=0
    symtest run --runs 100 --jobs 1 --out disk/out -- ./program seed >output 2>&1 || status=$?
    rm disk/filler
    [[ $status = [12] ]] || fail "exit $status with $room KB free: $(cat output)"
    if grep -q 'No space left' output; then
      refusals=$((refusals + 1))
    else
      [ $status = 1 ] || fail "with $room KB free, the cause is not named: $(cat output)"
      expect_json disk/out/summary.json '.exit == 1 and .coverage.before.lines.covered > 0'
    fi
    expect_kept before disk/out
    stored disk/out >before
  done
  [[ $refusals -gt 2 && $status = 1 ]] || fail "$refusals runs met a full disk, and the last gave $status"
}

test_a_full_disk_loses_nothing() {
  unshare --map-root-user --mount true || skip "this user may not mount a small disk"
  unshare --map-root-user --mount bash "$REPO/tests/engine/survival.sh" in_directory "$WORK" fill_the_disk
}

in_directory() (
  WORK=$1
  cd "$WORK"
  "$2"
)

run_test "$@"
