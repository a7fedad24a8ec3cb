name: lazycoder
description: Reviews a pull request against a 17-rule rubric, checks every citation, and comments on the lines at fault.
branding:
  icon: check-square
  color: purple

# An input that is also a setting has no default here, which would hide the value in .lazycoder.yml.
# After an edit, run: npm run generate
inputs:
  anthropic-api-key:
    description: An Anthropic API key. With no key, the review is skipped unless `offline` is true.
  openai-api-key:
    description: A key for OpenAI or a compatible server, in place of Anthropic's. Needs `model`.
  github-token:
    description: Reads the change and posts the comments. Also takes an App's installation token or a personal token.
    default: ${{ github.token }}
  extends-token:
    description: Reads the repositories that `extends` names in the settings file, in place of `github-token`. Needed for a private one.
  # Start of the settings, which are generated from src/settings/table.ts.
  provider:
    description: 'Who serves the model. One of `anthropic`, `bedrock`, `vertex`, `openai`. Left out, it is `openai` when the input `openai-api-key` is given. Built in: anthropic.'
  model:
    description: 'The model that reviews. Built in: claude-opus-5-6.'
  max-tokens:
    description: 'The most tokens in one answer, thinking included. Built in: 32000.'
  mode:
    description: 'Who triages. One of `self`, `separate`, `off`. `self` is the same conversation, `separate` is a fresh reader, and with `off` there is no review. Built in: self.'
  draft-effort:
    description: 'Effort for finding defects. One of `low`, `medium`, `high`, `xhigh`, `max`. Built in: high.'
  review-effort:
    description: Effort for triage, never below `draft-effort`. One of `low`, `medium`, `high`, `xhigh`, `max`. Left out, it equals `draft-effort`. Set alone, a lower value lowers both.
  fail-on:
    description: Which verdicts fail the run. One of `never`, `block`, `request-changes`, `auto`. `block` fails on `BLOCK`, and `request-changes` also on `REQUEST_CHANGES`. Both fail an incomplete review. `auto` is `block` for a review that was `separate` or asked for, and otherwise `never`. Left out, it is `never` in the Action, and the CLI exits with the verdict's code.
  strictness:
    description: 'How likely a fix must be for the review to speak up. One of `quiet`, `balanced`, `thorough`. `quiet` reports fewer, surer findings, and `thorough` more. A confirmed exploit or loss of data is always a finding. Built in: balanced.'
  summary:
    description: 'Opens the review with up to three sentences on what the change does and where its risk lies. Built in: true.'
  language:
    description: The language in which the model writes its reasons and the summary, as a tag such as `ja` or `pt-BR`. Left out, it is English. lazycoder's own words stay in English.
  max-cost:
    description: 'The most that one run may cost, in dollars. Built in: 5.'
  max-pr-cost:
    description: 'Dollars for all runs of the Action on one pull request, as far as the memory has counted them. Built in: 25.'
  max-run-tokens:
    description: 'The most tokens for one run of a model with no known price. Built in: 2000000.'
  max-inline:
    description: 'The most inline comments that one run of the Action posts. `0` posts none. Built in: 10.'
  # End of the settings.
  checks:
    description: The result file that `lazycoder checks` wrote for the head commit.
  diagnostics:
    description: SARIF files from your own tools, one a line. Their results on added lines go to triage.
  comment:
    description: '`false` leaves the review in the job summary only, with no inline comments and no memory.'
    default: 'true'
  comment-id:
    description: Keeps this workflow's comments, memory and status apart from another's. Up to 50 letters, digits, `.`, `_` or `-`.
  commands:
    description: '`true` obeys `/lazycoder` commands and sets a commit status. Needs `statuses: write`.'
    default: 'false'
  state-secret:
    description: Signs the memory between runs, in place of the API key. Use a long random value, since anyone who reads the comment can test guesses.
  drafts:
    description: '`true` reviews draft pull requests too.'
    default: 'false'
  require-review:
    description: '`true` fails the check when the review is skipped.'
    default: 'false'
  offline:
    description: '`true` runs only the detectors. They need no key and never approve.'
    default: 'false'
  prove:
    description: '`true` tries to prove each finding with a failing test, in a sandbox. Only on `pull_request` events for branches of the same repository.'
    default: 'false'
  version:
    description: The tag after `uses:` pins the engine. Any value but `latest` or that engine's version draws a warning.

outputs:
  verdict:
    description: '`APPROVE`, `REQUEST_CHANGES`, `BLOCK`, `SKIPPED` or `ERROR`.'
  exit-code:
    description: 0 for `APPROVE` and `SKIPPED`, 1 for `REQUEST_CHANGES`, 2 for `BLOCK`, 3 for `ERROR`. `fail-on` does not change it.
  complete:
    description: '`true` when a model reviewed all that it was meant to. `false` for an incomplete, skipped, offline or failed run.'
  report-path:
    description: The review's record as JSON, in a new folder under `RUNNER_TEMP`. Empty when there is no record.
  sarif-path:
    description: The findings as SARIF 2.1.0. Empty when there is no record.
  log-path:
    description: A decision log of one line, for `lazycoder replay`. Empty when there is no record.

runs:
  using: node24
  main: dist/action/index.js
