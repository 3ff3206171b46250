#!/bin/sh
test "$(printf 'RLE15a4b1c' | tests/filter)" = aaaaabbbbc
