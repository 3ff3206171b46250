#!/usr/bin/env bash
# index.html, as headless Chromium shows it.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# look [FLAG...]: writes what probe.js sees to seen.json. The page's own policy forbids any script.
look() {
  {
    grep -v Content-Security-Policy out/index.html
    echo "<script>$(cat "$FIXTURES/probe.js")</script>"
  } >out/probed.html
  HOME=$WORK chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$WORK/profile" "$@" \
    --dump-dom "file://$WORK/out/probed.html" >dom 2>log || fail "$(cat log)"
  printf '%b' "$(sed -n 's|%|\\x|g; s|^<title>\(.*\)</title>$|\1|p' dom)" >seen.json
  [ -s seen.json ] || fail "probe.js reported nothing"
}

test_the_page_shows_everything_in_light_and_dark() {
  cp -r "$FIXTURES/project" project
  mkdir project/other # with a second file of the same name
  sed s/kind/other/ project/src/kind.c >project/other/kind.c
  ln -s ../other/kind.c project/src/other.c
  commit first >name
  measure a a
  driver out  "${COVER[@]}" history finish >output
  sed -i '5s|$| /* changed */|' project/src/kind.c
  commit second >name
  measure a b
  made_up typical
  driver out load=results.in root=project diff=HEAD~ file=other/kind.c "${COVER[@]}" history finish >output
  look
  expect_json seen.json '(.dark | not) and .contrast >= 4.5 and (.overflows | not) and .foreign == 0
    and .marked == ["\\x05", "\\xff"] and .stack[1] == "tlv_parse at src/tlv.c:88"
    and .plots == ["plot-run", "plot-commits", "plot-commits"]
    and (.text | contains("new cases 1") and contains("16.7% → 50.0% +33.3") and contains("2 lines"))
    and (.links | map(select(contains("/index.kind.c."))) | unique | length) == 2'
  jq -r '.links[]' seen.json | xargs -d '\n' ls >listed
  look --blink-settings=preferredColorScheme=0
  expect_json seen.json '.dark and .contrast >= 4.5'
}

test_a_merged_page_has_its_plot_and_each_findings_state() {
  cp -r "$FIXTURES/project" project
  measure a b
  for shard in 1 2; do
    made_up "mixed + {shard: $shard, shards: 2} | .findings[3].status = \"confirmed\"
      | .new_calls = {runs: 9, cases: 1, functions: [{place: frame(\"kind\"; \"kind.h\"; 1), use: \"not called\", reason: null}]}"
    driver $shard load=results.in "${COVER[@]}" finish >output
  done
  driver out merge=1,2 finish >output
  look
  expect_json seen.json '.plots == ["plot-run", "plot-run"] and .contrast >= 4.5
    and .findings == ["new open", "new open", "known", "known", "suppressed", "fixed"]
    and .marked == ["months = 12", "months = 0"] and .functions == ["not called"]
    and (.text | contains("tlv_free(t);\ntlv_size(t);") and contains("3 lines in kind at src/kind.c:6-8")
      and contains("if (text[0] == \u0027b\u0027) at line 4 to be false")
      and (contains("inline assembly") | not))'
}

test_untidy_text_stays_text_on_a_narrow_screen() {
  report untidy
  look --window-size=500,900
  expect_json seen.json '.foreign == 0 and (.overflows | not) and (.text | contains("<img src=x onerror="))'
}

run_test "$@"
