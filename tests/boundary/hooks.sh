#!/usr/bin/env bash
# The boundary pass and its hooks, heard through listener.c in place of the run server.
# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

OFFERS=$REPO/tests/boundary/fixtures/offers

# build COMPILER TEST FLAG...: the program `test`, in all flavours.
build() {
  local compiler=$1 source=$2
  shift 2
  export SYMSAN_ROOT=$OFFERS
  symsan-cc -O2 -fPIC -c "$OFFERS/src/lib.c"
  "$compiler" -O2 -w "$@" "$OFFERS/tests/$source" lib.o -o test
}

# Leaves what the listener heard in `heard`, without the first column, once all flavours agree on it.
listen() {
  for flavour in explored checked counted; do
    LD_PRELOAD=$BUILD/tests/boundary/libboundary-listener.so SYMSAN_TWIN=$flavour ./test \
      >printed 2>"$flavour" || fail "the $flavour flavour failed: $(cat "$flavour")"
    diff explored "$flavour" || fail "the $flavour flavour differs"
  done
  cut -d' ' -f2- explored >heard
}

expect_offers_as_marked() {
  listen
  awk -F ' +-> ' '/\/\/ -> / { for (i = 2; i <= NF; i++) print NR, $i }' "$OFFERS/tests/$1" |
    sort >marked
  sort heard | diff marked - || fail "the offers are not those marked in $1"
}

test_offers_in_c() {
  build symsan-cc offers.c -D_FORTIFY_SOURCE=2
  expect_offers_as_marked offers.c
}

test_offers_in_cxx() {
  build symsan-c++ offers.cpp -std=c++17
  expect_offers_as_marked offers.cpp
}

test_calls_are_recorded_however_they_are_made() {
  build symsan-c++ calls.cpp
  LISTEN_CALLS=1 listen
  expect_equal "$(paste -sd, heard)" \
    "0 zero,-1 negative,2 positive,3 positive,4 positive,5 unwound,6 unwound,7 positive,8 positive"
}

run_test "$@"
