#!/usr/bin/env bash
# Coverage counts the code under test alone, and all reports agree on it.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# cover [STEP...]: reports on src/kind.c.
cover() { driver out root=project file=src/kind.c "$@" cover=cases finish; }

test_before_is_the_suite_and_after_adds_the_cases() {
  build_project
  count suite ./program a
  count cases ./program b
  touch stamp output
  expect_status 0 cover
  expect_output "branches 1 of 6 (16.7%) before, 3 of 6 (50.0%) after"
  expect_equal "$(find . -type f -newer stamp | grep -vE '^./(out/|output$)' || true)" ""
  expect_coverage before "4/9 1/6"
  expect_coverage after "6/9 3/6"
  expect_json out/summary.json '.coverage.files | map([.file, .new_lines]) == [["src/kind.c", [4, 5]]]'
  grep -q 'text\[0\] == ' out/coverage/index.kind.c.*.html || fail "the page has no source"
}

test_a_header_outside_the_root() {
  local stb=$REPO/tests/fixtures/stb-image
  coverage_cc -I/usr/include/stb -c "$stb"/*.c
  coverage_cc ./*.o -lm -o program
  count suite ./program "$stb"/seeds/*
  expect_status 0 driver out root="$stb" file=/usr/include/stb/stb_image.h cover finish
  "$LLVM_BIN/llvm-cov" gcov -b -c -t --gcda="suite/$PWD/decode.gcda" decode.gcno >listing
  local branches
  branches="$(grep -c '^branch.*taken [1-9]' listing)/$(grep -c '^branch' listing)"
  expect_coverage after "$(jq -r '.coverage.before.lines | "\(.covered)/\(.total)"' out/summary.json) $branches"
  expect_json out/summary.json '.coverage.files | map(.file) == ["/usr/include/stb/stb_image.h"]'
}

test_a_file_in_several_objects_counts_once() {
  build_project
  ln -s project alias
  coverage_cc -c alias/src/kind.c -o again.o
  coverage_cc again.o main.o -o second
  count suite ./program a
  count suite ./second b
  expect_status 0 cover
  expect_coverage after "6/9 3/6"
}

test_sources_of_one_name_are_told_apart() {
  cp -r "$FIXTURES/project" 'a "é" b'
  mv 'a "é" b/tests/main.c' 'a "é" b/tests/kind.c'
  (cd 'a "é" b/src' && coverage_cc -c kind.c -o "$WORK/library.o")
  (cd 'a "é" b/tests' && coverage_cc -c kind.c -o "$WORK/test.o")
  coverage_cc library.o test.o -o program
  count suite ./program a
  expect_status 0 driver out root='a "é" b' file=src/kind.c cover finish
  expect_coverage after "4/9 1/6"
}

test_test_code_in_a_file_under_test_is_left_out() {
  cp -r "$FIXTURES/project" project
  cat project/tests/main.c "$FIXTURES/project/src/kind.c" >project/src/kind.c
  coverage_cc -c project/src/kind.c
  coverage_cc kind.o -o program
  count suite ./program a
  expect_status 0 cover exclude=main
  expect_coverage after "4/9 1/6"
}

test_a_line_is_code_unless_it_is_unreached_braces() {
  cp -r "$FIXTURES/project" project
  printf '%s\n' 'void unused(int *p) {' '  /* code */ *p = 1;' '} /* not code */' >>project/src/kind.c
  measure a a
  expect_status 0 cover
  expect_coverage after "4/11 1/6"
}

test_exclusion_markers_hold_but_not_the_projects_gcovr_settings() {
  cp -r "$FIXTURES/project" project
  sed -i '6s|$| // GCOVR_EXCL_START|; 8s|$| // GCOVR_EXCL_STOP|; 4s|$| // \xff GCOVR_EXCL_BR_LINE|' project/src/kind.c
  printf 'exclude = .*\ncsv = %s/stray.csv\n' "$WORK" >project/gcovr.cfg
  build_project
  count suite ./program a
  expect_status 0 cover
  expect_coverage after "4/7 1/2"
  [ ! -e stray.csv ] || fail "the project's gcovr.cfg was used"
}

test_a_source_with_an_untidy_name_counts() {
  local name=$'<img src=x>\xff&.c'
  cp -r "$FIXTURES/project" project
  sed s/kind/other/ project/src/kind.c >"project/src/$name"
  build_project
  count suite ./program a
  expect_status 0 cover file="src/$name"
  expect_coverage after "4/$(jq .coverage.after.lines.total out/summary.json) 1/12"
  expect_no_match -rl '<img' out/coverage
}

test_a_configure_check_is_passed_over() {
  build_project
  count suite ./program a
  cp "suite/$PWD/kind.gcda" "suite/$PWD/conftest.gcda"
  expect_status 0 cover
  expect_no_match conftest output
}

test_no_data_and_no_lines_are_failures() {
  build_project
  expect_status 2 cover
  expect_output "no coverage data"
  count suite ./program a
  expect_status 2 driver out root=project file=src/other.c cover
  expect_output "0 of 0 lines"
}

test_data_of_another_build_is_a_failure() {
  build_project
  count suite ./program a
  echo 'int more(int x) { return x ? 1 : more(2); }' >>project/src/kind.c
  coverage_cc -c project/src/kind.c
  expect_status 2 cover
  expect_output "damaged or from an older build"
}

test_a_failed_run_leaves_no_older_coverage() {
  build_project
  count suite ./program a
  expect_status 0 cover
  report '{exit: 2, error: "no tests"}'
  [ ! -e out/coverage ] || fail "coverage/ is stale"
}

test_a_directory_of_the_users_is_not_replaced() {
  measure a b
  mkdir -p out/coverage
  echo mine >out/coverage/notes
  expect_status 2 cover
  expect_output "out/coverage: Directory not empty"
  report '{exit: 2, error: "no tests"}'
  expect_equal "$(cat out/coverage/notes)" mine
}

test_a_missing_or_old_gcovr_is_named() {
  expect_status 0 driver out tools
  expect_output "llvm-cov $("$LLVM_BIN/llvm-config" --version)"
  build_project
  count suite ./program a
  mkdir bin
  expect_status 2 env PATH="$WORK/bin" "$PREFIX/tests/report-driver" out root=project file=src/kind.c cover
  expect_output "install gcovr"
  printf '#!/bin/sh\necho gcovr 4.2\n' >bin/gcovr
  chmod +x bin/gcovr
  PATH=$WORK/bin:$PATH expect_status 2 driver out tools
  expect_output "gcovr 4.2 is too old"
}

run_test "$@"
