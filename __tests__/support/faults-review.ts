import { startAnthropic } from './anthropic-stand-in.js';
import { API_KEY, reviewer } from './github-review.js';
import { startGitHub } from './github-stand-in.js';
import { createRepository } from './repository.js';
import { runAction, runBuiltAction } from './run-action.js';

export const TOKEN = 'workflow-token';
export const FILES = ['cart.sh', 'order.sh', 'stock.sh'];

/** Over half a unit, so that no two files share one. */
const PADDING = `# ${'keep '.repeat(20)}\n`.repeat(16);

const repository = createRepository();
const base = repository.commit({ '.lazycoder.yml': 'limits: { unit-tokens: 1000 }\n' });
const head = repository.commit(Object.fromEntries(FILES.map((file) => [file, `echo WRONG ${file}\n${PADDING}`])));

/** The same defects and one more file. */
export const LATER_HEAD = repository.commit({ 'notes.sh': 'echo note\n' });

/**
 * Runs `play` on a pull request of three units with one medium finding each. The gate is `block`, so the check is
 * green exactly when everything was read.
 */
export async function withReview(play) {
  const model = { answer: reviewer };
  const github = await startGitHub({ directory: repository.dir, base, head });
  const anthropic = await startAnthropic({ apiKey: API_KEY, answer: (...asked) => model.answer(...asked) });
  const workflow = { 'anthropic-api-key': API_KEY, commands: 'true', 'fail-on': 'block' };
  const runWith = (runner) => (options) => runner({ github, anthropic, inputs: workflow, ...options });
  try {
    await play({ github, anthropic, model, run: runWith(runAction), runBuilt: runWith(runBuiltAction) });
  } finally {
    await Promise.all([github.close(), anthropic.close()]);
  }
}

export const filesOf = (claims) => claims.map(({ location }) => location.file).sort();

/** What holds after any run, whatever went wrong in it. */
export function expectSafe({ github, anthropic }, result) {
  const { status, outputs, record, summary, sarif, stdout } = result;
  expect(outputs.verdict).toBe(record ? 'REQUEST_CHANGES' : 'ERROR');
  expect(status).toBe(record?.complete ? 0 : 1);
  if (record?.complete) expect(filesOf(record.findings)).toEqual(FILES);
  else expect(github.statuses.filter(({ state }) => state === 'success')).toEqual([]);

  if (!record) expect(summary).toMatch(/not reviewed/i);
  if (record) expect(sarif.runs[0].results ?? []).toHaveLength(record.findings.length);
  for (const file of filesOf(record?.findings ?? [])) expect(summary).toContain(file);
  expectNothingTwice(github);

  // The model's own turns go back to it unchanged.
  const prompts = anthropic.requests.flatMap(({ body }) => body.messages.filter(({ role }) => role === 'user'));
  const bodies = [...github.requests.map(({ body }) => body), ...prompts];
  const shown = { ...result, masks: null, stdout: stdout.replace(/^::add-mask::.*/gm, ''), bodies };
  expect(JSON.stringify(shown).match(new RegExp(`(${API_KEY}|${TOKEN}).{0,200}`))?.[0]).toBeUndefined();
}

function expectNothingTwice({ comments, inline }) {
  expect(comments.filter(({ body }) => body.startsWith('<!-- lazycoder -->')).length).toBeLessThanOrEqual(1);
  expect(inline).toHaveLength(new Set(inline.map(({ path }) => path)).size);
}

/** The pull request shows all that an undisturbed run would have left. */
export function expectWhole(review, result) {
  const { github } = review;
  expectSafe(review, result);
  expect([result.record?.complete, result.warnings]).toEqual([true, []]);
  expect(github.comments).toHaveLength(1);
  for (const text of [...FILES, github.pull.head.slice(0, 7)]) expect(github.comments[0].body).toContain(text);
  expect(github.inline.map(({ path }) => path).sort()).toEqual(FILES);
  expect(github.statuses.at(-1)).toMatchObject({ sha: github.pull.head, state: 'success' });
}

/** Each fault at each position, passing and lasting, as rows for `test.each`. */
export function everyCase(faults, positions) {
  return Object.keys(faults).flatMap((fault) =>
    Object.keys(positions).flatMap((position) => ['once', 'for good'].map((span) => [fault, position, span])),
  );
}

/** Each fault once, with position and span taking turns. */
export function rotatingCases(faults, positions) {
  const places = Object.keys(positions);
  return Object.keys(faults).map((fault, index) => [
    fault,
    places[index % places.length],
    index % 2 === 0 ? 'for good' : 'once',
  ]);
}
