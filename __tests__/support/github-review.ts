import { startAnthropic } from './anthropic-stand-in.js';
import { openPull, untilTestEnds } from './github-pull.js';
import { runAction } from './run-action.js';
import { scriptedReviewer } from './scripted-reviewer.js';

export const API_KEY = 'key-for-the-stand-in';

/** A change that the detectors block on their own, at line 2. */
export const INJECTION = {
  'users.py': 'def find(cursor, name):\n    cursor.execute("SELECT * FROM users WHERE name = \'" + name + "\'")\n',
};

/** Flags `WRONG` under a medium rule and `UNSAFE` under a high one, and passes everything else. */
export const reviewer = scriptedReviewer({ flag: [{ quote: 'WRONG' }, { quote: 'UNSAFE', rule_id: 'R7' }] });

/** Like `reviewer`, after one search of the whole repository. */
export const searchingFor = (text) => (request) =>
  request.messages.length === 1 ? { tool: 'search', input: { text, path: '' } } : reviewer(request);

/** A pull request, both stand-ins, and `run`, which runs the built Action against them with a key. */
export async function openReview({ answer = reviewer, ...options } = {}) {
  const pull = await openPull({ before: { 'a.py': 'a = 1\n' }, after: { 'a.py': 'a = 2\n' }, ...options });
  const anthropic = untilTestEnds(await startAnthropic({ apiKey: API_KEY, answer }));
  const run = ({ inputs, ...rest } = {}) =>
    runAction({ github: pull.github, anthropic, inputs: { 'anthropic-api-key': API_KEY, ...inputs }, ...rest });
  return { ...pull, anthropic, run };
}
