#!/usr/bin/env bash
# Relations that tests assert, and exceptions that escape: which are findings, and what is kept.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

use_fixture() {
  cp -r "$REPO/tests/properties/fixtures/$1/." .
  touch symtest.ini
}

# build_planted STYLE BUGGY: makes ./program, and names its test's source in SOURCE.
build_planted() {
  local compiler=symsan-cc more=()
  SOURCE=tests/words_test.c
  case $1 in
  unity) more=(tests/unity.c) ;;
  cmocka) more=(-lcmocka) ;;
  check) read -ra more < <(pkg-config --libs check) ;;
  googletest) more=(-lgtest_main -lgtest) ;;
  catch2) more=(-lCatch2WithMain) ;;
  doctest)
    "$LLVM_BIN/clang++" -DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN -x c++ -c /usr/include/doctest/doctest.h -o main.o
    more=(main.o)
    ;;
  esac
  case $1 in googletest | catch2 | doctest) compiler=symsan-c++ SOURCE=tests/words_test.cpp ;; esac
  symsan-cc -O1 "-DBUGGY=$2" -c src/words.c
  "$compiler" -w "-DUSE_$1" "$SOURCE" words.o "${more[@]}" -o program
}

# search STATUS RUNS [FLAG...]
search() {
  expect_status "$1" symtest run --runs "$2" --jobs 1 --without calls,failures --ignore leak "${@:3}" -- ./program
}

# expect_at_marks FILE WORD KIND STATUS: the findings are just those, one at each line that ends with the word.
expect_at_marks() {
  local lines
  lines=$(grep -nE "(/\*|//) $2" "$1" | cut -d: -f1 | paste -sd,)
  expect_json $SUMMARY "[.findings[].line] | sort == [$lines]"
  expect_json $SUMMARY ".findings | all(.file == \"$1\" and .kind == \"$3\" and .status == \"$4\")"
}

planted() {
  use_fixture planted
  build_planted "$1" 1
  search 1 3000
  expect_at_marks "$SOURCE" broken broken-property confirmed
  expect_json $SUMMARY '[.findings[].message | split(",")[0]] | unique == ["a copy differs from its original",
    "a round trip changes the value", "the order of the arguments matters", "two ways to one result differ"]'
}

test_optionals_arrays_and_negated_sides() {
  use_fixture values
  symsan-c++ -std=c++20 src/values.cpp tests/values_test.cpp -o program
  search 1 6000
  expect_at_marks tests/values_test.cpp broken broken-property confirmed
}

# With no search to speak of, only the other test's text can break these.
test_a_relation_is_tried_on_the_inputs_of_other_tests() {
  use_fixture planted
  edit tests/words_test.c 's/"weights"/"#weights"/g'
  build_planted assert 1
  search 1 1
  expect_json $SUMMARY '.findings | map(.function + ":" + .status) ==
    ["test_round_trip_through_buffers:confirmed", "test_copy:confirmed"]'
}

test_a_correct_library_is_green() {
  use_fixture planted
  build_planted helpers 0
  search 0 3000
  expect_json $SUMMARY '.findings == []'
}

# shellcheck disable=SC2016 # the backquotes are part of the message
test_a_finding_is_shown_kept_suppressed_and_turned_off() {
  use_fixture planted
  build_planted assert 1
  search 1 3000
  expect_output 'a round trip changes the value, in `SAME_TEXT(back, "a,b c");`: one side is "", the other "\\"'
  expect_output 'one side is {"#", 7}, the other {"#"}'
  local id
  id=$(jq -r '.findings[] | select(.function == "test_copy").id' $SUMMARY)
  expect_equal "$(cat "symtest-out/cases/$id")" "#"
  for report in junit.xml findings.sarif index.html summary.md; do
    grep -qF 'a copy differs from its original' "symtest-out/$report" || fail "$report lacks it"
  done

  edit tests/words_test.c '1s/^/\n\n/'
  build_planted assert 1
  expect_status 1 symtest replay "$id"
  expect_output "Finding $id, confirmed: broken-property in test_copy at tests/words_test.c:30"
  expect_status 0 symtest replay --suppress "$id" "$id"
  expect_output "Finding $id, suppressed"
  expect_status 0 symtest replay --ignore broken-property "$id"
  expect_status 0 symtest replay --without properties "$id"
  expect_output "no fault"
  build_planted assert 0
  expect_status 0 symtest replay "$id"
  expect_output "no fault"
}

test_shards_merge() {
  use_fixture planted
  build_planted assert 1
  for shard in 1 2; do search 1 2000 --shard $shard/2 --out shard$shard; done
  expect_status 1 symtest merge shard1 shard2
  expect_at_marks "$SOURCE" broken broken-property confirmed
}

test_relations_for_canonical_or_valid_input_are_not_confirmed() {
  use_fixture conditional
  symsan-cc src/texts.c tests/texts_test.c -o program
  search 0 12000
  expect_at_marks tests/texts_test.c '[a-z]' broken-property unconfirmed
  while IFS=: read -r line doubt; do
    expect_json $SUMMARY ".findings[] | select(.line == $line).doubt | startswith(\"$doubt\")"
  done < <(grep -n '; /\* ' tests/texts_test.c | sed -E 's,:.*/\* (.*) \*/,:\1,')
}

test_a_broken_round_trip_is_not_exported_as_the_expected_result() {
  use_fixture export-roundtrip
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >cmake.log
  make -C b >make.log
  expect_status 1 symtest run -C b --runs 1000 --jobs 1 --without calls,failures
  expect_json b/$SUMMARY '.findings | map([.kind, .status, .file, .line]) ==
    [["broken-property", "confirmed", "tests/lib_test.cpp", 2]]'
  expect_output 'one side is {""}, the other {";"}'
  expect_status 0 symtest export -C b "$WORK/tests/generated"
  expect_output "1 expected to fail"
  expect_status 0 grep -h -A5 'Expected to fail: broken-property' tests/generated/*_test.cpp
  expect_output 'CHECK(load(save(note)) == note);'
}

test_a_standard_exception_that_escapes_is_unconfirmed() {
  use_fixture escapes
  symsan-c++ -std=c++17 src/fields.cpp tests/fields_test.cpp -o program
  search 0 3000
  expect_at_marks src/fields.cpp escapes uncaught-exception unconfirmed
  expect_output "std::stoi throws, and the exception leaves the library"
  local id
  id=$(jq -r '.findings[] | select(.function | startswith("read_port")).id' $SUMMARY)
  expect_equal "$(cat "symtest-out/cases/$id")" ":"
  expect_status 0 symtest replay "$id"
  expect_output "Finding $id, unconfirmed: uncaught-exception"
}

run_test "$@"
