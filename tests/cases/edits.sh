#!/usr/bin/env bash
# Edits to a project lose no case, and no finding in silence.
# shellcheck source=project.sh
. "$(dirname "$0")/project.sh"

test_a_finding_outlasts_a_new_test_that_looks_alike() {
  add_test small "$(parses hello 4)"
  build_project
  run 1 300
  add_test large "$(parses howdy 64)"
  build_project
  run 1 1
  expect_json $SUMMARY '[.findings[].test] == ["small"]'
  rm -r symtest-out
  run 1 300
  expect_json $SUMMARY '[.findings[].test] == ["small"]'
}

# expect_states PARSE SCAN FIXED-IDS: of the findings in those two functions, where "-" is none.
expect_states() {
  expect_json $SUMMARY "[(\"parse\", \"scan\") as \$name | first(.findings[] | select(.function == \$name).state) // \"-\"]
    + [.fixed[].id] | join(\" \") == \"$*\""
}

edit_library() {
  edit library.c "$1"
  symsan-cc -O1 -c library.c
  build_project
}

test_a_finding_is_new_then_known_and_fixed_only_by_the_library() {
  add_test scans 'return scan("abc");'
  add_test small "$(parses hello 4)"
  build_project
  run 1 400
  expect_states new new

  BODIES[0]=$(parses hello 64)
  build_project
  run 0 1 --ignore 'global-*'
  expect_states - -
  expect_output "may not be fixed: only the tests have changed"

  BODIES[0]=$(parses hello 4)
  edit_library 's/memset(seen, 1/memset(seen, 2/' # which gives that finding another id
  run 1 1
  expect_states known known
  local scan
  scan=$(jq -r '.findings[] | select(.function == "scan").id' $SUMMARY)
  cp -r symtest-out third

  edit_library 's/memset(seen, 2/memset((char *)8, 2/'
  run 1 1 --ignore SEGV
  expect_states known -
  expect_output "may not be fixed: its case still does not run cleanly"

  BODIES[0]='return scan("hello");'
  edit_library 's/(char \*)8, 2, strlen(text) + sizeof seen/seen, 2, sizeof seen/'
  run 0 1
  expect_states - - "$scan"
  expect_output "Fixed     $scan, global-buffer-overflow in scan at library.c"
  expect_output "may not be fixed: its case no longer calls the function that led to it"

  # As in CI, the merge is into the last commit's cases. Then the fault comes back.
  rm third/results.json
  expect_status 0 symtest merge --out third symtest-out
  edit_library 's/2, sizeof seen/2, strlen(text) + sizeof seen/'
  run 1 1 --out third
  cp third/summary.json $SUMMARY
  expect_states - new
}

test_a_case_that_no_longer_fits_is_named_and_kept() {
  add_test loads 'return load("tests/data");'
  build_project
  run 1 400
  local id
  id=$(confirmed_ids)
  stored >before
  edit tests/data s/one/two/
  expect_status 2 symtest replay "$id"
  expect_output "not run: it no longer fits tests/data"
  run 0 1
  expect_output "cases/$id, a finding (heap-buffer-overflow), was not run"
  expect_json $SUMMARY '.fixed == []'
  run 1 400
  expect_status 1 symtest replay "$id"
  expect_kept before
}

test_cases_follow_a_renamed_test_and_function() {
  add_test scans.old 'return scan("abc");'
  build_project
  run 1 300
  local cases
  cases=$(ls $CASES)
  NAMES=(scans.new)
  build_project
  expect_status 1 symtest replay
  NAMES=(renamed)
  add_test first 'return 0;'
  build_project
  run 1 1
  expect_json $SUMMARY '.warnings == []'
  expect_equal "$(ls $CASES)" "$cases"
  expect_status 1 symtest replay
}

test_a_case_of_a_failing_test_is_not_called_stale() {
  add_test scans 'return scan("abc") || getenv("FAIL");'
  add_test parses "$(parses hello 64)"
  build_project
  run 1 300
  FAIL=1 run 3 1
  expect_output "was not run: its test fails before any change"
  edit CTestTestfile.cmake /parses/d
  FAIL=1 run 3 1
  expect_output "was not run: this run explored nothing"
}

test_a_merge_keeps_the_case_that_works() {
  add_test old 'return scan("abc");'
  build_project
  run 1 300
  stored >before
  NAMES=(new) BODIES=('return scan("other text");')
  build_project
  run 1 300 --out other
  rm symtest-out/results.json
  expect_status 1 symtest merge other
  expect_kept before
  expect_status 1 symtest replay "$(confirmed_ids)"
}

test_timeout_leaves_reports() {
  add_test scans 'return scan("abc");'
  build_project
  run 1 300
  run_until_timeout
  expect_findings global-buffer-overflow:confirmed
  expect_nothing_left
}

test_a_signal_to_the_group_spares_gcovr() {
  add_test scans 'return scan("abc");'
  build_project
  mkdir bin
  # shellcheck disable=SC2016 # for that script
  printf '#!/bin/bash\n[[ $* != *--json* ]] || ! mkdir "%s/sent" || kill -TERM -- -$PPID\nexec %s "$@"\n' \
    "$PWD" "$(command -v gcovr)" >bin/gcovr
  chmod +x bin/gcovr
  PATH=$PWD/bin:$PATH expect_status 0 setsid --wait symtest run --runs 1
  [ -d sent ] || fail "no signal was sent"
  expect_json $SUMMARY '.coverage.after.lines.covered > 0'
}

# The edits of the property test. Each may use `at`, the index of a random test, and `step`.
edit_add() {
  local bodies=("$(parses "word$step" 64)" "$(parses hello 4)" 'return scan("abc");' 'return load("tests/data");')
  add_test "added$step" "${bodies[RANDOM % 4]}"
}
edit_remove() {
  ((${#NAMES[@]} > 1)) || return 0
  NAMES=("${NAMES[@]:0:at}" "${NAMES[@]:at+1}")
  BODIES=("${BODIES[@]:0:at}" "${BODIES[@]:at+1}")
}
edit_reorder() {
  NAMES=("${NAMES[@]:at}" "${NAMES[@]:0:at}")
  BODIES=("${BODIES[@]:at}" "${BODIES[@]:0:at}")
}
edit_rename_test() { NAMES[at]=${NAMES[at]%%.*}.$step; }
edit_rename_function() { NAMES[at]=renamed$step; }
edit_literal() { [[ ${BODIES[at]} == *load* ]] || BODIES[at]=${BODIES[at]/(\"/(\"e}; }
edit_data() { printf '%s.inc\nline %s\n' $((RANDOM % 2)) "$step" >tests/data; }
edit_relink() { LINK_FLAGS=("-Wl,--defsym=unused=$step" "-Wl,-z,max-page-size=$((4096 << step % 3))"); }
edit_merge() {
  local shard
  for shard in 1 2; do
    rm -rf shard-$shard
    symtest run --runs 200 --jobs 1 --seed "$step" --shard $shard/2 --out shard-$shard >shard.log 2>&1 || [ $? = 1 ]
  done
  symtest merge shard-1 shard-2 >merge.log 2>&1 || [ $? = 1 ]
  expect_nothing_lost
}
edit_signal() {
  run_until_timeout
  expect_nothing_lost
}

# No edit mends a bug, so every finding that was ever confirmed must be accounted for.
expect_nothing_lost() {
  local id
  while read -r id; do
    expect_json $SUMMARY "any(.findings[]; .id == \"$id\" and .status == \"confirmed\") or
      any(.warnings[]; test(\"cases/$id, a finding .* was not run\"))"
  done <found
  expect_kept kept
  cp now kept
  confirmed_ids | sort -u - found -o found
}

# Each round makes every kind of edit once, in a random order. SEED and ROUNDS choose others and
# more. Most runs are too short to find anything again.
test_random_edits_lose_nothing() {
  RANDOM=${SEED:-1}
  add_test loads 'return load("tests/data");'
  add_test scans 'return scan("abc");'
  add_test small "$(parses hello 4)"
  build_project
  run 1 1000
  confirmed_ids >found
  expect_equal "$(wc -l <found)" 3
  stored >kept
  local step=0 at round edits pick
  for ((round = 0; round < ${ROUNDS:-1}; round++)); do
    edits=(add add remove reorder rename_test rename_function literal data relink merge signal)
    while ((${#edits[@]})); do
      step=$((step + 1)) at=$((RANDOM % ${#NAMES[@]})) pick=$((RANDOM % ${#edits[@]}))
      echo "step $step: ${edits[pick]} at ${NAMES[at]}"
      "edit_${edits[pick]}"
      edits=("${edits[@]:0:pick}" "${edits[@]:pick+1}")
      build_project
      pick=$((RANDOM % 4 ? 1 : 400))
      symtest run --runs $pick --jobs 1 >run.log 2>&1 || [ $? = 1 ] || fail "$(cat run.log)"
      expect_nothing_lost
    done
  done
}

run_test "$@"
