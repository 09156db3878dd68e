# GitHub Actions: four shards, then one job that merges them and is the gate.
# Save as .github/workflows/sandproof.yml, and set the repository variable SANDPROOF_ARCHIVE to the address of the
# relocatable archive that ci/package builds.
name: sandproof
on: [push, pull_request]
permissions:
  contents: read
env:
  SANDPROOF_ARCHIVE: ${{ vars.SANDPROOF_ARCHIVE }}
defaults:
  run:
    shell: bash # named, so that a pipeline fails with any of its commands

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: curl -fsSL "$SANDPROOF_ARCHIVE" | sudo tar -xz --strip-components=1 -C /usr/local
      - name: Allow user namespaces, which Ubuntu's AppArmor policy restricts
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run one shard, in a cgroup of its own
        continue-on-error: true # the merge decides
        run: >
          sudo systemd-run --quiet --scope -p Delegate=yes
          sandproof run --shard "$SHARD/$SHARDS" --label "commit=$GITHUB_SHA" --out "shard-$SHARD"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}/results.json

  gate:
    needs: shard
    if: ${{ !cancelled() }} # a skipped job would count as a passed check
    runs-on: ubuntu-24.04
    permissions:
      actions: read # for the SARIF upload, in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: curl -fsSL "$SANDPROOF_ARCHIVE" | sudo tar -xz --strip-components=1 -C /usr/local
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - name: Merge and judge
        run: sandproof report shard-*/results.json --out report
      - name: Show the summary on the job's page
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
      - uses: github/codeql-action/upload-sarif@v4 # needs code scanning; drop this step without it
        if: ${{ !cancelled() && hashFiles('report/results.sarif') != '' }}
        with:
          sarif_file: report/results.sarif
