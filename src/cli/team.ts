import { lstatSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { z } from 'zod';
import { credentialsIn } from '../app/credentials.js';
import { WorkFile } from '../app/fix/work-file.js';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { counted } from '../domain/text.js';
import { sum } from '../domain/usage.js';
import { cost } from '../render/figures.js';
import { inertCode, inertJson } from '../render/inert.js';
import { readTextFile } from '../settings/config-file.js';
import { LONGEST_GUIDANCE } from '../settings/policy/guidance.js';
import { readHistory } from '../team/history.js';
import { additionTo, learn, MOST_FEEDBACK } from '../team/learn.js';
import { buildReport, renderReport } from '../team/report.js';
import { checkoutRound } from './change.js';
import { remoteOf, signedIn, type Address } from './github.js';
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

const REMEDIES = {
  forbidden: "GitHub refused. Use a writer's token that can read pull requests.",
  'not-found': 'it does not exist or the token cannot see it. Check --repo and the token.',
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
    if (root && options.write) append(root, before, addition);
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
  const address = await addressOf(options.repo ?? io.env.GITHUB_REPOSITORY, io);
  const repository = `${address.owner}/${address.repo}`;
  const { github, token, explain } = signedIn(address, repository, io, REMEDIES);
  const onProgress = (done: number, all: number): void =>
    io.progress(`Reading: ${done} of ${counted(all, 'pull request')}`);
  const history = await readHistory(github, { since: new Date(since), withFeedback, onProgress }).catch(explain);
  if (history.unread > 0) {
    const missing = `${history.unread} of ${counted(history.listed, 'pull request')}`;
    io.note(`GitHub's rate limit left the oldest ${missing} unread. Run this again later, or give a later --since.`);
  }
  return { history, scope: { repository, since }, token };
}

async function addressOf(named: string | undefined, io: Io): Promise<Address> {
  if (!named) {
    const remote = await remoteOf(checkoutRound(io.cwd));
    if (!remote) throw new InputError('No git remote names a repository here. Give --repo OWNER/NAME.');
    return remote;
  }
  const [, owner, repo] = /^([\w-]+)\/((?!\.+$)[\w.-]+)$/.exec(named) ?? [];
  if (!owner || !repo) throw new InputError(`"${named}" is not a repository. Give --repo OWNER/NAME.`);
  return { owner, repo };
}

/** Null if there is none. */
function readGuidance(file: string): string | null {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) throw new InputError(`${file} is a link, which no review follows. Make it a file.`);
  return stats ? readTextFile(file) : null;
}

/** In the file's own encoding, so that no byte of it changes. */
function append(root: string, before: string | null, text: string): void {
  try {
    if (before === null) writeFileSync(path.join(root, GUIDANCE), text, { flag: 'wx' });
    else {
      const file = WorkFile.open(realpathSync(root), GUIDANCE, before);
      file.write(file.encode(file.text + text));
    }
  } catch (cause) {
    throw new InputError(`Cannot write ${GUIDANCE} (${messageOf(cause)}). Add the lines above by hand.`, { cause });
  }
}
