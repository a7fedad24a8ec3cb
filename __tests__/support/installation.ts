import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { startAnthropic } from './anthropic-stand-in.js';
import { createRepository, temporaryFolder, writeFiles } from './repository.js';
import { SQL_INJECTION } from './review-job.js';
import { API_KEY, ROOT } from './run-cli.js';
import { RUBRIC, scriptedReviewer } from './scripted-reviewer.js';

const shell = process.platform === 'win32';
const start = promisify(execFile);

const SCRIPT = 'db.query(`SELECT * FROM users WHERE id = ${id}`);\n';
const CONCATENATED = `"SELECT * FROM users WHERE name = '" + name + "'"`;

/** One for each grammar. */
export const INJECTIONS = {
  'Users.cs': `class Users { void Find(string name) { var c = new SqlCommand(${CONCATENATED}); } }\n`,
  'Users.java': `class Users { void find(String name) { statement.executeQuery(${CONCATENATED}); } }\n`,
  'users.cpp': `void find(std::string name) { mysql_query(db, (${CONCATENATED}).c_str()); }\n`,
  'users.go': `package users\nfunc find(name string) { db.Query(${CONCATENATED}) }\n`,
  'users.js': SCRIPT,
  'users.php': `<?php $db->query("SELECT * FROM users WHERE name = '" . $_GET['name'] . "'");\n`,
  'users.py': `def find(name):\n${SQL_INJECTION}\n`,
  'users.rb': `User.where("name = '#{params[:name]}'")\n`,
  'users.rs': `fn find(name: &str) { sqlx::query(&format!("SELECT * FROM users WHERE name = '{name}'")); }\n`,
  'users.ts': SCRIPT,
  'users.tsx': SCRIPT,
};

/** With an empty cache of its own, and the Node of `nodeFolder` first on the path. */
export async function npm(args, nodeFolder) {
  const env = { ...process.env, PATH: pathWith(nodeFolder), npm_config_cache: temporaryFolder() };
  const quiet = ['--no-audit', '--no-fund', '--no-update-notifier'];
  return (await start('npm', [...args, ...quiet], { cwd: temporaryFolder(), env, shell })).stdout;
}

/** The tarball of this checkout, and the paths in it. */
export async function pack(nodeFolder) {
  const folder = temporaryFolder();
  const [{ filename, files }] = JSON.parse(
    await npm(['pack', ROOT, '--json', '--pack-destination', folder], nodeFolder),
  );
  return { tarball: path.join(folder, filename), paths: files.map((file) => file.path) };
}

function pathWith(...folders) {
  return [...folders, process.env.PATH].join(path.delimiter);
}

/** Installs what `source()` names under a prefix outside the checkout, and puts the bin through its main jobs. */
export function testInstallation(source, nodeFolder) {
  const prefix = temporaryFolder();
  const bin = path.join(prefix, shell ? 'lazycoder.cmd' : 'bin/lazycoder');

  function launch(args, { cwd = temporaryFolder(), env = {} } = {}) {
    return start(bin, args, {
      cwd,
      shell,
      env: { PATH: pathWith(nodeFolder), SystemRoot: process.env.SystemRoot, ...env },
    });
  }
  const lazycoder = (args, options = undefined) =>
    launch(args, options).then(
      (output) => ({ code: 0, ...output }),
      ({ code, stdout, stderr }) => ({ code, stdout, stderr }),
    );
  function changed(files) {
    const repository = createRepository({ 'notes.txt': 'Notes\n' });
    repository.commit(files);
    return repository.dir;
  }

  beforeAll(async () => npm(['install', '--global', '--prefix', prefix, ...(await source())], nodeFolder), 600_000);

  test('finds an injection in each language, offline', async () => {
    const { code, stdout } = await lazycoder(['--base', 'HEAD~', '--offline', '--json'], { cwd: changed(INJECTIONS) });
    expect(JSON.parse(stdout).findings.map(({ location }) => location.file)).toEqual(Object.keys(INJECTIONS));
    expect(code).toBe(2);
  });

  test('reviews with a model', async () => {
    const anthropic = await startAnthropic({ answer: scriptedReviewer({ flag: [{ quote: 'len(prices)' }] }) });
    const { code, stdout } = await lazycoder(['--base', 'HEAD~', '--json'], {
      cwd: changed({ 'cart.py': 'last = prices[len(prices)]\n' }),
      env: { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: anthropic.url },
    }).finally(() => anthropic.close());
    expect(JSON.parse(stdout)).toMatchObject({ complete: true, findings: [{ rule_id: 'R13' }] });
    expect(code).toBe(1);
  });

  test('init writes its files', async () => {
    const { dir } = createRepository();
    expect((await lazycoder(['init'], { cwd: dir })).code).toBe(0);
    const written = ['.lazycoder.yml', '.github/workflows/lazycoder.yml'];
    expect(written.filter((file) => existsSync(path.join(dir, file)))).toEqual(written);
  });

  test('rules shows the rubric', async () => {
    const { stdout } = await lazycoder(['rules']);
    expect(new Set(stdout.match(/\bR\d+\b/g))).toEqual(new Set(RUBRIC.map(({ id }) => id)));
  });

  test('eval scores written reviews, and has its packs', async () => {
    const cwd = temporaryFolder();
    writeFiles(cwd, { 'reviews/change-1.md': 'LGTM', 'reviews/change-2.md': 'I found nothing.' });
    const written = await lazycoder(['eval', '--reviews', 'reviews', '--json'], { cwd });
    expect(JSON.parse(written.stdout).scenarios.map(({ status }) => status)).toEqual(['failed', 'passed']);
    const { stdout } = await lazycoder(['eval', '--offline', '--only', 'deny/r07-sql-injection'], { cwd });
    expect(stdout).toMatch(/^R7 +100% /m);
  });

  test('corpus prove holds', async () => {
    expect(await lazycoder(['corpus', 'prove'])).toMatchObject({ code: 0, stderr: '' });
  });

  // Windows starts the bin through a shell, and ending that would leave the server running.
  (shell ? test.skip : test)('env serves its first task', async () => {
    const running = launch(['env', '--port', '0']);
    try {
      const [url] = await Promise.race([once(running.child.stdout, 'data'), running]);
      const response = await fetch(`${url.trim()}/reset`, { method: 'POST' });
      expect(await response.json()).toMatchObject({ done: false, observation: expect.any(Object) });
    } finally {
      running.child.kill();
      await running;
    }
  });
}
