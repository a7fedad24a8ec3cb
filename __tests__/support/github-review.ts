import { startAnthropic } from './anthropic-stand-in.js';
import { openPull, untilTestEnds } from './github-pull.js';
import { runAction, runBuiltAction } from './run-action.js';
import { scriptedReviewer } from './scripted-reviewer.js';

export const API_KEY = 'key-for-the-stand-in';

/** A change that the detectors block on their own, at line 2. */
export const INJECTION = {
  'users.py': 'def find(cursor, name):\n    cursor.execute("SELECT * FROM users WHERE name = \'" + name + "\'")\n',
};

/** Flags `WRONG` under a medium rule and `UNSAFE` under a high one, and passes everything else. A line without either is cured. */
export const reviewer = scriptedReviewer({
  flag: [{ quote: 'WRONG' }, { quote: 'UNSAFE', rule_id: 'R7' }],
  decide: ({ text }) => (/^.*(WRONG|UNSAFE)/.test(text) || !text.includes('the line read:') ? {} : { truth: 'fixed' }),
});

/** Like `reviewer`, after one search of the whole repository. */
export const searchingFor = (text) => (request) =>
  request.messages.length === 1 ? { tool: 'search', input: { text, path: '' } } : reviewer(request);

/**
 * A pull request, both stand-ins, and `run`, which runs the Action against them with a key and the workflow's
 * `inputs`; `runBuilt` does the same with dist/. `say` writes a comment, in a `thread` if one is given, and runs the Action for it.
 */
export async function openReview({ answer = reviewer, inputs: workflow = {}, ...options } = {}) {
  const pull = await openPull({ before: { 'a.py': 'a = 1\n' }, after: { 'a.py': 'a = 2\n' }, ...options });
  const anthropic = untilTestEnds(await startAnthropic({ apiKey: API_KEY, answer }));
  const { github } = pull;
  const runWith =
    (runner) =>
    ({ inputs, ...rest } = {}) =>
      runner({ github, anthropic, inputs: { 'anthropic-api-key': API_KEY, ...workflow, ...inputs }, ...rest });
  const run = runWith(runAction);
  const runFor = (comment, rest = {}) => {
    const GITHUB_EVENT_NAME = comment.path ? 'pull_request_review_comment' : 'issue_comment';
    return run({ event: github.commentEvent(comment), env: { GITHUB_EVENT_NAME }, ...rest });
  };
  const say = (author, body, { thread, ...rest } = {}) =>
    runFor(thread ? github.addReply(author, thread, body) : github.addComment(author, body), rest);
  const sticky = (name = 'lazycoder') => github.comments.find(({ body }) => body.startsWith(`<!-- ${name} -->`));
  return { ...pull, anthropic, run, runBuilt: runWith(runBuiltAction), runFor, say, sticky };
}

/** The change holds the credential, which must reach neither the model nor a comment. */
export const openLeaking = (secret) =>
  openReview({ after: { 'a.py': `a = WRONG("${secret}")\n` }, inputs: { 'anthropic-api-key': '' } });

export const allThatLeft = ({ github }, server, { summary, record }) =>
  JSON.stringify([github.comments, github.inline, server.requests.map(({ body }) => body), summary, record]);
