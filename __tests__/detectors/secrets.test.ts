import { examineSecret, scanSecrets } from '../../src/detectors/secrets/scan.js';
import { added, changed, KEY_BODY, marker, noise, PRIVATE_KEY, TOKENS } from './secrets-samples.js';

const PASSWORD = ['Tr0ub4', 'dor&3xq'].join('');
const KEY = noise(32);
const GITHUB = TOKENS.github(0);

const scan = async (file, scope = 'all') =>
  (await scanSecrets(file, scope)).map(({ line, conclusive }) => [line, conclusive]);

describe('tokens in a known format', () => {
  test.each(Object.keys(TOKENS))('%s is conclusive in any file, and absent from the reason', async (vendor) => {
    const token = TOKENS[vendor](0);
    const detections = await scanSecrets(added('tests/yarn.lock', `first\nuse("${token}")`), 'known-formats');
    expect(detections).toMatchObject([{ code: 'security:hardcoded-secret', line: 2, conclusive: true }]);
    expect(detections[0].reason).not.toContain(token.slice(-6));
  });

  test.each([
    ['a disabling comment', `token = "${GITHUB}" // secretlint-disable-line`],
    ['the word example', `example_test_token = "${GITHUB}" # fake, only an example`],
    ['filler joined to it', `${TOKENS.gitlab(0)}-example`],
    ['an escape before it', `"first\\n${GITHUB}"`],
    ['a byte order mark', `\uFEFF${GITHUB}`],
    ['standing across two windows of a long line', `${'. '.repeat(16_375)}${GITHUB}${' .'.repeat(40_000)}`],
  ])('is not excused by %s', async (_, line) => {
    expect(await scan(added('app.js', line))).toEqual([[1, true]]);
  });

  test('counts only on added lines', async () => {
    expect(await scan(changed('a.py', [`-${GITHUB}`, ` ${GITHUB}`, '+pass', `+${GITHUB}`]))).toEqual([[3, true]]);
  });
});

describe('a private key', () => {
  test('is one detection', async () => {
    expect(await scan(added('server.pem', PRIVATE_KEY.join('\n')))).toEqual([[2, true]]);
  });

  test('counts when one of its lines is added', async () => {
    const lines = PRIVATE_KEY.map((line, index) => (index === 3 ? '+' : ' ') + line);
    expect(await scan(changed('server.pem', lines))).toEqual([[4, true]]);
  });

  test('is found inside a JSON string', async () => {
    expect(await scan(added('account.json', JSON.stringify({ pem: PRIVATE_KEY.join('\n') })))).toEqual([[1, true]]);
  });
});

test.each([
  ['app.py', `password = "${PASSWORD}"`],
  ['app.py', 'password = "hunter2"'],
  ['app.py', `connect(user="app", password='${PASSWORD}')`],
  ['app.py', `API_KEY: str = "${KEY}"`],
  ['app.py', `config["SECRET_KEY"] = "${PASSWORD}"`],
  ['app.py', `connect(os.getenv("DB_PASSWORD", "${PASSWORD}"))`],
  ['app.py', `password = os.environ.get("PW", "${PASSWORD}")`],
  ['settings.py', `SECRET_KEY = '#${noise(20).toLowerCase()}(4)!${noise(25, 1).toLowerCase()}'`],
  ['app.go', 'adminPass = "Winter2024!"'],
  ['app.ts', `const key = process.env.API_KEY ?? '${KEY}';`],
  ['app.ts', `headers = { Authorization: 'Bearer ${KEY}' };`],
  ['app.go', `dbPassword := "${PASSWORD}"`],
  ['app.go', `var apiKey string = "${KEY}"`],
  ['app.rs', `const API_TOKEN: &'static str = "${KEY}";`],
  ['app.rb', `:password => '${PASSWORD}'`],
  ['App.java', `String url = "Server=db;Password=${noise(12)}9;";`],
  ['app.json', `"api_key": "${KEY}",`],
  ['.env.production', `DB_PASSWORD=${PASSWORD}`],
  ['app.yml', `  password: ${PASSWORD} # rotate`],
  ['app.yml', `  password: \${PW:-${PASSWORD}}`],
  ['app.properties', `spring.datasource.password=${PASSWORD}`],
  ['app.toml', `client_secret = "${KEY}"`],
  ['.npmrc', `//registry.internal/:_authToken=${KEY}`],
  ['app.py', `url = "postgres://app:${PASSWORD}@db.internal/app"`],
  ['app.py', `use("eyJ${noise(20)}.eyJ${noise(40)}.${noise(43)}")`],
  ['tests/test_login.py', `password = "${PASSWORD}"`],
])('%s: %s looks like a credential', async (path, line) => {
  expect(await scan(added(path, line))).toEqual([[1, false]]);
  expect(await scan(added(path, line), 'known-formats')).toEqual([]);
});

