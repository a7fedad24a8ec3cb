name: lazycoder
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, labeled, unlabeled]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: lazycoder-${{ github.event.pull_request.number }}
  # Only a new commit cancels a review. A label or an edit waits for it.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == 1 }}
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/lazycoder@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
