#!/usr/bin/env bash
# The whole path from `make symtest` to the reports, on the example and on stb_image.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

test_the_planted_bug_is_found_reported_and_replayed() {
  cp -r "$REPO/examples/checksum" "the source"
  local before replay
  before=$(tar --sort=name -c "the source" | sha256sum)
  cmake -S "the source" -B "b é" -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  cd "b é"
  expect_status 2 make symtest SYMTEST_RUNS=2000
  expect_output "heap-buffer-overflow in read_name at src/packet.c:23"
  replay=$(sed -n 's/^ *replay *//p' "$WORK/output")
  expect_json $SUMMARY '.exit == 1 and .inputs.explored == 1 and .inputs.skipped == [] and .stats.runs == 2000 and
    .coverage.before.branches == {covered: 15, total: 30} and .coverage.after.branches.covered >= 26 and
    [.findings[] | [.status, .file, .line, .function]] == [["confirmed", "src/packet.c", 23, "read_name"]]'
  expect_equal "$(xmllint --xpath 'count(//failure[contains(., "read_name")])' symtest-out/junit.xml)" 1
  xmllint --noout symtest-out/coverage/cobertura.xml
  expect_equal "$(head -c 4 "symtest-out/$(jq -r '.findings[0].case' $SUMMARY)")" PKT1
  expect_nothing_left
  expect_status 0 ctest --no-tests=error
  cd "$WORK"
  expect_status 1 bash -c "$replay"
  expect_output "read_name at src/packet.c:23"
  expect_equal "$(tar --sort=name -c "the source" | sha256sum)" "$before"
}

test_stb_image_gains_coverage() {
  cmake -S "$REPO/tests/fixtures/stb-image" -B b -G Ninja \
    -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  # Whether the search also finds one of stb_image's own bugs is left open.
  local status=0
  SYMTEST_RUNS=6000 SYMTEST_JOBS=1 SYMTEST_IGNORE=undefined,hang SYMTEST_WITHOUT=calls \
    ninja -C b symtest >ninja.log || status=1
  expect_json b/$SUMMARY ".exit == $status and .inputs.explored == 4 and
    (.coverage.before.branches.covered | . > 0 and . < 600) and .coverage.after.branches.covered >= 1000 and
    .stats.solved.invert > 0 and .stats.solved.jigsaw > 0"
}

# outcome FILE FLAG...: writes what a new run ends with, less its timings. The run must find the bug.
outcome() {
  rm -rf symtest-out
  expect_status 1 symtest run --runs 1500 "${@:2}"
  expect_json $SUMMARY '.stats.runs == 1500 and .stats.cases > 1 and .stats.traces > 0 and .findings[0].id != null'
  jq '[.exit, .findings, .coverage, .stats.solved, .stats.traces]' $SUMMARY >"$1"
  sha256sum symtest-out/cases/* >>"$1"
}

test_a_seed_repeats_a_run_exactly() {
  cmake -S "$REPO/examples/checksum" -B . -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make >make.log
  local jobs
  for jobs in 3 1; do
    outcome first --seed 5 --jobs $jobs
    outcome again --seed 5 --jobs $jobs
    expect_silent diff first again
  done
  outcome other --seed 6 --jobs 1
  expect_status 1 diff first other
}

test_paths_may_have_spaces_quotes_and_accents() {
  local project="$WORK/Zoë's café" out='the "out" é'
  cp -r "$REPO/examples/checksum" "$project"
  edit "$project/CMakeLists.txt" 's/reads_hello/"reads \\"héllo\\""/'
  cmake -S "$project" -B "$project/b d" -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  expect_status 2 make -C "$project/b d" symtest SYMTEST_RUNS=1500 SYMTEST_OUT="$out"
  expect_json "$project/b d/$out/summary.json" '.exit == 1 and .findings[0].test == "reads \"héllo\""'
  expect_status 1 sh -c "$(jq -r '.findings[0].replay' "$project/b d/$out/summary.json")"
  expect_status 0 symtest export -C "$project/b d" --out "$out" "$project/tests/générés"
  expect_json "$project/tests/générés/.generated-tests.json" '.units | length > 0'
}

test_branches_that_the_optimiser_folds_away_are_kept() {
  build folded -O2
  explore 0 3000
  expect_json $SUMMARY '.coverage.after.lines | .total > 0 and .covered == .total'
  rm -r symtest-out
  explore 0 3000 --without recount
  expect_json $SUMMARY '.coverage.after.lines | .covered > 0 and .covered < .total'
}

test_a_changed_run_has_all_the_cores_of_its_test() {
  [ "$(nproc)" -gt 1 ] || skip "there is only one core"
  build cores
  explore 1 100 --without mutation
  expect_findings abort:confirmed
}

test_z3_solves_what_the_other_stages_cannot() {
  build mixer
  explore 0 10000 --without z3
  explore 1 10000
  expect_json $SUMMARY '.stats.solved.z3 > 0'
}

test_z3_alone_can_stand_in_for_the_other_stages() {
  build magic
  explore 1 100 --without jigsaw,mutation
  expect_json $SUMMARY '.stats.solved | .z3 > 0 and .invert == 0 and .jigsaw == 0'
}

run_test "$@"
