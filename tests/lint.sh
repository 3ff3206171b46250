#!/usr/bin/env bash
# Usage: tests/lint.sh BUILD [PATH...]
# Runs clang-format, clang-tidy and shellcheck over the repository, or over the given paths. Sources
# below a directory named fixtures are faulty on purpose, and are left out. The layout check always covers
# the whole product.
set -euo pipefail
build=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

tests/layout/check.sh

listing=$(git ls-files --cached --others --exclude-standard --error-unmatch -- "$@")
files() { sed -nE "\,(^|/)fixtures/,d; \,$1,p" <<<"$listing"; }

files '\.(c|cpp|h)$' | xargs -r clang-format-19 --dry-run --Werror
files '\.sh$|^\.ci/run$' | xargs -r shellcheck --external-sources --source-path=SCRIPTDIR

# The analyser's default depth would take most of CI's time.
tidy=(clang-tidy-19 --quiet)
for flag in -fno-caret-diagnostics -Wno-unknown-warning-option -Xclang -analyzer-config -Xclang max-nodes=10000; do
  tidy+=("--extra-arg=$flag")
done
files '\.(c|cpp)$' | sed '/^examples/d' | xargs -r -n 1 -P "$(nproc)" "${tidy[@]}" -p "$build"

# The examples are not part of the build.
includes=()
for directory in "$PWD"/examples/*/{,include}; do includes+=("-I$directory"); done
files '^examples/.*\.(c|cpp)$' | xargs -r -I FILE -P "$(nproc)" "${tidy[@]}" FILE -- "${includes[@]}"
