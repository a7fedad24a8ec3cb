name: lazycoder
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, labeled, unlabeled]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  merge_group:
permissions:
  contents: read
  issues: read
  pull-requests: write
  statuses: write
concurrency:
  # Each comment has a group of its own, because a shared group drops runs that wait.
  group: lazycoder-${{ github.event_name }}-${{ github.event.comment.id || github.event.pull_request.number || github.sha }}
  # Only a new commit cancels a review. A label or an edit waits for it.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == 1 }}
jobs:
  review:
    if: ${{ !github.event.comment || contains(github.event.comment.body, '/lazycoder') }}
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/lazycoder@v1
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          commands: true
