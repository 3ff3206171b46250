#!/usr/bin/env bash
# Usage: bench/diff.sh BUILD [FORMATS [SEEDS]]
# Plants a bug in one line of a generated project of many tests, and compares how soon it is found
# with and without --diff. Each seed plants it in another file: once in a function that a test
# enters (range), and once in one that none does (table). A miss counts as the whole budget.
set -euo pipefail
shopt -s inherit_errexit
prefix=$(realpath "$1")/stage formats=${2:-16} seeds=${3:-5}
# shellcheck source=diff/project.sh
. "$(dirname "$0")/diff/project.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/project"
cd "$work/project"

# until_found FLAG...: the runs and seconds of exploration until the finding, as JSON.
until_found() {
  rm -rf build/symtest-out
  "$prefix/bin/symtest" run -C build --jobs 1 --runs $((formats * 300)) "$@" >"$work/log" 2>&1 ||
    [ $? = 1 ] || { cat "$work/log" >&2 && exit 1; }
  jq -c 'first(.samples[] | select(.findings > 0)) // .stats + {missed: true}' \
    build/symtest-out/summary.json
}

generate_project "$formats"
for seed in $(seq "$seeds"); do
  for bug in range table; do
    git checkout -q .
    plant_bug $((1 + (2 * seed - 1) * formats / (2 * seeds))) $bug
    build_project "$prefix"
    without=$(until_found --seed "$seed")
    with=$(until_found --seed "$seed" --diff HEAD)
    echo "{\"bug\": \"$bug\", \"without\": $without, \"with\": $with}"
  done
done >"$work/trials"

jq -rs 'def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
  def rounded: . * 100 | round / 100;
  def spread: "\(median | rounded) (\(min | rounded) to \(max | rounded))";
  group_by(.bug)[]
  | "\(.[0].bug): missed \(map(.without.missed // empty) | length) times without --diff and \(
      map(.with.missed // empty) | length) with it, of \(length)",
    (("runs", "seconds") as $unit
      | "  \($unit): \(map(.without[$unit]) | spread) without, \(map(.with[$unit]) | spread) with; \(
          map(.without[$unit] / .with[$unit]) | spread) times sooner")' "$work/trials"
