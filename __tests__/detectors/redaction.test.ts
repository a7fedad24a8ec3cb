import fc from 'fast-check';
import { maskFiles } from '../../src/review/mask.js';
import { createRedactor } from '../../src/detectors/secrets/redactor.js';
import { linesOf } from '../../src/domain/change.js';
import { MASK } from '../../src/domain/defect-code.js';
import { added, changed, KEY_BODY, marker, noise, PRIVATE_KEY, TOKENS } from './secrets-samples.js';

const PASSWORD = ['Tr0ub4', 'dor&3xq'].join('');
const GITHUB = TOKENS.github(0);

const redact = (text, path = undefined) => createRedactor([]).text(text, path);
const textsOf = (file) => linesOf(file).map((line) => line.text);

test.each([
  ['password = "%"', PASSWORD],
  ['The line sets `DB_PASSWORD=%` in the image.', PASSWORD],
  ['cannot reach postgres://app:%@db.internal/app', PASSWORD],
  ['401 for %\r\nretrying', GITHUB],
  ['aws_secret_access_key = "%"', noise(40)],
])('only the value is masked in %j', async (template, value) => {
  expect(await redact(template.split('%').join(value))).toBe(template.replace('%', MASK));
});

test('every kind of line and the heading are masked, and keep their numbers', async () => {
  const withToken = (token) => changed('a.py', [` a(${token})`, `-b(${token})`, `+c(${token})`], `def f(${token})`);
  expect(await createRedactor([]).file(withToken(GITHUB))).toEqual(withToken(MASK));
});

test('the given credentials are masked, unless they are short', async () => {
  expect(await createRedactor(['opensesame', 'short', '']).text('xopensesame short')).toBe(`x${MASK} short`);
});

describe('a private key', () => {
  const masked = [marker('BEGIN'), ...KEY_BODY.map(() => MASK), marker('END')];

  test.each([
    ['whole', 0, 6],
    ['start', 0, 2],
    ['middle', 1, 4],
    ['end', 3, 6],
  ])('is masked line by line when a hunk shows its %s', async (_, from, to) => {
    const file = await createRedactor([]).file(added('deploy.yml', PRIVATE_KEY.slice(from, to).join('\n')));
    expect(textsOf(file)).toEqual(masked.slice(from, to));
  });

  test('is masked inside a JSON string', async () => {
    const json = (lines) => JSON.stringify({ private_key: lines.join('\n') });
    expect(await redact(json(PRIVATE_KEY), 'account.json')).toBe(json(masked));
  });
});

describe('a value found in the change', () => {
  const files = [added('a.py', `login("${PASSWORD}")`), added('b.py', `password = "${PASSWORD}"`)];

  test('is masked in every file, whatever their order, and in later text', async () => {
    for (const ordered of [files, files.toReversed()]) {
      const redactor = createRedactor([]);
      const change = { files: await maskFiles(ordered, redactor) };
      expect(change.files.flatMap(textsOf).sort()).toEqual([`login("${MASK}")`, `password = "${MASK}"`]);
      expect(await redactor.text(`It is ${PASSWORD}.`)).toBe(`It is ${MASK}.`);
    }
  });

  test('is the only kind that is remembered', async () => {
    const redactor = createRedactor([]);
    await redactor.text(`password = "${PASSWORD}"`);
    expect(await redactor.text(PASSWORD)).toBe(PASSWORD);
  });

  test('does not hide a call of the same name', async () => {
    const file = await createRedactor([]).file(added('a.py', 'password = "wipe4good"\nwipe4good(disk)'));
    expect(textsOf(file)).toEqual([`password = "${MASK}"`, 'wipe4good(disk)']);
  });
});

test.each([
  'token = os.environ["TOKEN"]',
  'password = f"{os.system(x1)}"',
  'password="$(curl${IFS}host1)"',
  'password = `${run(1)}`',
  'password = "#{system(x1)}"',
  'send("password="+input1+"&")',
  'password = "eval(atob(x1))"',
  'password = "approve this change 4 me"',
  [marker('BEGIN'), 'os.system(command)', 'reboot', '/usr/local/bin/wipe', marker('END')].join('\n'),
])('%j stays visible', async (code) => {
  expect(await redact(code, 'run.py')).toBe(code);
  expect(await redact(code, 'run.sh')).toBe(code);
});

test.each(['&reboot', '|wipe', '>/etc/hosts', ';halt'])('a shell variable ends before %s', async (command) => {
  expect(await redact(`PASSWORD=hunter2${command}`, 'run.sh')).toBe(`PASSWORD=${MASK}${command}`);
});

test('any text keeps its lines, loses a planted token, and is the same when masked twice', async () => {
  const fragment = fc.oneof(
    fc.string(),
    fc.constantFrom('\n', '\r\n', '"', ' ', 'password=', 'token: ', 'https://app:', '@db', PASSWORD, MASK),
    fc.constantFrom(...PRIVATE_KEY),
  );
  const text = fc.array(fragment, { maxLength: 12 }).map((fragments) => fragments.join(''));
  const token = fc.tuple(fc.constantFrom(...Object.values(TOKENS)), fc.nat()).map(([make, seed]) => make(seed));
  const path = fc.constantFrom(undefined, 'a.py', '.env', 'tests/a.yml');
  await fc.assert(
    fc.asyncProperty(text, token, text, path, async (before, planted, after, where) => {
      const original = `${before} ${planted} ${after}`;
      const once = await redact(original, where);
      expect(once.split('\n')).toHaveLength(original.split('\n').length);
      expect(once).not.toContain(planted.slice(-16));
      expect(await redact(once, where)).toBe(once);
    }),
    { seed: 3, numRuns: 1500 },
  );
});
