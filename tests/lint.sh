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

# The analyser's default depth would take most of CI's time. The examples are not in the build.
flags=(-fno-caret-diagnostics -Wno-unknown-warning-option -Xclang -analyzer-config -Xclang max-nodes=10000)
for directory in "$PWD"/examples/*/ "$PWD"/examples/*/include; do flags+=("-I$directory"); done
files '\.(c|cpp)$' |
  xargs -r -n 4 -P "$(nproc)" clang-tidy-19 --quiet -p "$build" "${flags[@]/#/--extra-arg=}"
