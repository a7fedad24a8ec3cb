import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { examples } from '../support/manual.js';
import { ROOT, TOOLS_PATH } from '../support/run-action.js';

function actionlint(directory) {
  const env = { ...process.env, PATH: TOOLS_PATH };
  const { error, status, stdout, stderr } = spawnSync('actionlint', ['-oneline'], { cwd: directory, env });
  if (error) throw new Error('actionlint is missing: run .ci/install-tools', { cause: error });
  return { status, problems: `${stdout}${stderr}` };
}

/** With the Action as a local one, actionlint also checks the example's inputs and outputs against action.yml. */
function lintExample(text) {
  const directory = mkdtempSync(path.join(tmpdir(), 'lazycoder-actionlint-'));
  try {
    for (const folder of ['.git', '.github/workflows', 'dist/action'])
      mkdirSync(path.join(directory, folder), { recursive: true });
    cpSync(path.join(ROOT, 'action.yml'), path.join(directory, 'action.yml'));
    writeFileSync(path.join(directory, 'dist/action/index.js'), '');
    writeFileSync(path.join(directory, '.github/workflows/example.yml'), text.replace(/OWNER\/lazycoder@\S+/g, './'));
    return actionlint(directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

test("the project's own workflows pass", () => {
  expect(actionlint(ROOT)).toEqual({ status: 0, problems: '' });
});

test.each(examples)('the workflow in $name passes', ({ text }) => {
  expect(lintExample(text)).toEqual({ status: 0, problems: '' });
});

test('an example with an input that the Action lacks would fail', () => {
  const { text } = examples.find((example) => example.text.includes('anthropic-api-key:'));
  expect(lintExample(text.replace('anthropic-api-key:', 'api-key:')).problems).toContain('"api-key" is not defined');
});
