import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { pack, testInstallation } from '../support/installation.js';
import { createRepository } from '../support/repository.js';
import { ROOT } from '../support/run-cli.js';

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
