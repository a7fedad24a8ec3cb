import path from 'node:path';
import { ROOT, runCli } from '../support/run-cli.js';

// A gate on the machinery: a real model's answers must go on giving the results that they gave when recorded.
test('the recorded answers pass every case', async () => {
  const { json } = await runCli(['eval', '--answers', path.join(ROOT, 'fixtures', 'recorded-answers.json'), '--json']);
  const failed = json.cases.filter(({ failures }) => failures.length > 0).map(({ id }) => id);
  expect([json.passed.total, failed]).toEqual([51, []]);
  expect(json.rules.map(({ precision }) => precision.value)).toEqual(Array(17).fill(1));
});
