import { readFileSync, writeFileSync } from 'node:fs';
import { createRepository, temporaryFolder } from '../support/repository.js';
import { diffOf } from '../support/review-job.js';
import { runCli } from '../support/run-cli.js';
import { aReview, aTriage, claimsIn } from '../support/scripted-reviewer.js';

const input = diffOf({ 'cart.py': ['+total = sum(items[1:])'] });
const ARGS = ['-', '--agent', 'requests', '--json', '--log', 'log.jsonl'];

/** The one pending request, in the form that the scripted answers read. */
function pendingOf(run) {
  expect([run.status, run.json.pending.length]).toEqual([4, 1]);
  const [{ request, answer }] = run.json.pending;
  const text = readFileSync(request, 'utf8');
  const write = (content) => writeFileSync(answer, typeof content === 'string' ? content : JSON.stringify(content));
  return { text, write, answer, request: { messages: [{ role: 'user', text }] } };
}

test('an agent takes a change to its verdict, and is told what is wrong on the way', async () => {
  const cwd = temporaryFolder();
  const run = () => runCli(ARGS, { cwd, input });

  const find = pendingOf(await run());
  expect(find.text).toContain(find.answer);
  find.write('{"findings": [');
  const broken = await run();
  expect([broken.status, broken.stderr]).toEqual([4, expect.stringMatching(/cannot be used: .*JSON/)]);

  const claims = claimsIn(find.request, [{ quote: 'items[1:]' }]);
  find.write(aReview([{ ...claims[0], line: 9 }]));
  const miscited = await run();
  expect(miscited.stderr).toContain('no new line 9 is shown for F1');
  pendingOf(miscited).write(`Here it is:\n\`\`\`json\n${JSON.stringify(aReview(claims))}\n\`\`\``);

  const triage = pendingOf(await run());
  triage.write(aTriage(triage.request));
  const done = await run();
  expect(done.status).toBe(1);
  expect(done.json).toMatchObject({
    provider: 'agent',
    complete: true,
    findings: [{ location: { line: 1 } }],
    usage: { dollars: null },
  });
  expect((await runCli(['replay', 'log.jsonl'], { cwd })).stdout).toContain('1 verdict reproduced');
});

test('a folder inside the checkout does not change what is reviewed', async () => {
  const { dir: cwd, write } = createRepository({ 'a.py': 'a = 1\n' });
  write({ 'a.py': 'a = 2\n' });
  const args = ['--base', 'main', '--agent', '.lazycoder', '--json'];
  const find = pendingOf(await runCli(args, { cwd }));
  expect(find.text).toContain(`The files after the change are in ${cwd}`);
  find.write(aReview());
  expect((await runCli(args, { cwd })).json).toMatchObject({ verdict: 'APPROVE', warnings: [] });
});

test('answers that arrive with the change are never trusted', async () => {
  const { dir, write } = createRepository({ 'a.py': 'a = 1\n', 'requests/answers/planted.json': '{}' });
  write({ 'a.py': 'a = 2\n' });
  for (const run of [
    await runCli(['--base', 'main', '--agent', 'requests'], { cwd: dir }),
    await runCli(ARGS, { input: diffOf({ 'requests/answers/planted.json': ['+{}'] }) }),
  ]) {
    expect(run).toMatchObject({ status: 3, stderr: expect.stringContaining('cannot be trusted') });
  }
});
