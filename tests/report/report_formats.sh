#!/usr/bin/env bash
# The files and screens, from made-up results.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_summary_has_the_promised_keys() {
  report typical
  expect_json out/summary.json '.format == 1 and .exit == 1 and .inputs.explored == 1
    and (.inputs.skipped | map({origin, reason})) == [{origin: "tests/io.c:40", reason: "used as a path"}]
    and (.findings[0] | {id, status, kind, file, line, function, case}) == {id: "3f9a01c2",
      status: "confirmed", kind: "heap-buffer-overflow", file: "src/tlv.c", line: 41,
      function: "read_name", case: "cases/3f9a01c2"}
    and (.findings | map(.status)) == ["confirmed", "unconfirmed", "suppressed"]
    and (.stats | {runs, cpu_seconds, solved})
      == {runs: 1000, cpu_seconds: 9.8, solved: {invert: 40, jigsaw: 9, z3: 1}}'
}

test_junit_fails_for_a_confirmed_finding_alone() {
  report typical
  expect_xpath out/junit.xml 'count(/testsuites/testsuite/testcase[@classname][@name][@time])' 8
  expect_xpath out/junit.xml 'concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped, count(//failure))' 81041
  expect_xpath out/junit.xml 'string(//testcase[failure]/@file)' src/tlv.c
  expect_xpath out/junit.xml 'count(//failure[contains(@message, "src/tlv.c:41")]
    [contains(., @message)][contains(., "symtest replay")])' 1
}

test_an_early_failure_is_reported() {
  report '{exit: 2, error: "no tests: turn on BUILD_TESTING"}'
  expect_output "symtest: no tests: turn on BUILD_TESTING"
  expect_xpath out/junit.xml 'string(//testcase/error/@message)' "no tests: turn on BUILD_TESTING"
  expect_json out/summary.json '.exit == 2 and .findings == [] and .inputs.explored == 0
    and .coverage.after.branches == {covered: 0, total: 0}'
  report '{}'
  expect_xpath out/junit.xml 'count(//testcase)' 1
}

test_a_finding_may_lack_nearly_everything() {
  report '{findings: [finding("00000000"; "confirmed") + {kind: null, message: null, stack: [],
    place: frame(null; null; 0), case_path: null, replay: null, before: "", after: ""}]}'
  expect_output "fault in an unknown place"
  expect_xpath out/junit.xml 'count(//failure)' 1
  expect_json out/findings.sarif '[.. | select(. == "" or . == null)] == []'
}

