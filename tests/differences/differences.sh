#!/usr/bin/env bash
# --diff from end to end: what differs from the base revision, what does not, and what is said when
# that revision cannot be had.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

OUT=b/symtest-out
SUMMARY=$OUT/summary.json

commit_all() {
  git init -q p
  git -C p add -A
  git -C p -c user.name=test -c user.email=test@example.invalid commit -q -m "$1"
}

# start FIXTURE [CMAKE-ARGUMENT...]: commits it in p, and configures b.
start() {
  cp -r "$REPO/tests/differences/fixtures/$1" p
  commit_all base
  cmake -S p -B b -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" "${@:2}" >cmake.log
}

# compare STATUS [FLAG...]
compare() {
  make -C b >make.log
  expect_status "$1" symtest run -C b --runs 1500 --jobs 1 --without failures --diff HEAD "${@:2}"
}

# expect_differences "CALL: BEFORE -> AFTER"...: there are just these.
expect_differences() {
  local found
  found=$(jq -r '.differences | sort_by(.line)[] | "\(.call): \(.before) -> \(.after)"' $SUMMARY)
  expect_equal "$found" "$(printf '%s\n' "$@")"
}

snapshot() { find p -printf '%p %T@\n' | sort; }

test_a_moved_boundary_is_shown_and_a_mended_overflow_is_fixed() {
  start diff-boundary
  make -C b >make.log
  expect_status 1 symtest run -C b --runs 500 --jobs 1 --without calls
  local id
  id=$(jq -r '.findings[0].id' $SUMMARY)
  edit p/src/lib.cpp 's/> 90/> 91/; s/& 7/\& 3/'
  compare 0 --without calls
  expect_json $SUMMARY '.differences | sort_by(.line) | map([.function, .before, .after]) ==
    [["valid(int)", "false", "true"], ["tag(char const*)", "crashes: stack-buffer-overflow", "0"]]'
  expect_output "valid(91)"
  expect_json $SUMMARY '.differences[] | select(.line == 2) | .input_source == "percent = 91" and (.input | contains("[\\x00"))'
  expect_output "Fixed     $id, stack-buffer-overflow in tag(char const*) at src/lib.cpp"
  expect_json $SUMMARY ".comparison.fixed[0].id == \"$id\" and .findings == []"
  expect_equal "$(od -An -td4 "$OUT/$(jq -r '.differences[] | select(.line == 2).case' $SUMMARY)" | xargs)" 91
  expect_status 0 symtest export -C b "$WORK/p/generated" --without calls --max-tests 2
  expect_status 0 cat p/generated/*_test.cpp
  expect_output "valid(int) changed at src/lib.cpp:2. Before: false. After: true."
  expect_output "CHECK(valid(91));"
}

test_each_kind_of_outcome_is_compared_and_reported() {
  start shop -DBUILD_SHARED_LIBS=ON
  edit p/src/shop.c 's/> 61258/>= 61258/; s/\*= 1000/*= 1024/; s/high = 20/high = 21/; s/"internal/"in|ternal/
    s/this way up/fragile/; s/? 11 :/? 10 :/'
  touch p/src/noise.c
  local before
  before=$(snapshot)
  compare 1 --no-differences --runs 12000
  expect_equal "$(snapshot)" "$before"
  expect_json $SUMMARY '.differences | sort_by(.line) | map(.function) ==
    ["price", "parse_count", "range_of", "receipt", "label", "cart_total"]'
  expect_json $SUMMARY '.differences | sort_by(.line) | (.[1].after | test("^\\*value = \\d+$"))
    and (del(.[1]) | map(.before + " -> " + .after)) == ["9 -> 14", "result.high = 20 -> result.high = 21",
      "prints \"internal\\n\" -> prints \"in|ternal\\n\"", "prints \"this way up\" -> prints \"fragile\"", "11 -> 10"]'
  expect_json $SUMMARY '.differences[] | select(.function == "cart_total").calls | contains("cart_add(cart, 12);")'
  expect_output "price(20417)"
  expect_output "no differences FAILED: 6 differences from HEAD in"
  grep -qF '| <code>price(20417)</code> | <code>9</code> | <code>14</code> | <code>src/shop.c:13</code> |' \
    <(sed 's/&#40;/(/; s/&#41;/)/; s/&#58;/:/; s/&#46;/./' $OUT/summary.md) || fail "$(cat $OUT/summary.md)"
  expect_equal "$(grep -c 'id="difference-' $OUT/index.html)" 6
  expect_equal "$(xmllint --xpath 'count(//testcase[@classname="symtest.differences"]/skipped)' $OUT/junit.xml)" 6
  expect_json $OUT/findings.sarif '[.runs[0].results[] | select(.ruleId == "difference")
    | .locations[0].physicalLocation.region.startLine] | sort == [13, 21, 28, 34, 39, 53]'
  [ ! -e $OUT/.base ] || fail "the base's build is left behind"

  expect_status 0 symtest merge -C b --out merged symtest-out
  expect_json b/merged/summary.json '(.differences | length) == 6 and .comparison.programs == "all"'
  compare 0 --without differences,calls --runs 1 --no-differences
  expect_json $SUMMARY '.differences == [] and .comparison == null'
}

test_a_change_that_no_branch_leads_to_is_placed_in_the_called_function() {
  start shop
  echo 'int tax(int rate);' >>p/include/shop.h
  printf '%s\n' 'static volatile int is_exempt;' 'int tax(int rate) {' '  if (is_exempt) {' \
    '    if (rate) return 0;' '  }' '  return 19;' '}' >>p/src/shop.c
  commit_all tax
  edit p/src/shop.c 's/weight \* 3/3 * weight/; s/return 19/return 20/'
  compare 0
  expect_json $SUMMARY '.differences | map([.function, .line]) == [["tax", 64]]'
}

test_cxx_results_and_exceptions_are_compared() {
  start shapes
  edit p/src/shapes.cpp 's/> 2/> 3/; s/pentagon/pentagram/; s/< 3/< 2/; s/60, 60}/60, 61}/; s/invalid_argument/range_error/'
  compare 0 --without calls
  expect_differences 'Shape::kind(3): Kind::Solid -> Kind::Flat' \
    'name_of[abi:cxx11](5): "pentagon" -> "pentagram"' 'corners(2): std::nullopt -> 2' \
    'angles(3): {60, 60, 60} -> {60, 60, 61}' \
    'checked(1): throws std::invalid_argument -> throws std::range_error'
}

test_a_refactoring_shows_no_difference_whatever_the_noise() {
  start shop
  git -C p mv src/noise.c src/details.c
  edit p/CMakeLists.txt 's/noise/details/'
  edit p/src/details.c 's|^static unsigned char seed;|/* It moves every line. */\n&|; s/&report, 1,/\&report, 2,/'
  edit p/src/shop.c 's/^  int total;/  long unused[8];\n&/; s/cart->additions++/cart->additions += 2/
    s/weight \* 3 + 7 > 61258/weight > 20417/'
  sleep 1 # __TIME__ changes too
  compare 0 --no-differences
  expect_json $SUMMARY '.differences == [] and .comparison.runs > 1000 and .comparison.programs == "all"'
  expect_output "Compared  no difference from HEAD in"
  expect_output "; 3 of 3 changed lines reached"
}

