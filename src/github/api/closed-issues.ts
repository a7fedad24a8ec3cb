import { z } from 'zod';
import type { Description, Issue } from '../../domain/change.js';
import type { GitHub } from './client.js';
import { askFor, GitHubError, refusalOf } from './request.js';

/** Each costs a request. */
const MOST_ISSUES = 5;

/** It never existed, or it was deleted. */
const NO_SUCH_ISSUE = [404, 410];

/** GitHub's closing keywords, before `#12`, `OWNER/REPO#12` or an issue's address. */
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:([\w.-]+\/[\w.-]+)?#|https?:\/\/[^\s/]+\/([\w.-]+\/[\w.-]+)\/issues\/)(\d{1,9})\b/gi;

/** Templates keep their example, "Fixes #123", in a comment. */
const NOT_SAID = /<!--[^]*?(?:-->|$)|```[^]*?(?:```|$)|`[^`\n]*`/g;

const issueSchema = z.object({
  repository_url: z.string(),
  title: z.string(),
  body: z.string().nullish(),
  pull_request: z.unknown().optional(),
});

/**
 * The issues that a change says it closes. Only this repository's are read: a token may see more than the author
 * does, and a finding can quote what the model was shown. A review can do without them, so a failure is one warning.
 */
export async function fetchClosedIssues(
  github: GitHub,
  { title, body, commits = [] }: Description,
): Promise<{ issues: Issue[]; warnings: string[] }> {
  const ours = `${github.repo.owner}/${github.repo.repo}`.toLowerCase();
  const numbers = [title, body, ...commits]
    .flatMap((text) => [...text.replace(NOT_SAID, ' ').matchAll(CLOSES)])
    .filter(([, named, linked]) => (named ?? linked ?? ours).toLowerCase() === ours)
    .map(([, , , number]) => Number(number));

  const issues: Issue[] = [];
  for (const number of [...new Set(numbers)].slice(0, MOST_ISSUES)) {
    try {
      const issue = await askFor(
        { to: 'read the issues that this pull request closes', needs: 'issues: read' },
        issueSchema,
        github.octokit.rest.issues.get({ ...github.repo, issue_number: number }),
      );
      // GitHub follows an issue that was transferred to another repository.
      const isOurs = issue.repository_url.toLowerCase().endsWith(`/${ours}`);
      if (isOurs && !issue.pull_request) issues.push({ number, title: issue.title, body: issue.body ?? '' });
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      if (NO_SUCH_ISSUE.includes(refusalOf(error.cause)?.status ?? 0)) continue;
      return { issues, warnings: [`${error.message} The review went on without them.`] };
    }
  }
  return { issues, warnings: [] };
}
