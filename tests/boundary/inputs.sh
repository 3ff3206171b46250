#!/usr/bin/env bash
# Literals as inputs, through the whole product: planted bugs are confirmed, and a correct library
# is never blamed for what a changed literal makes its test do.
# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

export SYMTEST_WITHOUT=calls # these tests are about the inputs that a project has

FIXTURES=$REPO/tests/boundary/fixtures
SUMMARY=symtest-out/summary.json

# explore STATUS RUNS [-- COMMAND...]
explore() {
  local status=$1 runs=$2
  shift 2
  expect_status "$status" symtest run --runs "$runs" --seed 1 --jobs 1 "$@"
}

# expect_findings STATUS FUNCTION...: exactly these functions have a finding of that status.
expect_findings() {
  local status=$1 found
  shift
  found=$(jq -r ".findings[] | select(.status == \"$status\") | .function" $SUMMARY | cut -d'(' -f1 | sort -u)
  diff <(printf '%s\n' "$@" | sort) - <<<"$found" ||
    fail "not the $status findings wanted:"$'\n'"$(cat "$WORK/output")"
}

test_each_form_of_literal() {
  local project=$FIXTURES/forms
  export SYMSAN_ROOT=$project
  symsan-cc -O2 -c "$project/src/planted.c" "$project/tests/forms.c"
  symsan-c++ -O2 -std=c++17 "$project/tests/forms_cxx.cpp" planted.o forms.o -o forms
  explore 1 8000 -- ./forms
  local planted
  mapfile -t planted < <(nm -j planted.o | grep '^bug_[a-z_]*$')
  [ "${#planted[@]}" -gt 0 ] || fail "planted.o has no function named bug_*"
  expect_findings confirmed "${planted[@]}"
  expect_findings unconfirmed doubt_in_integer doubt_in_double
}

# framework NAME FUNCTION_SUFFIX...
framework() {
  local name=$1 wanted=()
  shift
  cmake -S "$FIXTURES/frameworks" -B . -G Ninja -DFRAMEWORK="$name" \
    -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >configured
  ninja >built || fail "$(cat built)"
  explore 1 $((3000 * $#))
  for suffix; do wanted+=("parse_$suffix" "print_$suffix"); done
  expect_findings confirmed "${wanted[@]}"
}

test_plain_assert() { framework assert assert; }
test_home_made_macros() { framework macros macros; }
test_included_source() { framework included included; }
test_header_only() { framework header header; }
test_unity() { framework unity unity; }
test_cmocka() { framework cmocka cmocka; }
test_check() { framework check check; }

test_googletest() {
  framework gtest gtest gtest_fixture gtest_values
  expect_status 0 symtest list
  expect_output '"one"'
  ! grep -F '"Words"' "$WORK/output" || fail "the name of an instantiation is listed"
}

test_catch2() { framework catch2 catch2; }
test_doctest() { framework doctest doctest; }

build_misuse() {
  SYMSAN_ROOT=$FIXTURES/misuse symsan-cc -O2 "$FIXTURES/misuse/"{src/list.c,"tests/$1.c"} -o "$1"
  echo nw >expected.txt
  printf '[1,2]' >list.txt
}

# misuse ROW: one way for a test to misuse the library, alone so that no other hides it.
misuse() {
  build_misuse misuse
  explore 0 3000 -- ./misuse "$1"
  expect_json $SUMMARY '.inputs.explored > 0 and .stats.runs >= 1000'
}

test_a_test_that_depends_on_the_clock_is_skipped() {
  build_misuse clock
  explore 2 100 -- ./clock
  expect_json $SUMMARY '.findings == [] and any(.inputs.skipped[]; .reason | contains("flaky"))'
}

test_an_accessor_whose_assertion_is_turned_off_is_not_blamed() {
  export SYMSAN_ROOT=$FIXTURES/release
  symsan-cc -O2 -DNDEBUG "$FIXTURES"/release/{src/value.c,tests/release.c} -o release
  explore 0 500 -- ./release
  expect_findings unconfirmed value_first
}

test_plugins_that_are_loaded_after_the_input_is_used() {
  export SYMSAN_ROOT=$FIXTURES/plugins
  symsan-cc -O1 -shared -fPIC -DNAME=bug_in_usual -DKEY="'u'" "$FIXTURES/plugins/src/plugin.c" -o usual.so
  symsan-cc -O1 -shared -fPIC -DNAME=bug_in_rare -DKEY="'r'" "$FIXTURES/plugins/src/plugin.c" -o rare.so
  symsan-cc -O1 "$FIXTURES"/plugins/{src/host.c,tests/plugins.c} -o plugins
  explore 1 600 -- ./plugins
  expect_findings confirmed bug_in_usual bug_in_rare
}

test_results_that_vary_do_not_end_the_run() {
  export SYMSAN_ROOT=$FIXTURES/results
  symsan-cc -O1 "$FIXTURES"/results/{src,tests}/results.c -o results
  explore 1 2000 -- ./results
  expect_findings confirmed bug_after_{unsigned,hash,char,count}
}

test_text_of_a_variadic_function() {
  export SYMSAN_ROOT=$FIXTURES/variadic
  symsan-cc -O1 "$FIXTURES"/variadic/{src/pack.c,tests/variadic.c} -o variadic
  explore 1 4000 -- ./variadic
  expect_json $SUMMARY '[.findings[] | [.function, .status]] == [["bug_in_remark", "confirmed"]]'
  expect_json $SUMMARY '[.inputs.skipped[] | [.origin, .reason]] == [["tests/variadic.c:7", "used as a format"]]'
}

# The test also closes all descriptors first, and writes a file in each run.
test_hit_counts_with_a_shared_library() {
  export SYMSAN_ROOT=$FIXTURES/outputs
  symsan-cc -shared -fPIC "$FIXTURES/outputs/src/grade.c" -o libgrade.so
  symsan-cc "$FIXTURES/outputs/tests/outputs.c" -L. -lgrade -Wl,-rpath,"$WORK" -o outputs
  explore 0 500 -- ./outputs
  expect_json symtest-out/results.json '.files[0].functions == [["grade", 1, [1, 4]]]'
}

# The library aborts once a changed input has made it remove, write and include other files.
test_paths_and_include_directives_do_no_harm() {
  export SYMSAN_ROOT=$FIXTURES/paths
  symsan-cc -O1 "$FIXTURES"/paths/{src/script.c,tests/paths.c} -o paths
  mkdir d
  for name in a b c; do echo "kept $name" >d/$name; done
  explore 1 1500 -- ./paths
  expect_findings confirmed run_script
  expect_json $SUMMARY 'any(.inputs.skipped[]; .origin == "tests/paths.c:8" and .reason == "used as a path")'
  expect_equal "$(find d -type f | sort | xargs cat)" $'kept a\nkept b\nkept c'
}

run_test "$@"
