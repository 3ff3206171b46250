# shellcheck shell=bash
# Shared by the script tests. A script defines functions named test_*, and ends with `run_test "$@"`.
# CTest sets PREFIX (the product), BUILD (its build directory) and LLVM_BIN. Each test starts in an
# empty directory of its own, WORK, which KEEP=1 leaves behind.
#
# The status of $(...) is lost in an argument, so two commands that both fail would compare as equal.
# Assign the output to a variable first, or use expect_silent.
set -euo pipefail
shopt -s inherit_errexit

REPO=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export REPO PATH="$PREFIX/bin:$PATH"

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

skip() {
  printf 'SKIPPED: %s\n' "$*"
  exit 77
}

# expect_status STATUS COMMAND...: runs it, with both outputs in $WORK/output.
expect_status() {
  local wanted=$1 status=0
  shift
  "$@" >"$WORK/output" 2>&1 || status=$?
  [ "$status" = "$wanted" ] || fail "exit $status, not $wanted, from: $*"$'\n'"$(cat "$WORK/output")"
}

# expect_output TEXT: the last command under expect_status printed it.
expect_output() {
  [[ -n $1 && $1 != *$'\n'* ]] || fail "expect_output takes one line of text, not '$1'"
  grep -qF -- "$1" "$WORK/output" || fail "no '$1' in:"$'\n'"$(cat "$WORK/output")"
}

# expect_equal ACTUAL WANTED
expect_equal() {
  [ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# expect_silent COMMAND...: it succeeds, and prints nothing.
expect_silent() {
  local printed
  printed=$("$@" 2>&1) || fail "exit $? from: $*"$'\n'"$printed"
  expect_equal "$printed" ""
}

# expect_json FILE FILTER: the file holds one JSON document, of which the filter gives `true` and
# nothing else. Mind that a missing member is null, which equals null and is less than any number.
expect_json() {
  local text verdict
  text=$(cat -- "$1") || fail "cannot read $1"
  verdict=$(jq --slurp "if length == 1 then [.[0] | ($2)] | unique == [true]
    else error(\"\(length) documents, not one\") end" <<<"$text") || verdict=false
  [ "$verdict" = true ] || fail "not true: $2, of $1:"$'\n'"$text"
}

# edit FILE SED-ARGUMENT...: changes the file in place, and fails if that changes nothing.
edit() {
  local before
  before=$(cksum <"$1")
  sed -i "${@:2}" "$1"
  [ "$(cksum <"$1")" != "$before" ] || fail "$1 is not changed by: ${*:2}"
}

run_test() {
  [ $# -gt 0 ] || fail "name a test to run"
  WORK=$(mktemp -d)
  [ -n "${KEEP:-}" ] || trap 'rm -rf "$WORK"' EXIT
  cd "$WORK"
  "$@"
}
