name: Self-review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, labeled, unlabeled]

permissions: {}

concurrency:
  group: self-review-${{ github.event.pull_request.number }}
  # Only a new commit cancels a review. A label or an edit waits for it.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == 1 }}

jobs:
  # A job's "if" cannot read secrets, so this one looks for the next.
  key:
    runs-on: ubuntu-latest
    timeout-minutes: 1
    outputs:
      exists: ${{ steps.look.outputs.exists }}
    steps:
      - id: look
        env:
          EXISTS: ${{ secrets.ANTHROPIC_API_KEY != '' }}
        run: |
          echo "exists=$EXISTS" >>"$GITHUB_OUTPUT"
          [ "$EXISTS" = true ] || echo 'Not reviewed: this run has no ANTHROPIC_API_KEY.' >>"$GITHUB_STEP_SUMMARY"

  review:
    needs: key
    if: needs.key.outputs.exists == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      # The reviewer comes from the base, so that a pull request's own code never holds the key.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
