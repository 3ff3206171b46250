#!/usr/bin/env bash
# Usage: tests/report/check_ci_templates.sh BUILD
# Checks the GitHub and GitLab jobs against the services' schemas, and GitHub's expressions, actions
# and scripts with actionlint. Debian has neither tool, so micromamba puts them in BUILD/ci-tools.
set -euo pipefail
tools=$(realpath -m "$1")/ci-tools
cd "$(dirname "$0")/../../templates/ci"

[ -x "$tools/bin/check-jsonschema" ] ||
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge actionlint check-jsonschema

# check SERVICE FILE SED-SCRIPT: the file fits the schema, and no longer does after that edit.
check() {
  local validate=("$tools/bin/check-jsonschema" --builtin-schema "vendor.$1" --default-filetype yaml)
  "${validate[@]}" "$2"
  if sed "$3" "$2" | "${validate[@]}" --quiet -; then
    echo "the schema $1 accepts $2 with a misspelt key" >&2
    return 1
  fi
}

check github-workflows github.yml 's/runs-on:/run-on:/'
check gitlab-ci gitlab.yml 's/parallel:/paralel:/'
"$tools/bin/actionlint" github.yml
