# GitLab CI: four shards, then one job that merges them and is the gate.
# Set the variable SANDPROOF_ARCHIVE to the address of the relocatable archive that ci/package builds.
#
# Docker's default system-call filter refuses new namespaces, and its masked /proc cannot be mounted again. So the
# shards need a runner with the shell executor, or with `privileged = true`. On any other, they exit 3 and say why.
.sandproof:
  image: debian:12
  before_script:
    # A shell runner ignores the image, and its user is not root. Install these packages on its host beforehand.
    - |
      if [ "$(id -u)" = 0 ] && [ -n "${CI_DISPOSABLE_ENVIRONMENT:-}" ]; then
        apt-get update
        apt-get install -y --no-install-recommends ca-certificates curl python3 nodejs
      fi
    - mkdir -p .sandproof-release
    - curl -fsSL "$SANDPROOF_ARCHIVE" | tar -xz --strip-components=1 -C .sandproof-release
    - export PATH="$PWD/.sandproof-release/bin:$PATH"

sandproof-shard:
  extends: .sandproof
  parallel: 4
  allow_failure: true # the merge decides
  script:
    - sandproof run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --label "commit=$CI_COMMIT_SHA" --out "shard-$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [shard-*/results.json]

sandproof-gate:
  extends: .sandproof
  needs: [sandproof-shard]
  script:
    - sandproof report shard-*/results.json --out report
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/junit.xml
