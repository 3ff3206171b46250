#!/usr/bin/env bash
# New calls from end to end: which of their faults are findings.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

# explore_project FIXTURE STATUS RUNS [FLAG...]
explore_project() {
  cp -r "$REPO/tests/calls/fixtures/$1/." .
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make -C b >make.log
  SUMMARY=b/symtest-out/summary.json
  expect_status "$2" symtest run -C b --runs "$3" --jobs 1 "${@:4}"
}

# expect_findings_in STATUS FUNCTION...: just these have such findings, all from new calls but
# mode_border's, which the test's own number may show first. Any function of a label may be the one that meets its freed text.
expect_findings_in() {
  expect_json $SUMMARY "[.findings[] | select(.status == \"$1\")]
    | all(.cause == \"calls\" or .function == \"mode_border\")
      and (map(.function | sub(\"^label_.*\"; \"label\")) | unique | join(\" \")) == \"${*:2}\""
}

test_each_kind_of_parameter_shows_its_bug() {
  explore_project planted 1 30000
  expect_findings_in confirmed cell_width colour_weight count_escapes digit_name first_word_length \
    label month_days packet_kind queue_append scratch_sum slot_value ticket_punch
  expect_findings_in unconfirmed after_sign day_hours item_initial layout_column mode_border \
    pick_prime
  expect_json $SUMMARY '.misuses == [] and all(.inputs.used[]; .kind != "calls")
    and (.findings | map(select(.function == "day_hours")) | length) == 1'
  local id
  id=$(jq -r '.findings[] | select(.function == "queue_append").id' $SUMMARY)
  expect_status 1 symtest replay -C b "$id"
  expect_output "Finding $id, confirmed: heap-use-after-free in queue_append"
  jq -r ".findings[] | select(.id == \"$id\").calls" $SUMMARY >pasted.c
  expect_equal "$(grep -o 'queue_[a-z]*(' pasted.c | xargs)" "queue_new( queue_append( queue_empty( queue_append("
  "$LLVM_BIN/clang" -fsanitize=address -Iinclude pasted.c src/planted.c -o pasted
  expect_status 1 ./pasted
  expect_output heap-use-after-free
}

# pasted_fails FUNCTION SOURCE TEXT [LANGUAGE]: the program of its finding fails in the same way on its own.
pasted_fails() {
  jq -r ".findings[] | select(.function == \"$1\").calls" $SUMMARY >"pasted.${2##*.}"
  "$LLVM_BIN/clang" --driver-mode=g++ -w -fsanitize=address -Iinclude -x "${4:-c}" "pasted.${2##*.}" "$2" -o pasted
  expect_status 1 ./pasted
  expect_output "$3"
}

test_states_that_add_no_coverage_show_their_bugs() {
  explore_project states 1 8000 --without failures
  expect_findings_in confirmed escaped_size file_initial flags_highest greeting_size measure \
    row_drop tag_rename
  expect_findings_in unconfirmed peer_hash
  pasted_fails tag_rename src/states.c heap-use-after-free
}

test_a_huge_allocation_is_shown_unless_a_number_asks_for_it() {
  explore_project sizes 0 500 --without failures
  expect_findings_in unconfirmed 'load_file(char const*)'
  pasted_fails 'load_file(char const*)' src/sizes.cpp allocation-size-too-big c++
}

test_each_way_of_owning_ends_green() {
  explore_project owners 0 20000
  expect_json $SUMMARY 'all(.findings[]; .cause == "input" and .function == "knobs_total")
    and ([.coverage.files[].after.branches | .covered / .total >= 0.85] == [range(6) | true])'
}

test_a_returned_aggregate_keeps_its_string() {
  explore_project ../../properties/fixtures/export-roundtrip 0 1500 --without properties,failures
  expect_json $SUMMARY '.findings == []'
}

test_fields_and_vectors_are_numbers() {
  explore_project numbers 1 2000
  expect_json $SUMMARY '(.findings | map([.status, .cause, .kind])) == [
    ["confirmed", "calls", "integer-divide-by-zero"], ["unconfirmed", "input", "signed-integer-overflow"]]'
}

# Each argument of each call goes into a hash, so one that is lifted wrongly hides the bug.
test_sequences_grow_from_what_a_test_has_built() {
  explore_project grown 1 3000 --without solver
  expect_json $SUMMARY '[.findings[] | [.function, .cause]] == [["safe_label", "calls"]]
    and (.findings[0].calls | contains("open sesame") and (contains("not this one") | not))'
  expect_json $SUMMARY '[.new_calls.functions[] | select(.use != "called by the tests") | [.function, .use]]
    == [["safe_label", "called only by new calls"], ["safe_mix", "reached indirectly by the tests"]]'
  local first
  first=$(cd b/symtest-out/cases && cksum -- *)
  rm -r b/symtest-out
  expect_status 1 symtest run -C b --runs 3000 --jobs 1 --without solver
  expect_equal "$(cd b/symtest-out/cases && cksum -- *)" "$first"
  rm -r b/symtest-out
  expect_status 0 symtest run -C b --runs 3000 --jobs 1 --without solver,test-sequences
  expect_findings ""
}

test_sequences_grow_from_a_tests_classes() {
  explore_project grown_classes 1 3000 --without solver
  expect_json $SUMMARY '[.findings[] | [.status, .cause]] == [["confirmed", "calls"]]
    and (.findings[0].calls | contains("the green one") and contains("->paint("))'
  expect_json $SUMMARY '[.new_calls.functions[] | select(.use != "called by the tests") | .function] == ["Door::paint"]'
}

run_test "$@"
