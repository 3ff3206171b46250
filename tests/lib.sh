# shellcheck shell=bash
# Shared by the script tests. A script defines functions named test_*, and ends with `run_test "$@"`.
# CTest sets PREFIX (the product), BUILD (its build directory) and LLVM_BIN. Each test starts in an
# empty directory of its own, WORK, which KEEP=1 leaves behind.
set -euo pipefail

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
  grep -qF -- "$1" "$WORK/output" || fail "no '$1' in:"$'\n'"$(cat "$WORK/output")"
}

# expect_equal ACTUAL WANTED
expect_equal() {
  [ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

# expect_json FILE FILTER: jq finds the filter true.
expect_json() {
  jq -e "$2" "$1" >"$WORK/jq.out" || fail "not true: $2, of:"$'\n'"$(cat "$1")"
}

run_test() {
  WORK=$(mktemp -d)
  [ -n "${KEEP:-}" ] || trap 'rm -rf "$WORK"' EXIT
  cd "$WORK"
  "$@"
}
