/*
 * The promises to users of a release: what they stored opens whole, and what they call still exists. The samples were
 * written by that release's own build and are never edited. When a test here fails, the code has broken a promise.
 */
import { conclude } from '../src/domain/build-record.js';
import { readLog } from '../src/store/decision-log.js';
import { keysOf } from './support/json-keys.js';
import { openReleasedPull, released, releasedJson, releasedText, releasedTree } from './support/released.js';
import { createRepository, temporaryFolder } from './support/repository.js';
import { manifest } from './support/run-action.js';
import { runCli, sampleDiff } from './support/run-cli.js';
import { aReview, scriptedReviewer, stageOf } from './support/scripted-reviewer.js';

const storedRecords = () => releasedText('decisions.jsonl').trim().split('\n').map(JSON.parse);
const idsOf = (entries) => entries.map(({ fingerprint }) => fingerprint).sort();

describe('what the release stored', () => {
  test('its decision log opens with every value, and gives the same verdicts and gates', async () => {
    const opened = [];
    for await (const { record } of readLog(released('decisions.jsonl')))
      opened.push({ ...record, ...conclude(record) });
    expect(opened).toMatchObject(storedRecords());
    expect(opened.map(({ verdict, gate }) => `${verdict} ${gate.fails}`)).toEqual([
      'BLOCK true',
      'REQUEST_CHANGES true',
      'REQUEST_CHANGES true',
      'REQUEST_CHANGES false',
    ]);
  });

  /** The model finds nothing, so every finding must come from the stored state. */
  const overlooking = (request) =>
    stageOf(request) === 'find'
      ? { tool: 'submit_review', input: aReview([], { money: 'pass' }) }
      : scriptedReviewer()(request);

  async function takeOver() {
    const review = await openReleasedPull(overlooking);
    const { conversation, inline } = releasedJson('comments.json');
    review.push(releasedTree('second'));
    review.github.comments.push(...conversation);
    review.github.inline.push(...inline);
    return review;
  }

  test.each([
    ['its state alone', {}],
    ['its checks file too', { checks: released('checks.json') }],
  ])('a pull request that it reviewed carries on from %s', async (_, inputs) => {
    const { run, github } = await takeOver();
    const { record, warnings } = await run({ inputs });
    const last = storedRecords().at(-1);

    expect(warnings).toEqual([]);
    expect(record).toMatchObject({
      head_sha: last.head_sha,
      verdict: last.verdict,
      gate: last.gate,
      checks: last.checks,
    });
    expect(idsOf(record.findings)).toEqual(idsOf(last.findings));
    expect(record.findings.map(({ history }) => history)).toEqual(['open', 'open', 'open']);
    expect(idsOf(record.fixed)).toEqual(idsOf(last.fixed));
    const { fingerprint, who, why } = last.dismissed.find(({ by }) => by === 'maintainer');
    expect(record.dismissed.filter(({ by }) => by === 'maintainer')).toMatchObject([{ fingerprint, who, why }]);
    expect([github.comments.length, github.inline.length, github.reviews.length]).toEqual([3, 5, 0]);
  });

  test('a finding that it posted is closed in its own thread once it is fixed', async () => {
    const { run, push, github } = await takeOver();
    push({ 'cart.py': releasedText('second/cart.py').replace('prices[1:]', 'prices') });
    const { record } = await run();
    const { fingerprint } = storedRecords()[0].findings.find(({ location }) => location.line === 7);
    expect(idsOf(record.fixed)).toContain(fingerprint);
    expect(github.inline.find(({ line }) => line === 7).body).toContain(`${fingerprint} fixed -->`);
  });

  test('its settings file has the same effects, key by key', async () => {
    const { json } = await runCli(['config', '--json'], { cwd: createRepository(releasedTree('base')).dir });
    const fromFile = ({ origin }) => origin.startsWith('.lazycoder.yml');
    expect(json.settings.filter(fromFile)).toEqual(storedRecords()[0].settings.filter(fromFile));
  });

  test('its rubric loads', async () => {
    const { json } = await runCli(['rules', '--json', '--config', released('rubric.json')]);
    expect(json.rules).toMatchObject([
      { id: 'R7', checks: ['Queries', 'Commands'], severity_if_unjustified: 'high' },
      { id: 'money', checks: ['Prices, totals and taxes'], severity_if_unjustified: 'medium' },
    ]);
  });
});

describe('what the release offered', () => {
  const offered = releasedJson('interface.json');

  test('every input of the Action, with its default, and every output', () => {
    const defaults = Object.entries(manifest.inputs).map(([name, input]) => [name, input.default ?? null]);
    expect(Object.fromEntries(defaults)).toMatchObject(offered.inputs);
    expect(Object.keys(manifest.outputs)).toEqual(expect.arrayContaining(offered.outputs));
  });

  test('the Action sets every output, and writes every key of SARIF', async () => {
    const { run } = await openReleasedPull(scriptedReviewer({ flag: [{ quote: '0.9', rule_id: 'money' }] }));
    const { outputs, sarif } = await run();
    expect(Object.keys(outputs)).toEqual(expect.arrayContaining(offered.outputs));
    expect(keysOf(sarif)).toEqual(expect.arrayContaining(offered.sarif));
  });

  test.each(Object.entries(offered.flags))(
    '%s takes every flag, with or without a value as before',
    async (command, flags) => {
      const { stdout, status } = await runCli([...command.split(' ').slice(1), '--help']);
      expect([status, stdout]).toEqual([0, expect.stringContaining(`Usage: ${command} `)]);
      const listed = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( [<[])?/gm)].map(
        ([, flag, value]) => flag + (value ? '=' : ''),
      );
      expect(listed).toEqual(expect.arrayContaining(flags));
    },
  );

  test.each(offered.runs)('$command exits with $status and prints the same keys', async ({ command, status, keys }) => {
    const places = {
      DEMO: sampleDiff('../demo'),
      RELEASED: released(),
      FIXTURES: released('..', '..'),
      TEMP: temporaryFolder(),
    };
    const args = command
      .split(' ')
      .slice(1)
      .map((word) => word.replace(/^[A-Z]+\b/, (name) => places[name] ?? name));
    const result = await runCli(args);
    expect(result.status).toBe(status);
    if (keys) expect(keysOf(result.json)).toEqual(expect.arrayContaining(keys));
  });
});
