#!/usr/bin/env bash
# Shards run side by side with no coordinator, and merge to the union of their results.
# shellcheck source=commits.sh
. "$(dirname "$0")/commits.sh"

# run_shards RUNS CHECKOUT...: a shard in each checkout, with its output moved to $WORK/shards/I.
run_shards() {
  mkdir "$WORK/shards"
  HOME=$WORK parallel --will-cite --jobs $(($# - 1)) \
    "symtest run -C {}/build --runs $1 --shard {#}/$(($# - 1)) --out out-{#}; mv {}/build/out-{#} ../shards/{#}" \
    ::: "${@:2}" >"$WORK/shards.log"
}

# Each of these lists something of the output directories named, once.
case_contents() { # not ids: where shards have other bytes for one finding, some get new ids
  for out; do
    jq -r '.cases[] | "\(.id) \(.input)"' "$out/cases/index.json" |
      while read -r id input; do echo "$input $(sha256sum <"$out/cases/$id")"; done
  done | sort -u
}
finding_ids() { for out; do jq -r '.findings[].id' "$out/summary.json"; done | sort -u; }
inputs() { for out; do jq -r '.inputs.used[].origin' "$out/summary.json"; done | sort -u; }
new_lines() {
  for out; do jq -r '.coverage.files[] | "\(.file):\(.new_lines[])"' "$out/summary.json"; done | sort -u
}

expect_union() {
  for list in case_contents finding_ids inputs new_lines; do
    $list "$@" >"$WORK/union"
    [ -s "$WORK/union" ] || fail "the shards have no $list"
    $list $OUT | diff "$WORK/union" -
  done
  expect_json $SUMMARY '.warnings == []'
}

test_four_shards_from_two_checkouts_merge_to_their_union() {
  start 4
  plant_bug 1 range
  plant_bug 4 table
  commit "Plant two bugs"
  git clone -q . "../other path"
  git clone -q . ../unbuilt
  build_project "$PREFIX"
  (cd "../other path" && build_project "$PREFIX")
  run_shards 800 . "../other path" . "../other path"
  expect_equal "$(jq -s -c 'map(.inputs.explored)' ../shards/*/summary.json)" '[1,1,1,1]'
  rm -rf "../other path"

  cd ../unbuilt
  expect_status 1 symtest merge --out $OUT ../shards/{1,2,3,4}
  expect_union ../shards/*
  expect_json $SUMMARY '(.findings | map(.file) | sort) == ["src/format_1.c", "src/format_4.c"]
    and .stats.runs == 3200 and .inputs.skipped == []'
  cp -r $OUT ../first
  expect_status 1 symtest merge --out $OUT ../shards/{1,2,3,4} ../first
  diff -r ../first $OUT
  rm -r build
  expect_status 0 symtest merge --out $OUT ../shards/{3,2}
  expect_output "only 2 of 4 shards"
  expect_status 1 symtest merge --out $OUT ../shards/{4,1}
  diff -r ../first $OUT

  # The merged cases serve the next commit, in yet another place.
  commit "Change nothing"
  explore 1 1 --no-drop
  expect_equal "$(finding_ids $OUT)" "$(finding_ids ../first)"
  expect_json $SUMMARY '.warnings == [] and (.gates | length == 2 and all(.passed))'
}

test_shards_share_an_input_when_there_are_too_few() {
  start 1
  plant_bug 1 range
  build_project "$PREFIX"
  run_shards 600 . . . .
  expect_status 1 symtest merge -C build ../../shards/{1,2,3,4}
  expect_union ../shards/*
  expect_json $SUMMARY '.inputs.explored == 1 and .stats.runs == 2400 and (.findings | length) == 1'
  cp -r $OUT ../first
  expect_status 1 env -C build sh -c "$(jq -r '.findings[0].replay' $SUMMARY)"
  rm -r $OUT
  expect_status 1 symtest merge -C build ../../shards/{4,3,2,1}
  diff -r ../first $OUT
}

test_init_writes_each_job() {
  for job in github:.github/workflows/symtest.yml gitlab:.gitlab/symtest.yml slurm:symtest-slurm.sh; do
    expect_status 0 symtest init --ci "${job%:*}"
    cmp "${job#*:}" "$REPO/templates/ci/${job%:*}".*
  done
  expect_status 2 symtest init --ci jenkins
  expect_output "choose github, gitlab or slurm"
}

run_test "$@"
