import { appendFileSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import iconv from 'iconv-lite';
import { z } from 'zod';
import { credentialsIn } from '../app/credentials.js';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { counted } from '../domain/text.js';
import { sum } from '../domain/usage.js';
import { connectGitHub } from '../github/api/client.js';
import { GitHubError } from '../github/api/request.js';
import { cost } from '../render/figures.js';
import { inertCode, inertJson } from '../render/inert.js';
import { readTextFile } from '../settings/config-file.js';
import { gitLine } from '../sources/git-process.js';
import { readHistory } from '../team/history.js';
import { additionTo, learn, LONGEST_GUIDANCE, MOST_FEEDBACK } from '../team/learn.js';
import { buildReport, renderReport } from '../team/report.js';
import { checkoutRound } from './change.js';
import type { Io } from './io.js';
import { keyVariableOf, modelFrom, settingsFrom, type ModelOptions } from './options.js';
import { reportPending } from './output.js';
import { teamSettings } from './settings.js';

interface Period {
  repo?: string;
  since?: string;
}
export type ReportOptions = Period & { json?: boolean };
export type LearnOptions = Period & ModelOptions & { write?: boolean };

const GUIDANCE = 'REVIEW.md';
const USUAL_PERIOD = 30 * 24 * 3600 * 1000;

/** GitHub's failures come with remedies for a workflow. These are the ones for a terminal. */
const REMEDIES: Partial<Record<GitHubError['fault'], string>> = {
  'bad-token': 'GitHub rejected the token. Set GH_TOKEN to a current one.',
  forbidden: "GitHub refused. Use a writer's token that can read pull requests.",
  'not-found': 'it does not exist or the token cannot see it. Check --repo and the token.',
  'rate-limit': "the token has reached GitHub's rate limit. Run this again later.",
  unavailable: 'GitHub gave no usable answer. Check the network and GITHUB_API_URL, and run this again.',
};

export async function runReport(options: ReportOptions, io: Io): Promise<void> {
  const { history, scope } = await historyFor(options, io, false);
  const { rubric } = options.repo ? await settingsFrom({}, io) : (await teamSettings({}, io)).settings;
  const report = buildReport(history, scope, rubric);
  io.out(options.json ? inertJson(report, 2) : renderReport(report, io.style.width));
  io.exit(report.complete ? 0 : EXIT_NO_VERDICT);
}

export async function runLearn(options: LearnOptions, io: Io): Promise<void> {
  const root = checkoutRound(io.cwd);
  if (root === null && options.write)
    throw new InputError(
      `${io.cwd} is in no git checkout. Run this in the repository whose ${GUIDANCE} it is to write.`,
    );
  const file = root && path.join(root, GUIDANCE);
  const before = file === null ? null : readGuidance(file);
  const { settings } = await teamSettings(options, io);
  const model = (await modelFrom(options, settings, io))?.(null);
  if (!model)
    throw new InputError(
      `${keyVariableOf(settings)} is not set. Set it, or give --agent DIR to let a coding agent answer.`,
    );

  const { history, scope, token } = await historyFor(options, io, true);
  const feedback = history.pulls.flatMap((pull) => pull.feedback);
  const read = `${counted(history.pulls.length, 'pull request')} of ${scope.repository} since ${scope.since}`;
  io.note(`Read ${read}. Writers responded to ${counted(feedback.length, 'remark')}.`);
  if (feedback.length > MOST_FEEDBACK) io.note(`Only the newest ${MOST_FEEDBACK} are used.`);

  const guidance = before ?? '';
  const job = { feedback, guidance, settings, model, credentials: [token, ...credentialsIn(io.env)] };
  const learned = feedback.length === 0 ? { lessons: [], calls: [] } : await learn(job);
  if ('setback' in learned) {
    if (learned.setback.kind !== 'pending') throw new InputError(`Nothing was learned. ${learned.setback.message}`);
    reportPending([learned.setback.pending], io);
    return;
  }

  const { lessons, calls } = learned;
  const dollars = sum(calls.map((call) => call.dollars ?? 0));
  if (dollars > 0) io.note(`The model cost ${cost(dollars)}.`);
  if (lessons.length === 0) io.note(`There is nothing to add to ${GUIDANCE}.`);
  else {
    const addition = additionTo(guidance, lessons);
    const from = before === null ? '/dev/null' : `a/${GUIDANCE}`;
    const format = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    const patch = createTwoFilesPatch(
      from,
      `b/${GUIDANCE}`,
      guidance,
      guidance + addition,
      undefined,
      undefined,
      format,
    );
    io.out(patch.replace(/[^\r\n]+|\r(?!\n)/g, inertCode));
    if (file && options.write) append(file, addition);
    io.note(
      options.write
        ? `Added ${counted(lessons.length, 'lesson')} to ${GUIDANCE}. Review and commit the change; it counts once it is merged.`
        : 'Nothing was written. To add these lines, give --write, or pipe the diff to git apply.',
    );
    if ((guidance + addition).length > LONGEST_GUIDANCE)
      io.note(
        `A review reads only the first ${counted(LONGEST_GUIDANCE, 'character')} of ${GUIDANCE}. Shorten it, or these lines will have no effect.`,
      );
  }
  io.exit(history.unread === 0 ? 0 : EXIT_NO_VERDICT);
}

async function historyFor(options: Period, io: Io, withFeedback: boolean) {
  const since = options.since ?? new Date(Date.now() - USUAL_PERIOD).toISOString().slice(0, 10);
  if (!z.iso.date().safeParse(since).success)
    throw new InputError(`"${since}" is not valid for --since. Give a day, as in 2026-01-31.`);
  const repository = options.repo ?? (io.env.GITHUB_REPOSITORY || (await originOf(io)));
  const [, owner, repo] = /^([\w-]+)\/((?!\.+$)[\w.-]+)$/.exec(repository) ?? [];
  if (!owner || !repo) throw new InputError(`"${repository}" is not a repository. Give --repo OWNER/NAME.`);
  const token = io.env.GH_TOKEN?.trim() || io.env.GITHUB_TOKEN?.trim();
  if (!token)
    throw new InputError('No GitHub token is set. Set GH_TOKEN, for instance to the output of "gh auth token".');

  const github = connectGitHub({
    apiUrl: io.env.GITHUB_API_URL || 'https://api.github.com',
    token,
    repo: { owner, repo },
    sleep(milliseconds) {
      io.progress(`Waiting ${counted(milliseconds / 1000, 'second')} for GitHub`);
      return sleep(milliseconds);
    },
  });
  const onProgress = (done: number, all: number): void =>
    io.progress(`Reading: ${done} of ${counted(all, 'pull request')}`);
  const history = await readHistory(github, { since: new Date(since), withFeedback, onProgress }).catch(reworded);
  if (history.unread > 0) {
    const missing = `${history.unread} of ${counted(history.listed, 'pull request')}`;
    io.note(`GitHub's rate limit left the oldest ${missing} unread. Run this again later, or give a later --since.`);
  }
  return { history, scope: { repository, since }, token };
}

function reworded(cause: unknown): never {
  if (!(cause instanceof GitHubError)) throw cause;
  const remedy = REMEDIES[cause.fault];
  throw new InputError(remedy ? cause.message.replace(/: .*/s, `: ${remedy}`) : cause.message, { cause });
}

/** The token goes only where GITHUB_API_URL says, whatever host the remote names. */
async function originOf({ cwd, env }: Io): Promise<string> {
  const url = await gitLine(cwd, ['config', '--get', 'remote.origin.url'], { accept: [0, 1] });
  const [, host, name] = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:]+)(?::\d+)?[:/]([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  if (!host || !name) throw new InputError('No remote origin names a repository here. Give --repo OWNER/NAME.');
  if (!/(^|\.)github\.com$/i.test(host) && !env.GITHUB_API_URL)
    throw new InputError(`The remote origin is on ${host}. Set GITHUB_API_URL to its API, or give --repo OWNER/NAME.`);
  return name;
}

/** Null if there is none. */
function readGuidance(file: string): string | null {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) throw new InputError(`${file} is a link, which no review follows. Make it a file.`);
  return stats ? readTextFile(file) : null;
}

/** In the file's own encoding, so that no byte of it changes. */
function append(file: string, text: string): void {
  try {
    const mark = readFileSync(file, { flag: 'a+' }).toString('hex', 0, 2);
    appendFileSync(file, iconv.encode(text, { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8'));
  } catch (cause) {
    throw new InputError(`Cannot write ${file} (${messageOf(cause)}). Add the lines above by hand.`, { cause });
  }
}
