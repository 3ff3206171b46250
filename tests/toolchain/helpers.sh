# shellcheck shell=bash
# What the tests of the toolchain share. Most of them build the fixture `words`, whose program
# prints the key (explored, checked or counted) of its own build variant and of its library's.
# shellcheck source=../lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export WORDS=$REPO/tests/toolchain/fixtures/words
export TOOLCHAIN=-DCMAKE_TOOLCHAIN_FILE=$PREFIX/share/symsan/symsan.cmake

# Puts the fixture's C files in the working directory.
copy_sources() {
  cp "$WORDS"/src/*.[ch] "$WORDS/tests/count.c" .
}

# expect_variants COMMAND...: in each variant, both the program and its library are of that variant.
expect_variants() {
  local printed key
  printed=$("$@") || fail "exit $? from: $*"
  expect_equal "$printed" "explored explored"
  for key in explored checked counted; do
    printed=$(SYMSAN_TWIN=$key "$@") || fail "exit $? with SYMSAN_TWIN=$key from: $*"
    expect_equal "$printed" "$key $key"
  done
}

# quietly COMMAND...: it succeeds and prints nothing.
quietly() {
  expect_status 0 "$@"
  expect_equal "$(cat "$WORK/output")" ""
}

expect_no_output() {
  local printed
  printed=$(cat "$WORK/output")
  [[ $printed != *"$1"* ]] || fail "'$1' in:"$'\n'"$printed"
}

list_files() {
  (cd "$1" && find . -mindepth 1 | sort)
}

# copy_prefix DIRECTORY: a copy of the product, whose `symtest` only notes how it was called, in the
# file `called`.
copy_prefix() {
  mkdir -p "$1"
  cp -a "$PREFIX/." "$1"
  cat >"$1/bin/symtest" <<'SCRIPT'
#!/bin/sh
echo "$* time=$SYMTEST_TIME" >called
SCRIPT
  chmod +x "$1/bin/symtest"
}
