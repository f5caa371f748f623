# Compares the running cluster with the spec on main every hour, and fails on drift.
# Copy to .github/workflows/, and replace your-org/nodecfg@main with your copy of nodecfg and a commit of it.
# The secret KUBECONFIG_TEXT holds a kubeconfig with the rights that docs/guide/verify.md lists. They permit running
# commands in any container, so keep it in an environment that only main may use.
name: verify

on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: verify

jobs:
  verify:
    runs-on: ubuntu-latest # or a runner of your own, if the API server is not public
    environment: prod
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5

      - uses: your-org/nodecfg@main
        with:
          command: install

      - name: Compare the cluster with its spec
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
        run: |
          trap 'rm -f "$RUNNER_TEMP/kubeconfig"' EXIT
          (umask 077 && printenv KUBECONFIG_TEXT >"$RUNNER_TEMP/kubeconfig")
          nodecfg verify --kubeconfig "$RUNNER_TEMP/kubeconfig" --format github
