name: lazycoder
description: Reviews a pull request against a 17-rule rubric, checks every citation, and comments on the lines at fault.
branding:
  icon: check-square
  color: purple

inputs:
  anthropic-api-key:
    description: An Anthropic API key. Without one, and without offline, the review is skipped with a warning.
  github-token:
    description: 'Reads the change and posts the comment. Needs "contents: read" and "pull-requests: write".'
    default: ${{ github.token }}
  fail-on:
    description: 'The verdict that fails the check: never, block, request-changes or auto. Built in: never.'
  comment:
    description: Whether to post the review as a comment. The job summary has it either way.
    default: 'true'
  max-inline:
    description: 'The most inline comments that one run posts; 0 posts none. Built in: 10.'
  comment-id:
    description: A name that keeps this workflow's comments, memory and status apart from another's on the same pull request.
  commands:
    description: 'Obey /lazycoder review, dismiss and accept, and set a commit status on every run. Needs "statuses: write".'
    default: 'false'
  state-secret:
    description: A long random secret that signs the memory between runs. Without one, the API key does.
  drafts:
    description: Review draft pull requests too.
    default: 'false'
  require-review:
    description: Fail the check when the review is skipped.
    default: 'false'
  model:
    description: 'The model that reviews. Built in: claude-opus-5-6.'
  max-tokens:
    description: 'The most tokens in one answer, thinking included. Built in: 32000.'
  mode:
    description: 'Who triages the candidates: self, separate, or off for no review. Built in: self.'
  draft-effort:
    description: 'Effort for finding defects: low, medium, high, xhigh or max. Built in: high.'
  review-effort:
    description: 'Effort for triage, never below draft-effort. Built in: the same as draft-effort.'
  offline:
    description: Run only the detectors, which need no key and never approve.
    default: 'false'
  version:
    description: The tag after "uses:" pins the engine. Any value but latest or that engine's version draws a warning.

outputs:
  verdict:
    description: APPROVE, REQUEST_CHANGES, BLOCK, SKIPPED or ERROR.
  exit-code:
    description: 0 for APPROVE and SKIPPED, 1 for REQUEST_CHANGES, 2 for BLOCK, 3 for ERROR, whatever fail-on says.
  report-path:
    description: The path of the review's record as JSON. Empty when there is no record.
  sarif-path:
    description: The path of the findings as SARIF 2.1.0. Empty when there is no record.
  log-path:
    description: The path of a decision log that holds this run's record, for "lazycoder replay". Empty when there is no record.

runs:
  using: node24
  main: dist/action/index.js
