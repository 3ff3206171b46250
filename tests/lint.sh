#!/usr/bin/env bash
# Usage: tests/lint.sh BUILD [PATH...]
# Runs clang-format, clang-tidy and shellcheck over the repository, or over the given paths. Sources
# below a directory named fixtures are faulty on purpose, and are left out.
set -euo pipefail
build=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

files() {
  git ls-files --cached --others --exclude-standard -- "${paths[@]}" | grep -E "$1" |
    grep -vE '(^|/)fixtures/' || true
}

paths=("$@")
files '\.(c|cpp|h)$' | xargs -r clang-format-19 --dry-run --Werror
files '\.sh$|^\.ci/run$' | xargs -r shellcheck --external-sources --source-path=SCRIPTDIR
files '\.(c|cpp)$' | xargs -r -n 4 -P "$(nproc)" clang-tidy-19 --quiet -p "$build" \
  --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unknown-warning-option
