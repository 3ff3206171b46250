#!/usr/bin/env bash
# Usage: tests/layout/check.sh [TREE]
# Checks the layout of the product's sources in a git work tree, by default this one. It prints each of
# these, and then exits with 1:
#   - a source in no folder of folders.txt, or an include that the table there forbids
#   - an include circle between modules, where x.c and x.h are one module
#   - a struct tag that two headers define
#   - code for x86-64 alone, outside runtime/arch/ and the files with x86_64 in their names
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
cd "${1:-$here/../..}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Every file counts as something to include; check.awk picks the product's sources from among them.
git ls-files -z --cached --others --exclude-standard | sort -zu |
  while IFS= read -r -d '' file; do
    if [ -f "$file" ]; then printf '%s\n' "$file"; fi
  done >"$scratch/files"

touch "$scratch/edges"
awk -v table="$here/folders.txt" -v edges="$scratch/edges" -f "$here/check.awk" "$scratch/files" >"$scratch/errors"

# For each circle, tsort prints a line that says so, and then a line for each module in it.
if ! tsort "$scratch/edges" >"$scratch/order" 2>"$scratch/circles"; then
  awk '/contains a loop/ { printf "%san include circle between the modules", (NR > 1 ? "\n" : ""); next }
    { printf " %s", $NF } END { print "" }' "$scratch/circles" >>"$scratch/errors"
fi

cat "$scratch/errors" >&2
[ ! -s "$scratch/errors" ]
