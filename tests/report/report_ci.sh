#!/usr/bin/env bash
# The jobs that `symtest init --ci` writes.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_a_job_is_written_but_never_over_another() {
  expect_status 0 driver project ci=github ci=gitlab ci=slurm ci=github
  cmp project/.github/workflows/symtest.yml "$REPO/templates/ci/github.yml"
  cmp project/.gitlab/symtest.yml "$REPO/templates/ci/gitlab.yml"
  echo '# mine' >project/symtest-slurm.sh
  expect_status 2 driver project ci=slurm
  expect_output "symtest-slurm.sh is there already"
  expect_equal "$(cat project/symtest-slurm.sh)" '# mine'
  expect_status 2 driver project ci=jenkins
  expect_output "choose github, gitlab or slurm"
}

test_the_slurm_job_carries_cases_and_history_to_the_next_commit() {
  cp -r "$REPO/examples/checksum" project
  driver project ci=slurm >output
  export PATH=$FIXTURES/bin:$PATH SHARDS=2 BUILDS=$WORK/builds SYMTEST_RUNS=300
  local merged=$BUILDS/symtest-out first status=0
  first=$(commit first)
  (cd project && bash symtest-slurm.sh) >output 2>&1 || status=$?
  cp "$merged/summary.json" first.json
  expect_json first.json ".exit == $status and .error == null and .warnings == [] and .stats.cases > 0"
  commit second >name
  # Too short a run to find anything by itself.
  (cd project && SYMTEST_RUNS=1 expect_status "$(jq .exit ../first.json)" bash symtest-slurm.sh)
  expect_json "$merged/summary.json" ".baseline.commit == \"$first\"
    and .coverage.after.branches.covered >= .baseline.after.branches.covered
    and .coverage.after.branches.covered > .coverage.before.branches.covered"
}

run_test "$@"
