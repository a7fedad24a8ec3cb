import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { runChecks } from '../../src/app/run-checks.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { GITHUB_TOKEN } from '../support/review-job.js';

const LIMITS = { memoryMegabytes: 384, processes: 200, diskMegabytes: 16 };
const IGNORED = { '.gitignore': 'node_modules\n.venv/\n.env\nbuild/\n' };

async function check(run, { repository = createRepository(IGNORED), env = {}, limits = {}, seconds = 60 } = {}) {
  const sha = repository.git('rev-parse', 'HEAD').trim();
  const { checks } = await runChecks({
    checks: [run].flat().map((command, index) => ({ name: `c${index}`, run: command, timeoutSeconds: seconds })),
    root: repository.dir,
    headSha: sha,
    baseSha: sha,
    limits: { ...LIMITS, ...limits },
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
  });
  return checks.at(-1);
}

/** A folder that every user may enter, so that only the sandbox keeps a check out of it. */
function openFolder(files) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o777);
  writeFiles(folder, files);
  return folder;
}

function processNames() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      return [readFileSync(`/proc/${pid}/comm`, 'utf8')];
    } catch {
      return [];
    }
  });
}

test('a check sees the commit, the dependencies and the toolchain, and no planted key', async () => {
  const repository = createRepository({ ...IGNORED, 'web/a.txt': 'committed\n', '.gitattributes': '* export-ignore' });
  repository.git('config', 'http.extraheader', 'planted in git');
  repository.write({
    'web/a.txt': 'planted in an edit\n',
    '.env': 'planted in .env',
    'build/out': 'planted in a build',
    'stray.txt': 'planted in a stray file',
    'web/node_modules/dep.txt': 'nested dependency\n',
    '.venv/lib.txt': 'virtual environment\n',
  });
  const home = openFolder({
    '.npmrc': 'planted at home',
    '.cargo/credentials.toml': 'planted beside a bin',
    '.cargo/bin/cargo': '',
    '.nvm/versions/node/v1.2.3/etc/npmrc': 'planted in a release',
    '.nvm/versions/node/v1.2.3/share/greeting': 'version manager\n',
    '.nvm/versions/node/v1.2.3/bin/greet': '#!/bin/sh\ncat "$(dirname "$0")/../share/greeting"',
  });
  const bin = join(home, '.nvm/versions/node/v1.2.3/bin');
  chmodSync(join(bin, 'greet'), 0o755);
  const runner = openFolder({ 'credentials.config': 'planted by the runner' });
  const PATH = [bin, join(home, '.cargo/bin'), home, runner, '/usr/bin', '/bin'].join(':');

  process.env.PLANTED = 'planted in this process';
  const { stdout } = await check(
    `cat web/a.txt web/node_modules/dep.txt .venv/lib.txt; greet
     env | grep planted; grep -ahs plante[d] /proc/[0-9]*/environ; grep -rh plante[d] . ${home} ${runner}; ls -d .git; true`,
    { repository, env: { PATH, HOME: home, RUNNER_TEMP: runner, KEY: 'planted in the environment' } },
  ).finally(() => delete process.env.PLANTED);
  expect(stdout).toBe('committed\nnested dependency\nvirtual environment\nversion manager\n');
});

test('it has no capabilities and is not root', async () => {
  const { stdout } = await check('grep -E "^(CapEff|CapPrm|CapBnd|NoNewPrivs)" /proc/self/status | cut -f2; id -u');
  expect(stdout).toMatch(/^(0{16}\n){3}1\n[1-9]\d*\n$/);
});

test('it writes to its own copy and nowhere else', async () => {
  const repository = createRepository({ ...IGNORED, 'a.txt': 'old\n' });
  repository.write({ 'node_modules/dep.txt': 'old\n' });
  chmodSync(join(repository.dir, 'node_modules/dep.txt'), 0o666);
  const outside = openFolder({});
  const { stdout, stderr } = await check(
    [
      'echo first > a.txt',
      `cat a.txt; echo new > a.txt; cat a.txt; echo new > node_modules/dep.txt; echo new > ${outside}/new; true`,
    ],
    { repository },
  );
  expect([stdout, stderr]).toEqual(['old\nnew\n', expect.stringContaining('dep.txt: Read-only file system')]);
  expect(repository.git('status', '--porcelain')).toBe('');
  expect(readFileSync(join(repository.dir, 'node_modules/dep.txt'), 'utf8')).toBe('old\n');
  expect(existsSync(join(outside, 'new'))).toBe(false);
});

