import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { pack, testInstallation } from '../support/installation.js';
import { createRepository } from '../support/repository.js';
import { ROOT } from '../support/run-cli.js';

describe('with this Node', () => {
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
});

let gitUrl;

// The work tree, not HEAD, so that a bundle is tested before it is committed.
beforeAll(() => {
  const { dir, commit } = createRepository();
  const tracked = execFileSync('git', ['ls-files', '-z', ':!dist'], { cwd: ROOT, encoding: 'utf8' }).split('\0');
  for (const file of [...tracked.filter(Boolean), 'dist'])
    cpSync(path.join(ROOT, file), path.join(dir, file), { recursive: true });
  commit();
  gitUrl = `git+${pathToFileURL(dir).href}`;
});

describe.each([20, 24])('on Node %i', (major) => {
  const nodeFolder = path.join(ROOT, '.tools', `node${major}`, 'bin');

  test('that Node is there', () => {
    const version = execFileSync(path.join(nodeFolder, 'node'), ['--version'], { encoding: 'utf8' });
    expect(version).toMatch(`v${major}.`);
  });

  describe('from the tarball', () => testInstallation(async () => [(await pack(nodeFolder)).tarball], nodeFolder));
  describe('from a git URL', () => testInstallation(() => [gitUrl], nodeFolder));
});