test_findings_are_old_or_brought_in_and_new_functions_are_left_out() {
  start shop
  edit p/src/shop.c 's/code\[1\] & 3/code[1] \& 7/'
  commit_all "an old fault"
  edit p/src/shop.c "s/\*= 1000/*= (int[2]){10, 100}[text[1] - 'i']/"
  echo 'int discount(int price);' >>p/include/shop.h
  echo 'int discount(int price) { return price / 2; }' >>p/src/shop.c
  edit p/tests/shop_test.c 's/"4"/"40"/; s/^  cart_free/  passed \&= discount(4) == 2;\n&/'
  compare 1 --runs 4000
  expect_output "shop_test cannot be compared with HEAD, since today's tests do not build with its library"
  expect_output "undeclared function 'discount'"
  expect_json $SUMMARY '.comparison.programs == "part" and any(.differences[]; .function == "parse_count")'

  git -C p checkout -q tests
  edit p/tests/shop_test.c 's/"4"/"40"/'
  compare 1 --runs 10
  expect_json $SUMMARY '[.findings[] | [.function, .age]] | unique == [["lookup", "old"], ["parse_count", "new"]]'
  expect_output "age     brought in by this change"
}

test_a_broken_property_has_an_age_too() {
  start ../../properties/fixtures/export-roundtrip
  echo 'int unused() { return 0; }' >>p/src/lib.cpp
  compare 1 --without calls
  expect_json $SUMMARY '.findings | map([.kind, .age]) == [["broken-property", "old"]]'
}

test_a_revision_that_git_lacks_leaves_the_rest_of_the_run() {
  start shop
  make -C b >make.log
  local run=(symtest run -C b --runs 10 --jobs 1 --without "calls,failures" --diff origin/main)
  expect_status 0 "${run[@]}"
  expect_output "--diff origin/main is left out, since git lacks that revision"
  expect_json $SUMMARY '.comparison.programs == "none" and .coverage.after.lines.covered > 0'
  expect_status 1 "${run[@]}" --no-differences
}

test_libtool_builds_the_base_too() {
  cp -r "$REPO/tests/differences/fixtures/shop" p
  commit_all base
  expect_status 0 autoreconf -i p
  edit p/src/shop.c 's/> 61258/>= 61258/'
  mkdir b
  (cd b && expect_status 0 symsan-configure ../p/configure)
  expect_status 0 make -C b symtest SYMTEST_RUNS=1500 SYMTEST_JOBS=1 SYMTEST_DIFF=HEAD SYMTEST_WITHOUT=calls,failures
  expect_differences 'price(20417): 9 -> 14'
}

test_a_program_with_no_test_code_is_compared_by_output_and_status() {
  mkdir -p p/src
  printf '%s\n' '#include <stdio.h>' 'int main(void) {' '  int first = getchar();' \
    "  if (first == 'q') return 3;" '  puts("ready");' "  if (first == 'v') puts(\"version 1\");" '  return 0;' '}' >p/src/tool.c
  commit_all base
  edit p/src/tool.c 's/return 3/return 4/; s/version 1/version 2/'
  cd p
  symsan-cc src/tool.c -o tool
  expect_status 0 symtest run --runs 300 --jobs 1 --diff HEAD -- sh -c 'echo hello | ./tool'
  SUMMARY=symtest-out/summary.json
  expect_differences 'main: exits with 3 -> exits with 4' 'main: prints "ready\nversion 1\n" -> prints "ready\nversion 2\n"'
}

run_test "$@"
