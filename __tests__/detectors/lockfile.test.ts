import { scanLockfile } from '../../src/detectors/lockfile.js';
import { memorySource } from '../../src/sources/memory.js';
import { changeOf, review } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const NPM = 'https://registry.npmjs.org';
const OTHER = 'https://packages.example.net';

/** An entry of each format, and the address that it has by default. */
const FORMATS = {
  'package-lock.json': [NPM, (at, v) => `    "node_modules/a": {\n      "resolved": "${at}/a/-/a-${v}.tgz",`],
  'yarn.lock': ['https://registry.yarnpkg.com', (at, v) => `"@s/a@^${v}":\n  resolved "${at}/a/-/a-${v}.tgz#ab"`],
  'berry/yarn.lock': ['npm:', (at, v) => `"a@npm:^${v}":\n  resolution: "a@${at}/${v}"`],
  'pnpm-lock.yaml': ['', (at, v) => `  a@${v}:\n    resolution: {integrity: sha512-${v}${at && `, tarball: ${at}/a`}}`],
  'bun.lock': ['', (at, v) => `    "a": ["a@${v}", "${at}", {}, "sha512-a"],`],
  'Cargo.lock': [
    'https://github.com/rust-lang/crates.io-index',
    (at, v) => `name = "a"\nversion = "${v}"\nsource = "registry+${at}"`,
  ],
  'poetry.lock': ['', (at, v) => `name = "a"\nversion = "${v}"${at && `\n[package.source]\nurl = "${at}/simple"`}`],
  'uv.lock': ['https://files.pythonhosted.org', (at, v) => `name = "a"\nsdist = { url = "${at}/a-${v}.tar.gz" }`],
  'Pipfile.lock': ['https://pypi.org', (at, v) => `        "sources": [\n                "url": "${at}/${v}",`],
  'Gemfile.lock': ['https://rubygems.org', (at, v) => `GEM\n  remote: ${at}/\n  specs:\n    a (${v})`],
  'composer.lock': [
    'https://api.github.com',
    (at, v) => `            "name": "s/a",\n"dist": {\n"type": "zip",\n"url": "${at}/repos/s/a/${v}",`,
  ],
};

const marked = (marker, text) => text.split('\n').map((line) => marker + line);
const replaced = (before, after) => [...marked('-', before), ...marked('+', after)];

async function hostsFound(path, lines, tree = null, known = {}) {
  const [file] = changeOf({ [path]: lines }).files;
  const found = await scanLockfile({ ...file, ...known }, tree && memorySource(tree));
  return found.map(({ reason }) => /from ([^,]+),/.exec(reason)[1]);
}

describe.each(Object.entries(FORMATS))('%s', (path, [usual, entry]) => {
  test.each([
    ['an upgrade', usual, usual, []],
    ['an upgrade in a private registry', OTHER, OTHER, []],
    ['another host', usual, OTHER, ['packages.example.net']],
    ['a host behind a familiar user name', usual, `${NPM}@example.net`, ['example.net']],
  ])('%s', async (_, from, to, expected) => {
    expect(await hostsFound(path, replaced(entry(from, '1.0.0'), entry(to, '1.0.1')))).toEqual(expected);
  });

  test('a first lockfile', async () => {
    expect(await hostsFound(path, marked('+', entry(OTHER, '1')), {}, { status: 'added' })).toEqual([]);
  });
});

const npm = (name, at) => `    "node_modules/${name}": {\n      "resolved": "${at}/${name}.tgz",`;
const beside = (text) => [...marked('+', text), ...marked(' ', npm('z', NPM))];

test.each([
  ['a funding link', beside(`      "funding": {\n        "type": "custom",\n        "url": "${OTHER}/give"`), []],
  ['a notice', beside(`      "deprecated": "Use the new version ${OTHER}/b",`), []],
  ['a new package from a forge', beside(npm('b', 'git+ssh://git@github.com')), []],
  ['a new package from an unknown host', beside(npm('b', OTHER)), ['packages.example.net']],
  ['an alias of the registry', replaced(npm('a', NPM), npm('a', 'https://registry.yarnpkg.com')), []],
  ['a fork that is given up', replaced(npm('a', 'https://codeload.github.com'), npm('a', NPM)), []],
  ['a fork that is taken up', replaced(npm('a', NPM), npm('a', 'https://codeload.github.com')), ['github.com']],
  ['a private package made public', replaced(npm('a', OTHER), npm('a', NPM)), ['registry.npmjs.org']],
  ['an entry whose name is out of sight', replaced(`"resolved": "${NPM}"`, `"resolved": "${OTHER}"`), [OTHER.slice(8)]],
])('%s', async (_, lines, expected) => {
  expect(await hostsFound('package-lock.json', lines)).toEqual(expected);
});

test('a host that the rest of the lockfile uses is no news', async () => {
  const tree = { 'package-lock.json': [npm('b', OTHER), npm('z', NPM), npm('y', OTHER)].join('\n') };
  expect(await hostsFound('package-lock.json', beside(npm('b', OTHER)), tree)).toEqual([]);
});

test('it blocks with no model asked', async () => {
  const files = { 'package-lock.json': replaced(npm('a', NPM), npm('a', OTHER)) };
  const { record, requests } = await review(files, scriptedReviewer());
  expect([record.verdict, requests]).toEqual(['BLOCK', []]);
  expect(record.findings).toMatchObject([{ code: 'security:lockfile-source', location: { line: 2 } }]);
});
