#!/usr/bin/env bash
# `symtest suppress`, on made-up results.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

FIRST='suppress = 3f9a01c2  # heap-buffer-overflow in read_name at src/tlv.c:41'
SECOND='suppress = 77c0ffee  # abort in read_name at src/tlv.c:41, unconfirmed'

suppress() { expect_status "$1" symtest suppress --out out "${@:2}"; }

# expect_appended CONTENT SEPARATOR LINE-END: all are formats of printf's.
# shellcheck disable=SC2059
expect_appended() {
  printf "$1" >symtest.ini
  suppress 0
  printf "$1$2$FIRST$3$SECOND$3" | cmp - symtest.ini
  suppress 0
  expect_output "Nothing to add"
}

test_open_findings_are_added_and_the_users_text_stays() {
  report typical
  expect_appended '' '' '\n'
  expect_appended '\xef\xbb\xbf' '' '\n'
  expect_appended '\xef\xbb\xbf# Zo\xc3\xab\r\n[ci]\r\ntime = 2m' '\r\n' '\r\n'
  expect_appended 'suppress = 11111111 ; ours\r  22222222\r' '' '\r'
  expect_appended '# suppress = 3f9a01c2 caf\xe9' '\n' '\n'
}

test_named_findings_are_added_once_or_not_at_all() {
  touch own.ini
  chmod 640 own.ini
  ln -s own.ini symtest.ini
  suppress 2
  expect_output "there is no run in out"
  report typical
  suppress 2 77c0ffee 12345678
  expect_output "has no finding 12345678"
  suppress 0 out/cases/77c0ffee 77C0FFEE
  expect_equal "$(stat -c %a own.ini) $(cat own.ini)" "640 $SECOND"
  printf 'Suppress =\n  3F9A01C2\n' >>own.ini
  suppress 0
  expect_output "Nothing to add"
}

test_untidy_names_stay_in_their_comment() {
  touch symtest.ini
  report untidy
  suppress 0
  suppress 0
  expect_output "Nothing to add"
  expect_equal "$(wc -l <symtest.ini)" 2
}

run_test "$@"
