#!/usr/bin/env bash
# --corpus shares inputs with fuzzers, in both directions, while both run.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

has_shared_three() {
  [ "$(find "$1" -type f \( -name 'symtest-*' -o -path '*/symtest/queue/*' \) | wc -l)" -ge 3 ]
}

has_shared_the_password() { grep -rl 'password!' "$1" | grep symtest; }

# exchange DIRECTORY FILE [COMMAND...]: once symtest is under way, writes the password to that file of the shared
# corpus, and waits until symtest shares a candidate that it has made from it, and the command succeeds.
exchange() {
  symtest run --time 4m --jobs 1 --corpus "$1" -- ./program seed >run.log &
  local pid=$!
  await $pid has_shared_three "$1"
  printf password. >"$2"
  await $pid has_shared_the_password "$1"
  [ $# -le 2 ] || await $pid "${@:3}"
  kill -TERM $pid
  wait $pid
  expect_json $SUMMARY '.coverage.after.lines | .total > 0 and .covered == .total'
}

test_libfuzzer_and_symtest_learn_from_each_other() {
  build shared
  "$LLVM_BIN/clang" -O1 -fsanitize=fuzzer -DFUZZER_CRASHES src/shared.c -o fuzzer
  mkdir 'a corpus'
  ./fuzzer -max_total_time=240 'a corpus' >fuzzer.log 2>&1 &
  local fuzzer=$!
  exchange 'a corpus' 'a corpus/told' grep -q "deadly signal" fuzzer.log
  wait $fuzzer || true
  grep -q 'deadly signal' fuzzer.log || fail "libFuzzer has not taken the solver's input"
}

test_afl_and_symtest_learn_from_each_other() {
  build shared
  AFL_QUIET=1 afl-clang-fast -O1 -fsanitize=fuzzer src/shared.c -o fuzzer
  mkdir -p seeds sync/other/queue
  cp seed seeds
  exchange sync sync/other/queue/id:000000
  rm -r sync/other
  AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_IMPORT_FIRST=1 \
    afl-fuzz -i seeds -o sync -M main -E 2000 -- ./fuzzer >afl.log
  ls sync/main/queue/*sync:symtest* || fail "AFL++ has taken nothing"
  sha256sum sync/symtest/queue/* >before
  explore 0 50 --corpus sync
  expect_silent sha256sum --check --quiet before
}

test_a_corpus_that_cannot_be_used_is_named() {
  build shared
  explore 2 10 --corpus seed/corpus
  expect_output "cannot use seed/corpus for --corpus: Not a directory"
}

run_test "$@"
