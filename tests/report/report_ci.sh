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

run_test "$@"