test_untidy_text_stays_text() {
  report 'untidy | .tests += [unit("a"; "passed"), unit("a"; "passed"), unit("a (2)"; "passed")]'
  expect_xpath out/junit.xml 'count(//testcase[@name = preceding-sibling::testcase/@name] | //img)' 0
  expect_xpath out/junit.xml 'count(//testcase[contains(@name, "]]></script>")])' 11
  expect_json out/summary.json '.tests[0].name | startswith("\\x1b[31m\\xff\\xef\\xbf\\xbf\\x0a]]>")'
  driver out load=results.in list >>output
  for file in output out/*.*; do
    iconv -f UTF-8 -t UTF-8 "$file" >converted
    expect_no_match -l $'\033' "$file"
  done
}

test_sarif_is_as_github_wants_it() {
  mkdir project
  touch project/file
  git init -q .
  commit first >name
  report "typical | .root = \"$WORK/project\" | .findings[0].place.file = \"src/a b%.c\"
    | .findings[1].place.file = \"/usr/include/x.h\""
  expect_json out/findings.sarif '.version == "2.1.0" and (.runs[0] |
    (.tool.driver.rules | map(select(.shortDescription.text and .fullDescription.text and .help.text).id))
      == (.results | map(.ruleId))
    and (.results | map([.level, .partialFingerprints.primaryLocationLineHash, (.locations[].physicalLocation
                         | .artifactLocation.uri, .region.startLine)]))
      == [["error", "3f9a01c2:1", "project/src/a%20b%25.c", 41], ["note", "77c0ffee:1", "project/src/tlv.c", 41]])'
  report untidy
  expect_json out/findings.sarif '[.. | select(. == "" or . == null)] == []
    and (.runs[0] | (.tool.driver.rules | length) == 1 and (.invocations[0].executionSuccessful | not))'
}

test_markdown_holds_no_markup_of_the_users() {
  report typical
  grep -qF '<code>read_name at src/tlv.c:41</code>' out/summary.md || fail "$(cat out/summary.md)"
  report 'untidy | .findings = [limit(50; .findings[0] | .stack = [limit(99; .place | repeat(.))] | repeat(.))]'
  expect_no_match -E '<img|</script|`|\|\*|\]\]' out/summary.md
  grep -q 'And 45 more' out/summary.md || fail "the findings were not limited"
  [ "$(wc -c <out/summary.md)" -lt 65536 ] || fail "too long for a comment"
}

test_captured_output_is_capped() {
  report '{tests: [range(300) | unit("t"; "failed") + {output: ("first" + "&" * 30000 + "last")}]}'
  [ "$(stat -c %s out/junit.xml)" -lt 15000000 ] || fail "junit.xml is too large"
  expect_xpath out/junit.xml 'count(//failure[contains(., "first")][contains(., "left out")][contains(., "last")])' 300
}

test_the_screen_shows_how_to_act_on_a_finding() {
  report typical
  expect_output "2 passed, 1 skipped"
  expect_output "skipped tests/io.c:40: used as a path"
  expect_output "heap-buffer-overflow in read_name at src/tlv.c:41"
  expect_output 'after   "TLV1\x01\xffhello\x00" (12 bytes)'
  expect_output "#1 tlv_parse at src/tlv.c:88"
  expect_output "symtest replay symtest-out/cases/3f9a01c2"
  expect_no_match -e Untraced -e Hard output
  expect_status 0 driver out load=results.in finish=verbose
  expect_output "crc at src/crc.c:9: inline assembly"
  expect_output "Hard branches"
  expect_output "verify at src/sign.c:30"
}

test_new_findings_come_first_and_known_ones_take_a_line() {
  report mixed
  local order="cccccccc dddddddd aaaaaaaa bbbbbbbb eeeeeeee"
  expect_equal "$(grep -Po '^Finding \K\w+' output | xargs)" "$order"
  expect_equal "$(grep -Po '^Finding \K\w+' out/summary.md | xargs)" "$order"
  expect_equal "$(grep -Po '^  replay .*/\K\w+' output | xargs)" "cccccccc dddddddd"
  expect_output "Findings  2 new, 2 known, 1 fixed, 1 suppressed"
  expect_output "Fixed     ffffffff, leak in load(std::string) at src/io.cpp"
  expect_output "3 confirmed findings (1 new)"
  expect_output "after   months = 0"
  grep -qF 'after: <code>months = 0' out/summary.md || fail "$(cat out/summary.md)"
  expect_json out/summary.json '(.findings | map(.state)) == ["known", "known", "new", "new", "new"]
    and (.fixed | map(.function)) == ["load(std::__cxx11::basic_string<char, std::allocator<char> >)"]'
  expect_json out/findings.sarif '[.runs[0].results[].baselineState] == ["unchanged", "unchanged", "new", "new"]'
  expect_status 0 driver out load=results.in finish=verbose
  expect_equal "$(grep -Po '^  replay .*/\K\w+' output | xargs)" "$order"
}

test_the_screen_stays_short_for_a_large_project() {
  report 'typical | .tests = [range(2000) | unit("t\(.)"; "failed")]
    | .inputs += [range(3000) | skipped("t.c:\(.)"; "reason \(. % 30)"), source("t.c:\(.)"; "t")]
    | .findings = [.findings[0] + {before: ("a" * 9000), after: ("a" * 5000 + "Z" + "a" * 3999)}]'
  expect_output "skipped 100: reason 0 (such as t.c:0)"
  expect_output 'aaaZaaa'
  [ "$(wc -l <output)" -le 40 ] || fail "$(cat output)"
  expect_status 0 driver out load=results.in list
  expect_output "t.c:2999  skipped: reason 29"
}

test_an_unwritable_directory_is_named() {
  touch out
  expect_status 2 driver out finish
  expect_output "cannot write out/"
}

run_test "$@"
