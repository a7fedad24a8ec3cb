/* The docs' figures come from these scripts, and the type checker does not see what they load. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createRepository } from './support/repository.js';
import { ROOT } from './support/run-cli.js';

function runOnHistory(script) {
  const { dir, commit } = createRepository({ 'a.py': 'a = 1\n' });
  commit({ 'a.py': 'a = 1\neval(input())\n' });
  return execFileSync(process.execPath, [join(ROOT, 'scripts', script), dir], { encoding: 'utf8' });
}

test("scan-history prints each detector's hit and counts the commits", () => {
  const output = runOnHistory('scan-history.js');
  expect(output).toContain('"a.py:2" "eval(input())"');
  expect(output).toContain('{"scanned":1,"refused":0,"flagged":1,"hits":1}');
});

test('compare-with-git counts what it compared', () => {
  expect(runOnHistory('compare-with-git.js')).toContain('{"commits":1,"files":1,"lines":2,"disagreeing":0,');
});
