#!/usr/bin/env bash
# Flags, variables and symtest.ini: their order, their spellings and their errors.
# shellcheck source=engine.sh
. "$(dirname "$0")/engine.sh"

# refuses TEXT ARGUMENT...
refuses() {
  expect_status 2 symtest "${@:2}"
  expect_output "$1"
}

test_help_is_given_for_each_subcommand() {
  for subcommand in run list replay merge init doctor; do
    expect_status 0 symtest $subcommand --help
    expect_output "Usage: symtest $subcommand"
    expect_output "--time TIME (default 60)"
  done
  expect_status 0 symtest --help
  expect_status 2 symtest
  expect_output Subcommands
  expect_equal "$(ls)" output
}

test_bad_flags_name_the_cause() {
  refuses "Did you mean run?" rnu
  refuses "unknown flag --tiem. Did you mean --time?" run --tiem 5
  refuses "--time needs a value" run --time
  for value in 0 -1 abc 5x nan inf 1e99 ''; do refuses "--time: \"$value\" will not do" run --time "$value"; done
  for value in 0 -3 1.5 99999999999999999999; do refuses "--runs: \"$value\" will not do" run --runs=$value; done
  for value in 0/2 3/2 1 1/0 a/b; do refuses "I/N" run --shard $value; done
  refuses "cannot change to nowhere" run -C nowhere
  refuses "Put -- before" run ./tests.sh
  refuses "must be followed by" run --
  refuses "give some of solver, jigsaw" run --without solvr
  refuses "8 hexadecimal digits" run --suppress xyz
  refuses "only in symtest.ini" run --test-code x
  SYMTEST_JOBS=many refuses 'SYMTEST_JOBS: "many"' run
  refuses "Do \`symtest run\` first" replay
  touch file
  refuses "cannot make the directory file/out" run --out file/out
}

test_a_misspelt_kind_is_named() {
  refuses '--ignore: unknown kind of finding "leaks". Did you mean leak?' run --ignore hang,leaks
  printf 'ignore = hang\n  heap-bufer-overflow\n' >symtest.ini
  refuses 'symtest.ini:2: ignore: unknown kind of finding "heap-bufer-overflow"' run
  echo 'ignore = Undefined, *-overflow segv' >symtest.ini
  expect_status 0 symtest doctor
  [[ $(cat output) != *unknown* ]] || fail "$(cat output)"
  expect_status 0 symtest doctor --ignore qqqqqqqq
  expect_output 'warning: --ignore: unknown kind of finding "qqqqqqqq"'
}

test_doctor_checks_the_clang_that_is_used() {
  printf '#!/bin/sh\necho 15.0.6\n' >clang && chmod +x clang
  SYMSAN_CLANG=./clang refuses "missing  ./clang has version '15.0.6'" doctor
  SYMSAN_CLANG=./absent refuses "missing  cannot find ./absent" doctor
  expect_output SYMSAN_CLANG
  SYMSAN_CLANG=$LLVM_BIN/clang expect_status 0 symtest doctor
  expect_output "from SYMSAN_CLANG=$LLVM_BIN/clang"
  SYMSAN_ROOT=nowhere refuses "SYMSAN_ROOT: there is no directory nowhere" doctor
}

test_a_bad_file_names_the_line() {
  printf '# a comment\n\ntiem = 5\n' >symtest.ini
  refuses "symtest.ini:3: unknown key tiem. Did you mean time?" run
  printf 'seed = 1\r\njobs = none\r\n' >symtest.ini
  refuses 'symtest.ini:2: jobs: "none" will not do' run
  printf 'seed = 1\nsuppress = 08da3a75 xyz\n' >symtest.ini
  refuses 'symtest.ini:2: suppress: "08da3a75 xyz" will not do' run
  printf 'seed = 1\njust words\n' >symtest.ini
  refuses "symtest.ini:2: expected KEY = VALUE" run
  printf '# a comment\rseed = 1\r\rjobs = none\r' >symtest.ini
  refuses 'symtest.ini:4: jobs: "none" will not do' run
  printf 'suppress = 08da3a75\n\n  xyz # why\n' >symtest.ini
  refuses 'symtest.ini:3: suppress: "xyz" will not do' run
  printf 'without = z3\n  a::b c # why\n' >symtest.ini
  refuses 'symtest.ini:2: without: "a::b c" will not do' run
  for text in 'seed = 1\n' '# a comment\nseed = 1\n'; do
    printf '%b' "$text" | iconv -t UTF-16 >symtest.ini
    refuses "symtest.ini:1: " run
    expect_output "save the file as UTF-8"
  done
  printf 'seed = 1\n' | iconv -t UTF-16BE >symtest.ini # with no byte order mark
  refuses "symtest.ini:1: " run
  for line in 'seed\xc2\xa0= 7' 'out = o\xc2\xa0' 'test-code = a.c\xc2\xa0b.c'; do
    printf '%b\n' '# fine\xc2\xa0here' "$line" >symtest.ini
    refuses "symtest.ini:2: " run
    expect_output "no-break spaces"
  done
}

# Runs far enough to write a summary, in the directory that the settings choose.
seed_in() {
  expect_status 2 symtest run "${@:2}" -- true
  jq .seed "$1/summary.json"
  rm -r "$1"
}

test_the_file_is_read_as_people_save_it() {
  for text in 'seed=7\nout=o\n' '\xef\xbb\xbfseed = 7\r\nout = o\r\n' 'seed = 7\rout = o' \
    'seed = 7\nsuppress = 08da3a75\n  3f9a01c2 # too\nout = o\n' '# a comment\rseed = 7\rout = o\r' \
    "ignore = $(seq -s ' ' 20000)\nseed = 7\n  [more]\n  out = o" \
    '[symtest]\n  SEED : 7 ; seven\n\tOut = "o" # here\ntime = 2m\nTest_Timeout = 90 s\n'; do
    # shellcheck disable=SC2059 # the text is a format
    printf "$text" >symtest.ini
    expect_equal "$(seed_in o)" 7
  done
}

test_the_compiler_reads_the_file_as_symtest_does() {
  printf 'seed = 1\r  Test Code = %s # why\r' "'input.h'" >symtest.ini
  build magic
  expect_status 0 symtest list -- ./program seed
  expect_equal "$(grep -A1 '^Test code' output | grep -c src/input.h)" 1
}

test_the_manual_has_each_setting() {
  local names
  names=$(symtest --help | grep -oP '^  (--)?\K[a-z-]+(?= [A-Z=]|$)' | grep -vxE 'help|version|-C|export|merge')
  for name in $names; do
    grep -qF -- "\`$name\`" "$REPO/docs/settings.md" || fail "docs/settings.md lacks $name"
  done
}

test_a_flag_beats_a_variable_beats_the_file() {
  echo 'seed = 1' >symtest.ini
  expect_equal "$(seed_in symtest-out)" 1
  expect_equal "$(SYMTEST_SEED=2 seed_in symtest-out)" 2
  expect_equal "$(SYMTEST_SEED=2 seed_in symtest-out --seed 3)" 3
}

run_test "$@"
