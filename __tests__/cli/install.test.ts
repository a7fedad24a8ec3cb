import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { pack, testInstallation } from '../support/installation.js';
import { ROOT } from '../support/run-cli.js';

const nodeFolder = path.dirname(process.execPath);
let packed;

beforeAll(async () => {
  packed = await pack(nodeFolder);
});

test('the package holds what the CLI reads, and no source, test or Action', () => {
  const folders = new Set(packed.paths.map((file) => /^(?:(?:dist|fixtures)\/)?[^/]+/.exec(file)[0]));
  folders.delete('README.md');
  expect([...folders].sort()).toEqual([
    ...['LICENSE', 'config', 'dist/cli', 'dist/wasm', 'fixtures/boundary', 'fixtures/clean', 'fixtures/corpus'],
    ...['fixtures/demo.diff', 'fixtures/deny', 'fixtures/empty', 'fixtures/environment', 'fixtures/malicious'],
    ...['fixtures/written', 'package.json', 'skills'],
  ]);
});

test("it has every one of the evals' files, also those with a name that npm leaves out by default", () => {
  const shipped = /^(?:config|fixtures\/(?:boundary|clean|corpus|deny|empty|environment|malicious|written))\//;
  const tracked = execFileSync('git', ['ls-files', '-z'], { cwd: ROOT, encoding: 'utf8' }).split('\0');
  expect(tracked.filter((file) => shipped.test(file) && !packed.paths.includes(file))).toEqual([]);
});

describe('installed from the tarball, with no network', () => {
  testInstallation(() => [packed.tarball, '--offline'], nodeFolder);
});
