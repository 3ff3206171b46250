#!/usr/bin/env bash
# Whatever a test or an input is called, and whatever it holds, it stays text in every report.
# shellcheck source=commits.sh
. "$(dirname "$0")/commits.sh"

UNTIDY=$'\e[31m\xff\x01]]><img src=x>&amp;|`"'

# CTest allows a name once in each directory.
add_untidy_test() {
  mkdir "$1"
  printf 'add_test(NAME [=[%s]=] COMMAND %s)\n' "$UNTIDY" "$2" >"$1/CMakeLists.txt"
  echo "add_subdirectory($1)" >>CMakeLists.txt
}

test_untidy_names_and_inputs_stay_text() {
  start 1
  plant_bug 1 range
  rm tests/1.record
  printf 'Fa\036%s ' "$UNTIDY" >"1$UNTIDY"
  add_untidy_test first "check [=[$PWD/1$UNTIDY]=]"
  add_untidy_test second "cat [=[$PWD/1$UNTIDY]=] missing"
  commit "$UNTIDY" 2>"$WORK/commit.log"
  explore 1 800
  cd $OUT
  for file in "$WORK/output" junit.xml findings.sarif summary.json summary.md index.html history.jsonl; do
    iconv -f UTF-8 -t UTF-8 "$file" >"$WORK/converted"
    [ -s "$file" ] || fail "$file is empty"
    ! grep -l $'[\e\x01]' "$file" || fail "a raw control byte"
  done
  expect_equal "$(xmllint --xpath 'concat(count(//testcase[@classname = "symtest.tests"][contains(@name, "]]><img")]),
    count(//failure), count(//img), count(//testcase[@name = preceding-sibling::testcase/@name]))' junit.xml)" 2200
  expect_json summary.json '[.tests[].name, .findings[0].test, .findings[0].input.origin, .findings[0].input.before]
    | length == 5 and all(contains("\\x1b[31m\\xff\\x01]]><img src=x>&amp;"))'
  expect_json findings.sarif '.runs[0].results | length == 1 and (.[0].message.text | contains("img src=x"))'
  expect_equal "$(xmllint --html --xpath 'concat(count(//img), contains(//body, "]]><img src=x>&amp;"))' \
    index.html 2>"$WORK/html.log")" 0true
  grep -q 'img src' summary.md || fail "summary.md lacks the name"
}

run_test "$@"
