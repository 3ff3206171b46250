# Runs symtest in shards and merges them; the merge gives the verdict. Cases and history go from
# commit to commit in the cache.
#
# Set DEB_URL below to where symtest's Debian package can be fetched: a pull request from a fork gets
# no repository variables. Add your project's own packages to PACKAGES. For Autotools, replace the
# two cmake lines with
# `mkdir -p build && cd build && symsan-configure ../configure && make symtest`.
name: symtest

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  PACKAGES: ca-certificates cmake curl git make zstd
  DEB_URL: ""

jobs:
  explore:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - name: Install symtest
        run: |
          apt-get update
          echo "$PACKAGES" | xargs apt-get install -y
          curl -fsSL "${DEB_URL:?set it in .github/workflows/symtest.yml}" -o /tmp/symtest.deb
          apt-get install -y /tmp/symtest.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # to find the nearest recorded ancestor
      - uses: actions/cache/restore@v5
        with:
          path: |
            build/symtest-out/cases
            build/symtest-out/history.jsonl
            build/symtest-out/.probes
            build/symtest-out/.one-at-a-time
          key: symtest-${{ github.sha }}
          restore-keys: symtest-
      - name: Explore
        env:
          SYMTEST_SHARD: ${{ matrix.shard }}/4 # as many as the matrix has
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          if [ -n "$BASE" ]; then export SYMTEST_DIFF="$BASE"; fi
          cmake -B build -DCMAKE_TOOLCHAIN_FILE=/usr/share/symsan/symsan.cmake
          cmake --build build --parallel "$(nproc)" --target symtest || test -f build/symtest-out/results.json
      - uses: actions/upload-artifact@v7
        with:
          name: symtest-shard-${{ matrix.shard }}
          path: build/symtest-out
          include-hidden-files: true
          overwrite: true
          retention-days: 1

  merge:
    needs: explore
    permissions:
      actions: read
      contents: read
      security-events: write # for the last step
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install symtest
        run: |
          apt-get update
          echo "$PACKAGES" | xargs apt-get install -y
          curl -fsSL "$DEB_URL" -o /tmp/symtest.deb
          apt-get install -y /tmp/symtest.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          pattern: symtest-shard-*
          path: shards
      - name: Keep what a shard learnt of the tests
        run: |
          mkdir -p build/symtest-out
          find shards/symtest-shard-1 -maxdepth 1 \( -name .probes -o -name .one-at-a-time \) -exec cp {} build/symtest-out \;
      - name: Merge
        run: symtest merge --out build/symtest-out shards/*
      - name: Show the summary
        if: ${{ !cancelled() }}
        run: cat build/symtest-out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: |
            build/symtest-out/cases
            build/symtest-out/history.jsonl
            build/symtest-out/.probes
            build/symtest-out/.one-at-a-time
          key: symtest-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: symtest-report
          path: build/symtest-out
          overwrite: true
      # A private repository needs code scanning turned on; then drop the second condition.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && !github.event.repository.private }}
        with:
          sarif_file: build/symtest-out/findings.sarif
          category: symtest