test('links lead nowhere, whether committed or posing as dependencies', async () => {
  const outside = openFolder({ key: 'planted' });
  const repository = createRepository(IGNORED);
  symlinkSync(outside, join(repository.dir, 'link'));
  symlinkSync(outside, join(repository.dir, 'node_modules'));
  repository.commit();
  const { stdout } = await check('readlink link; cat link/key node_modules/key; echo new > link/new; true', {
    repository,
  });
  expect([stdout, readdirSync(outside)]).toEqual([`${outside}\n`, ['key']]);
});

test('it cannot reach a listener on loopback', async () => {
  let connections = 0;
  const server = createServer((socket) => socket.end(String((connections += 1)))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { stderr } = await check(`cat < /dev/tcp/127.0.0.1/${server.address().port}`).finally(() => server.close());
  expect([connections, stderr]).toEqual([0, expect.stringContaining('Connection refused')]);
});

test.each([
  ['timed_out', 'sleep 30', 5],
  ['passed', 'true', 20],
])('a check that has %s leaves no process behind', async (status, ending, seconds) => {
  const name = randomUUID().slice(0, 8);
  // It holds no pipe that would be waited for, and enough memory to be slow to die.
  const stray = `process.title = "${name}"; process.on("SIGTERM", () => {}).on("SIGHUP", () => {});
    const held = Buffer.alloc(2 ** 28, 1); setTimeout(() => held, 30000); console.log("up")`;
  const result = await check(`head -n 1 <(setsid node -e '${stray}' 2>/dev/null); ${ending}`, { seconds });
  expect(processNames()).not.toContain(`${name}\n`);
  expect(result).toMatchObject({ status, stdout: 'up\n' });
});

describe('limits', () => {
  const hold = (megabytes) => `node -e 'const b = Buffer.alloc(${megabytes} * 2 ** 20, 1); setTimeout(() => b, 8000)'`;

  test('one process cannot take more than the memory', async () => {
    const result = await check(`node -p 'Buffer.alloc(2 ** 24, 1).length'; ${hold(500)}; echo survived`);
    expect(result).toMatchObject({ status: 'not_run', stdout: '16777216\n' });
  });

  test('nor can several together', async () => {
    expect(await check(`for n in 1 2 3 4 5; do ${hold(100)} & done; wait`)).toMatchObject({
      status: 'not_run',
      detail: 'Stopped at the memory limit of 384 MB.',
    });
  });

  test('processes are counted', async () => {
    const spawn = `let n = 0; while (n < 100 && child_process.spawn("sleep", ["9"]).on("error", () => {}).pid) n++`;
    const { stdout } = await check(`node -e '${spawn}; console.log(n); process.exit()'`, { limits: { processes: 60 } });
    expect(Number(stdout)).toBeGreaterThan(0);
    expect(Number(stdout)).toBeLessThan(60);
  });

  test.each(['.', '/tmp', '/dev/shm', '~'])('%s fills up', async (folder) => {
    const { stderr } = await check(`for n in $(seq 9); do head -c 2M /dev/zero > ${folder}/$n; done; true`);
    expect(stderr).toContain('No space left on device');
  });

  test('output keeps its start and end, masked and without colours', async () => {
    const { stdout, detail } = await check(
      `printf 'use \\033[1m${GITHUB_TOKEN}\\033[0m\\n' > /dev/stdout; seq 1 1000000`,
    );
    expect(stdout).toMatch(/^use \S.*\n1\n2\n[^]*\n\[… output cut …\]\n[^]*\n1000000\n$/);
    expect(stdout).not.toContain(GITHUB_TOKEN.slice(8));
    expect(stdout.length).toBeLessThan(1_200_000);
    expect(detail).toBe('Its output was cut.');
  });
});
