import { mkdtemp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { connectModel } from '../app/connect.js';
import { reviewChange } from '../app/review-change.js';
import { InputError, messageOf } from '../domain/errors.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { connectGitHub, type GitHub } from '../github/client.js';
import type { PullEvent } from '../github/event.js';
import { isFault } from '../github/failure.js';
import { fileLinker } from '../github/links.js';
import { fetchPullChange } from '../github/pull-change.js';
import { MAX_COMMENT_CHARS, postStickyComment } from '../github/sticky-comment.js';
import { renderComment } from '../render/comment.js';
import { skippedUnlessGating, unanswered, type Conclusion } from './conclusion.js';
import type { Environment } from './environment.js';
import { needsModel, type Credentials, type Inputs } from './inputs.js';
import type { Log } from './log.js';

export interface ActionRun {
  environment: Environment;
  event: PullEvent;
  inputs: Inputs;
  credentials: Credentials;
  log: Log;
}

/** The runner rejects a summary above 1 MiB, and a character can take three bytes. */
const MAX_SUMMARY_CHARS = 340_000;

const READ_ONLY = {
  fork: 'Could not post the comment: GitHub gives a pull request from a fork a token that can only read.',
  dependabot: `Could not post the comment: Dependabot's token can only read unless the workflow's permissions have "pull-requests: write".`,
};

export async function reviewPullRequest(run: ActionRun): Promise<Conclusion> {
  const { environment, event, inputs, log } = run;
  const { apiKey, githubToken } = run.credentials;
  const { settings } = inputs;
  const failOn = settings.failOn ?? 'never';
  if (!githubToken) throw new InputError("The input github-token is empty; leave it out to use the workflow's token.");

  const model = needsModel(inputs) ? await connectModel({ apiKey, env: environment.variables, settings }) : null;
  const github = connectGitHub({ apiUrl: environment.apiUrl, token: githubToken, repo: environment.repo });
  const pull = await fetchPullChange(github, event, environment.workspace, settings.guardrails.limits);
  if (pull.kind === 'outrun') return skippedUnlessGating(pull.reason, failOn);

  const { change, description, base, head, warnings } = pull;
  log.info(`Commit ${head.sha} changes ${counted(change.files.length, 'file')}, read from ${pull.readFrom}.`);
  const credentials = [apiKey, githubToken].filter(Boolean);
  const review = await reviewChange({ change, description, base, head, settings, model, credentials, warnings });
  if (review.kind === 'unanswered') return unanswered(review.failure, failOn);
  if (review.kind === 'pending') throw new Error('the review waits for an agent, and the Action has none');

  const { record } = review;
  const fileUrl = fileLinker(environment.repositoryUrl, change, { old: base.sha, new: head.sha });
  if (inputs.comment && settings.mode !== 'off')
    await comment(
      run,
      github,
      renderComment(record, { fileUrl, runUrl: environment.runUrl, maxChars: MAX_COMMENT_CHARS }),
    );
  const summary = renderComment(record, { fileUrl, runUrl: null, maxChars: MAX_SUMMARY_CHARS });
  return { kind: 'reviewed', record, failOn, summary, reportPath: await saveReport(run, record) };
}

/** The review is paid for and the job summary will have it, so nothing here may fail the run. */
async function comment({ event, log }: ActionRun, github: GitHub, markdown: string): Promise<void> {
  try {
    const done = await postStickyComment(github, { pullNumber: event.number, headSha: event.headSha, markdown });
    if (done.kind === 'superseded')
      log.warning(`The pull request has moved on to ${done.by}, so this review is only in the job summary.`);
  } catch (error) {
    const reason = event.restricted && isFault(error, 'forbidden') ? READ_ONLY[event.restricted] : messageOf(error);
    log.warning(`${reason} The review is in the job summary.`);
  }
}

async function saveReport({ environment, log }: ActionRun, record: ReviewRecord): Promise<string> {
  try {
    const reportPath = path.join(await mkdtemp(path.join(environment.tempDir, 'lazycoder-')), 'report.json');
    await writeFile(reportPath, `${JSON.stringify(record, null, 2)}\n`);
    return reportPath;
  } catch (error) {
    log.warning(`Could not save the report, so the output report-path is empty: ${messageOf(error)}`);
    return '';
  }
}
