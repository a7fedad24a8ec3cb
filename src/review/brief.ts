import type { Description } from '../domain/change.js';
import type { ReviewSettings } from '../domain/review-settings.js';
import { clip } from '../domain/text.js';
import { lookUpTools } from './ask/look-ups.js';
import { systemPrompt } from './ask/prompt.js';
import { RepositoryView } from './ask/repository-view.js';
import type { Brief } from './ask/reviewer.js';
import { findTool } from './find/answer.js';
import type { Redactor } from './ports/detectors.js';
import type { Snapshot } from './ports/source.js';
import type { PreparedFile } from './prepare/prepare.js';
import { triageTool } from './triage/answer.js';
import { mergeTool } from './triage/merge.js';

interface Subject {
  description: Description | null;
  month: Snapshot['month'];
  files: readonly PreparedFile[];
  view: RepositoryView | null;
}

/** The system prompt and the tools are the same for every unit and stage, since any difference would lose the cache. */
export async function briefFor(
  { rubric, policy, maxTokens, draftEffort, reviewEffort, language, guardrails: { limits } }: ReviewSettings,
  { description, month = null, files, view }: Subject,
  redactor: Redactor,
): Promise<Brief> {
  const guidance = await Promise.all(
    policy.guidance.map(async (guide) => ({ ...guide, text: await redactor.text(guide.text, guide.path) })),
  );
  return {
    system: systemPrompt(rubric, guidance, language),
    tools: [findTool(rubric), triageTool(rubric), mergeTool(), ...lookUpTools()],
    rubric,
    policy: { ...policy, guidance },
    description: description && (await bounded(description, limits.description_chars, redactor)),
    view,
    surroundings: { month, files: files.map(({ masked }) => masked) },
    maxTokens,
    draftEffort,
    reviewEffort,
    limits,
  };
}

const MOST_COMMITS = 20;
const TRAILER = /^[\w-]+-by: .*$/gim;

/** The title, the body, all commits together and all issues together each get `limit` characters. */
async function bounded(description: Description, limit: number, redactor: Redactor): Promise<Description> {
  // Masked before it is cut, since half a token would no longer be recognised.
  const cut = async (text: string, shares = 1) => clip(await redactor.text(text), Math.ceil(limit / shares));
  const commits = (description.commits ?? []).slice(-MOST_COMMITS);
  const issues = description.issues ?? [];
  return {
    title: await cut(description.title),
    body: await cut(description.body),
    commits: await Promise.all(commits.map((message) => cut(message.replace(TRAILER, '').trim(), commits.length))),
    issues: await Promise.all(
      issues.map(async ({ number, title, body }) => ({
        number,
        title: await cut(title, issues.length),
        body: await cut(body, issues.length),
      })),
    ),
  };
}

/** Null for a bare diff. */
export function viewOf(
  head: Snapshot | null,
  files: readonly PreparedFile[],
  redactor: Redactor,
): RepositoryView | null {
  return (
    head &&
    new RepositoryView(
      head,
      redactor,
      files.map(({ masked }) => masked),
    )
  );
}
