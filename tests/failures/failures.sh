#!/usr/bin/env bash
# Failed allocations and I/O from end to end: which faults are findings, and what is kept.
# shellcheck source=../engine/engine.sh
. "$(dirname "$0")/../engine/engine.sh"

SUMMARY=b/symtest-out/summary.json

# build_project FIXTURE [CMAKE-ARGUMENT...]
build_project() {
  cp -r "$REPO/tests/failures/fixtures/$1/." .
  cmake -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" "${@:2}" >cmake.log
  make -C b >make.log
}

# expect_findings_of_failures KIND:FUNCTION...: there are just these, all confirmed.
expect_findings_of_failures() {
  expect_json $SUMMARY "[.findings[] | select(.cause == \"failure\")] | all(.status == \"confirmed\")
    and (map(.kind + \":\" + .function) | sort | join(\" \")) == \"$*\""
}

planted=(SEGV:note_blank descriptor-leak:file_first_byte double-free:note_free double-free:note_render
  heap-use-after-free:note_new leak:note_append leak:note_copy leak:note_expand leak:pool_probe
  short-read:file_sum)

id_in() { jq -r ".findings[] | select(.function == \"$1\").id" $SUMMARY; }

test_the_tests_own_calls_show_each_planted_fault() {
  build_project planted -DBUILD_SHARED_LIBS=ON
  expect_status 1 symtest run -C b --runs 3000 --jobs 1 --without calls
  expect_findings_of_failures "${planted[@]}"
  expect_output "when an allocation fails, the library returns an error"
  expect_json $SUMMARY '.findings[] | select(.function == "note_free")
    | .failure.message == "strdup fails" and .failure.stack[0].function == "note_rename"'
  expect_json $SUMMARY '.findings[] | select(.function == "note_expand").input.after | contains("{home}")'
  expect_json $SUMMARY '.coverage.files[0] | .failure_branches > 8 and (.failure_lines | index(17) != null)'
  grep -qF '<th>Only with a failure</th>' b/symtest-out/index.html || fail "the page does not mark them"

  local leak rename
  leak=$(id_in note_copy) rename=$(id_in note_free)
  edit src/notes.c 's/^struct note {/static void *unused(void) { return malloc(1); }\n\n&/'
  edit src/notes.c '/^int note_rename/,/^}/{/free(note->title)/d; s/  note->title = fresh/  free(note->title);\n&/}'
  make -C b >make.log
  expect_status 1 symtest replay -C b "$leak"
  expect_output "Finding $leak, confirmed: leak in note_copy"
  expect_output "when    strdup fails"
  expect_status 0 symtest replay -C b "$rename"
  expect_output "no fault"

  expect_status 1 symtest run -C b --runs 10 --jobs 1 --without calls,failures
  expect_json $SUMMARY "any(.findings[]; .id == \"$leak\") and .coverage.files[0].failure_branches > 8
    and [.fixed[].id] == [\"$rename\"] and all(.findings[]; .state == \"known\")"
  rm -r b/symtest-out
  expect_status 0 symtest run -C b --runs 10 --jobs 1 --without calls,failures
  expect_json $SUMMARY '.failures.runs == 0 and .coverage.files[0].failure_branches == 0'
}

test_new_calls_fail_too_and_shards_merge() {
  build_project planted
  printf '%s\n' '#include "notes.h"' 'int main(void) { note_free(note_new("a:b")); }' >tests/check.c
  make -C b >make.log
  for shard in 1 2; do
    expect_status 1 symtest run -C b --runs 1500 --jobs 1 --shard $shard/2 --out part$shard
  done
  expect_status 1 symtest merge -C b part1 part2
  expect_json $SUMMARY '[.findings[] | select(.cause == "failure" and .status == "confirmed").function]
    | contains(["note_copy", "note_render", "note_free", "note_blank"]) and all(test("^(note_tag|pool_[id])") | not)'
  expect_json $SUMMARY '.findings[] | select(.function == "note_copy").calls | [scan("note_[a-z]+\\(")] | length <= 3'
  expect_json $SUMMARY '.coverage.files[0].failure_branches > 5 and .failures.allocations.returns > 5'
  local id
  id=$(id_in note_render)
  expect_status 1 symtest replay -C b "$id"
  expect_output "Finding $id, confirmed: double-free in note_render"
}

policy() {
  local -A said=([returns]="returns an error" [aborts]="aborts or exits" [longjmps]=longjmps
    [never_checks]="does not check")
  build_project policies -DPOLICY="$1"
  local without=calls
  [ "$1" = longjmps ] || without=z3
  expect_status 0 symtest run -C b --runs 300 --jobs 1 --without $without
  expect_json $SUMMARY '.findings == []'
  expect_output "when an allocation fails, the library ${said[$1]}"
}

test_bad_alloc_counts_only_where_the_library_catches_it() {
  build_project cxx
  expect_status 0 symtest run -C b --runs 300 --jobs 1
  expect_json $SUMMARY '.findings == [] and .failures.allocations.throws == 1 and .failures.allocations.passes_bad_alloc > 1'
  rm -r b
  build_project cxx -DCMAKE_CXX_FLAGS=-DCATCHES
  expect_status 1 symtest run -C b --runs 300 --jobs 1 --without calls
  expect_findings_of_failures "double-free:Shelf::~Shelf()" "leak:Shelf::tryPair()"
}

run_test "$@"
