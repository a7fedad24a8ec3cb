import { execSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { temporaryFolder } from '../support/repository.js';
import { ROOT } from '../support/run-cli.js';

test('the demo shows real findings and succeeds with nothing installed and no key', () => {
  const cwd = temporaryFolder();
  for (const entry of ['package.json', 'config', 'dist', 'fixtures/demo.diff']) {
    cpSync(path.join(ROOT, entry), path.join(cwd, entry), { recursive: true });
  }
  const output = execSync('npm run --silent demo', {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ANTHROPIC_API_KEY: '' },
  });
  expect(output.match(/security:[\w-]+/g)).toEqual([
    'security:workflow-injection',
    'security:sql-injection',
    'security:command-injection',
  ]);
  expect(output).toContain('BLOCK (detectors only)');
});
