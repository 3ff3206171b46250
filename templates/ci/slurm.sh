#!/usr/bin/env bash
# Runs symtest in shards as a Slurm job array, and merges them. Start it with `bash symtest-slurm.sh`
# at the project's root, which the nodes must share, with symtest in PATH. It waits, and exits as the
# merge does. The reports are in $BUILDS/symtest-out, where cases and history stay for the next commit.
#SBATCH --job-name=symtest
#SBATCH --cpus-per-task=1
#SBATCH --time=30
set -euo pipefail

export SHARDS=${SHARDS:-4} BUILDS=${BUILDS:-$PWD/build-symtest}
merged=$BUILDS/symtest-out

# For Autotools, replace the two cmake lines with
# `(root=$PWD && cd "$build" && symsan-configure "$root/configure" && make symtest)`.
explore() {
  local build=$BUILDS/shard-$SLURM_ARRAY_TASK_ID prefix
  prefix=$(dirname "$(realpath "$(command -v symtest)")")/..
  mkdir -p "$build/symtest-out"
  for kept in cases history.jsonl; do
    if [ -e "$merged/$kept" ]; then cp -r "$merged/$kept" "$build/symtest-out/"; fi
  done
  export SYMTEST_SHARD=$SLURM_ARRAY_TASK_ID/$SHARDS SYMTEST_JOBS=$SLURM_CPUS_PER_TASK
  cmake -B "$build" -DCMAKE_TOOLCHAIN_FILE="$prefix/share/symsan/symsan.cmake"
  cmake --build "$build" --parallel "$SYMTEST_JOBS" --target symtest
}

# Each shard is named, so one that left no results fails the merge.
merge() {
  local shards=()
  for shard in $(seq "$SHARDS"); do shards+=("$BUILDS/shard-$shard/symtest-out"); done
  trap 'cat "$merged/summary.md"' EXIT
  symtest merge --out "$merged" "${shards[@]}"
}

submit() {
  local array status=0
  mkdir -p "$BUILDS"
  # Those of the last commit. The hidden files hold what each shard learnt of the tests.
  rm -rf "$BUILDS"/shard-*/symtest-out/* "$merged/results.json"
  array=$(sbatch --parsable --array="1-$SHARDS" --output="$BUILDS/shard-%a.log" "$0" explore)
  sbatch --wait --dependency="afterany:${array%%;*}" --output="$BUILDS/merge.log" "$0" merge || status=$?
  cat "$BUILDS/merge.log"
  return "$status"
}

case ${1:-submit} in
explore) explore ;;
merge) merge ;;
submit) submit ;;
*) echo "usage: bash $0" >&2 && exit 2 ;;
esac
