# For a repository that commits generated/ beside its spec.
# Copy to .github/workflows/, and replace your-org/nodecfg@main with your copy of nodecfg and a commit of it.
name: nodecfg

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: nodecfg-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      # HEAD is the pull request merged into its base, so HEAD^1 is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Check the spec and its output
        uses: your-org/nodecfg@main
        with:
          command: drift

      - name: Describe the change
        id: diff
        uses: your-org/nodecfg@main
        with:
          command: diff
          from: HEAD^1

      # A fork's token cannot comment; its reviewers read the job's summary.
      - name: Comment on the pull request
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          DIFF_FILE: ${{ steps.diff.outputs.diff-file }}
          # All workflows comment as one user, so `gh pr comment --edit-last` could overwrite another's comment.
          MARK: <!-- nodecfg diff -->
        shell: bash
        run: |
          issues=repos/$GITHUB_REPOSITORY/issues
          id=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))).id' | tail -n 1)
          request=(--method POST "$issues/$NUMBER/comments")
          [ -z "$id" ] || request=(--method PATCH "$issues/comments/$id")
          { echo "$MARK"; cat "$DIFF_FILE"; } | gh api --silent "${request[@]}" --field body=@-
