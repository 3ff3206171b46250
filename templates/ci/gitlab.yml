# Runs symtest in shards and merges them; the merge gives the verdict. Cases and history go from
# commit to commit in the cache. In .gitlab-ci.yml, add:
#
#   include:
#     - local: .gitlab/symtest.yml
#   workflow: # unless it has one that lets merge requests through
#     rules:
#       - if: $CI_PIPELINE_SOURCE == "merge_request_event"
#       - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
#         when: never
#       - when: always
#
# Set SYMSAN_DEB_URL below to where symtest's Debian package can be fetched, and add your project's
# own packages to PACKAGES. For Autotools, replace the two cmake lines with
# `(mkdir -p build && cd build && symsan-configure ../configure && make symtest)`.

.symtest:
  stage: test
  image: debian:12
  variables:
    GIT_DEPTH: "0" # to find the nearest recorded ancestor
    PACKAGES: ca-certificates cmake curl git make
    SYMSAN_DEB_URL: ""
    CACHE_NAME: branch-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        CACHE_NAME: default
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never # its merge request runs them
    - if: $CI_COMMIT_BRANCH || $CI_COMMIT_TAG
  before_script:
    - apt-get update
    - apt-get install -y $PACKAGES
    - curl -fsSL "${SYMSAN_DEB_URL:?set it in .gitlab/symtest.yml}" -o /tmp/symtest.deb
    - apt-get install -y /tmp/symtest.deb
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
  cache:
    key: symtest-$CACHE_NAME
    fallback_keys: [symtest-default]
    # Without this, no other branch can read a protected one's cache. With it, any can write there.
    unprotect: true
    paths:
      - build/symtest-out/cases
      - build/symtest-out/history.jsonl
      - build/symtest-out/.probes
      - build/symtest-out/.one-at-a-time

symtest-explore:
  extends: .symtest
  parallel: 4
  cache:
    policy: pull
  script:
    - export SYMTEST_SHARD="$CI_NODE_INDEX/$CI_NODE_TOTAL"
    - if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then export SYMTEST_DIFF="$CI_MERGE_REQUEST_DIFF_BASE_SHA"; fi
    - cmake -B build -DCMAKE_TOOLCHAIN_FILE=/usr/share/symsan/symsan.cmake
    - cmake --build build --parallel "$(nproc)" --target symtest || test -f build/symtest-out/results.json
    - mkdir -p shards && mv build/symtest-out "shards/$CI_NODE_INDEX"
  artifacts:
    paths: [shards]
    expire_in: 1 day

symtest-merge:
  extends: .symtest
  needs: [symtest-explore]
  cache:
    policy: push
    when: always
  script:
    - mkdir -p build/symtest-out # and keep there what a shard learnt of the tests
    - find shards/1 -maxdepth 1 \( -name .probes -o -name .one-at-a-time \) -exec cp {} build/symtest-out \;
    - symtest merge --out build/symtest-out shards/*
  after_script:
    - cat build/symtest-out/summary.md
  artifacts:
    when: always
    expose_as: symtest
    paths: [build/symtest-out/summary.md, build/symtest-out/]
    reports:
      junit: build/symtest-out/junit.xml
      coverage_report:
        coverage_format: cobertura
        path: build/symtest-out/coverage/cobertura.xml