test.each([
  ['app.py', `key = "${'AKIA'}IOSFODNN7EXAMPLE"`],
  ['app.py', `role = "AROA${noise(16).toUpperCase()}"`],
  ['app.py', 'aws_account_id = "483920174655"'],
  ['app.py', `token = "ghp_${'x'.repeat(36)}"`],
  ['app.py', `token = "${'xoxb'}-your-bot-token-goes-here"`],
  ['app.py', 'token = os.environ["TOKEN"]'],
  ['app.py', 'password = password2'],
  ['app.py', 'password = ""'],
  ['app.py', 'api_key = "<your-key-123>"'],
  ['app.py', 'password = "changeme123"'],
  ['app.py', 'SECRET = "OAUTH2_CLIENT_SECRET"'],
  ['app.py', 'API_KEY = "X-Api-Key-V2"'],
  ['app.py', 'password_field = "user_pw_2024"'],
  ['app.py', `next_page_token = "${KEY}"`],
  ['app.py', 'password = "Use at least 8 characters!"'],
  ['app.py', 'token = "T_STRING_LITERAL2"'],
  ['app.py', 'token = "punctuation.bracket.h1"'],
  ['app.py', 'secret = "/run/secrets/db1"'],
  ['app.py', 'token = "https://login.host/oauth2/v4/token"'],
  ['app.py', 'url = "postgres://user:password@localhost/app"'],
  ['app.py', 'url = f"postgres://{user}:{password}@db.internal/app"'],
  ['app.py', `if pem.startswith("${marker('BEGIN')}"):`],
  ['README.md', `![coverage](https://host/badge.svg?token=${KEY})`],
  ['secrets.ejson', `"api_key": "EJ[1:${KEY}:${KEY}]"`],
  ['search.js', `docsearch({ apiKey: '${KEY}', indexName: 'manual' });`],
  ['de.json', '"password": "Passwort"'],
  ['package.json', '"js-token": "^10.0.0-beta.1"'],
  ['app.yml', 'password: ${DB_PASSWORD}'],
  ['app.yml', 'token: ${{ secrets.NPM_TOKEN }}'],
  ['app.yml', 'id-token: write'],
  ['package-lock.json', `"integrity": "sha512-${noise(86)}=="`],
  ['ca.pem', [marker('BEGIN', 'CERTIFICATE'), ...KEY_BODY, marker('END', 'CERTIFICATE')].join('\n')],
  ['tests/test_login.py', 'login(password="password", secret="secret")'],
  ['tests/test_login.py', 'password = "secret123"'],
  ['test/client.js', `authorization: 'Basic ${btoa('foo:bar')}'`],
])('%s: %s is no secret', async (path, text) => {
  expect(await scan(added(path, text))).toEqual([]);
});

test.each([
  [`password = "${PASSWORD}"`, 'confirmed'],
  ['token = os.environ["TOKEN"]', 'refuted'],
  ['const token = process.env.TOKEN;', 'refuted'],
  ['token := os.Getenv("TOKEN")', 'refuted'],
  ['token: ${{ secrets.TOKEN }}', 'refuted'],
  ['token = os.getenv("TOKEN", "abc")', 'unknown'],
  ['token = os.environ["TOKEN"]  # was abc', 'unknown'],
  ['const token = process.env.TOKEN\n  || "abc";', 'unknown'],
  ['password = "secret"', 'unknown'],
])('a claim about %s is %s', async (text, answer) => {
  expect(await examineSecret(added('app.py', text), 1)).toMatchObject({ answer });
});

test.each(['aB3', 'xoxb-', 'password="', '://a:'])('a 5 MB line of %s is read to its end', async (unit) => {
  const line = `${unit.repeat(5_000_000 / unit.length)} ${GITHUB}`;
  expect(await scan(added('app.yml', line))).toEqual([[1, true]]);
});
