#!/usr/bin/env bash
# What a released symtest wrote loads whole in this one. See fixtures/format-1/README.md.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

OLD=$REPO/tests/released/fixtures/format-1
OUT=build/symtest-out
SUMMARY=$OUT/summary.json
export SYMTEST_JOBS=1 GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

# Enters a checkout of the project at its second commit, with the exported directory.
check_out() {
  cp -r "$OLD/project" .
  cd project
  sh "$OLD/commit.sh" 1
  sh "$OLD/commit.sh" 2
  expect_json "$OLD/symtest-out/results.json" ".revision.commit == \"$(git rev-parse HEAD)\""
}

build() {
  cmake -B build -G Ninja -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >../cmake.log
  ninja -C build >../ninja.log
}

# Each of the seven cases finds its input, and each that stands for a finding shows it under its id.
expect_all_replayed() {
  expect_status 1 symtest replay -C build
  expect_output "Replayed 7 cases: 2 findings."
  expect_output "Finding 28706e53, confirmed: heap-buffer-overflow in label_shelf at src/parcel.c:11"
  expect_output "Finding 158a3019, suppressed: abort in zone_of at src/parcel.c:18"
  cp "$WORK/output" ../replay.log
  expect_status 1 grep -E 'stale|not run' ../replay.log
}

# expect_as_before FILTER: it gives the same of results.json as of the released one, and not null.
expect_as_before() {
  local before
  before=$(jq -ce "$1" "$OLD/symtest-out/results.json")
  expect_json $OUT/results.json "($1) == $before"
}

# One run is too few to find anything, so the findings and the coverage come from the stored cases.
expect_a_run_to_start_from_them() {
  expect_status 1 symtest run -C build --runs 1
  expect_json $SUMMARY '.warnings == [] and .inputs.explored == 3 and .inputs.skipped == []'
  expect_as_before '[.findings[] | [.id, .status, .kind, .place, .case_path, .after]] | sort'
  expect_as_before .after
}

test_the_output_directory_loads_whole() {
  check_out
  rm -r tests/generated
  build
  cp -r "$OLD/symtest-out" $OUT
  expect_all_replayed

  git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m "Go on"
  expect_a_run_to_start_from_them
  expect_silent diff -r --exclude index.json "$OLD/symtest-out/cases" $OUT/cases
  expect_json $OUT/cases/index.json ".cases | contains($(jq -c .cases "$OLD/symtest-out/cases/index.json"))"
  expect_json $SUMMARY ".baseline.commit == \"$(git rev-parse HEAD^)\""
  expect_json <(jq -s . $OUT/history.jsonl) \
    "length == 3 and (.[:2] | contains($(jq -cs . "$OLD/symtest-out/history.jsonl")))"
}

test_merge_reads_the_results() {
  check_out
  cp -r "$OLD/symtest-out" ../shard
  expect_status 1 symtest merge --out $OUT ../shard
  expect_json $SUMMARY '.warnings == [] and (.findings | length) == 2'
  expect_as_before '[.findings[] | [.id, .status, .kind, .message, .place, .stack, .before, .after]] | sort'
  expect_as_before '[.inputs[] | [.origin, .kind, .test, .size, .runs]] | sort'
  expect_as_before '[.tests[] | [.name, .status]] | sort'
  expect_as_before '[.before, .after, .stats.runs, (.files[] | .path, .lines, .functions)]'
  expect_silent diff -r --exclude index.json "$OLD/symtest-out/cases" $OUT/cases
}

test_the_exported_directory_loads_whole() {
  check_out
  build
  expect_all_replayed
  expect_a_run_to_start_from_them

  local manifest=tests/generated/.generated-tests.json cases='[.units[].tests[].case]' old
  old=$(jq -c "$cases" $manifest)
  expect_status 0 symtest export -C build ../tests/generated
  cp "$WORK/output" ../export.log
  expect_status 1 grep -E 'edited|stale|left as it is' ../export.log
  expect_json $manifest "$cases | contains($old)"
  expect_status 1 diff -rq --exclude index.json "$OLD/project/tests/generated/cases" tests/generated/cases
  ! grep -qv '^Only in tests/generated' "$WORK/output" || fail "$(cat "$WORK/output")"
  echo 'add_subdirectory(tests/generated)' >>CMakeLists.txt
  ninja -C build >../ninja.log
  expect_status 0 ctest --test-dir build -L generated --no-tests=error
}

run_test "$@"
