// Reviews fixtures/proof with --prove and no key.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const sample = join(root, 'fixtures', 'proof');
const cwd = mkdtempSync(join(tmpdir(), 'lazycoder-demo-'));

const author = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', '-c', 'commit.gpgsign=false'];
const git = (...args) => execFileSync('git', [...author, ...args], { cwd });

try {
  git('init', '--quiet');
  for (const side of ['base', 'change']) {
    cpSync(join(sample, side), cwd, { recursive: true });
    git('add', '--all');
    git('commit', '--quiet', '--no-verify', '--message', side);
  }
  console.log("The model's answers are recorded ones, from fixtures/proof/answers. The test is really run.\n");
  const replay = ['--agent-command', 'node "$REPLAY"', '--model', 'recorded-answers', '--no-cache'];
  const review = ['--base', 'HEAD~', '--prove', '--fail-on', 'never', ...replay];
  const env = { ...process.env, REPLAY: join(sample, 'replay.js') };
  const cli = join(root, 'dist', 'cli', 'index.js');
  process.exitCode = spawnSync(process.execPath, [cli, ...review], { cwd, env, stdio: 'inherit' }).status ?? 1;
} finally {
  rmSync(cwd, { recursive: true });
}
