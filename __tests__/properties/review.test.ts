import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { conclude } from '../../src/domain/build-record.js';
import { withJournal } from '../../src/models/transport/journal.js';
import { NO_MEMORY } from '../../src/review/memory/memory.js';
import { temporaryFolder } from '../support/repository.js';
import { scriptedModel, shownLines, stageOf } from '../support/scripted-reviewer.js';
import { answerOf, changes, decisionOf, modelOf, policies, reviewWith, scripts } from './generated-reviews.js';
import { holds } from './seeded.js';

const SOUND = { salt: 0, manners: ['sound'] };

test('removing any outcome from a record never yields APPROVE', async () => {
  const verdicts = new Set();
  await holds(40, [changes, policies, scripts], async (files, policy, script) => {
    const { record } = await reviewWith(modelOf(script), files, { policy });
    verdicts.add(record?.verdict);
    for (const removed of record?.rule_results ?? []) {
      const rule_results = record.rule_results.filter((result) => result !== removed);
      expect(conclude({ ...record, rule_results }).verdict).not.toBe('APPROVE');
    }
  });
  expect([...verdicts]).toEqual(expect.arrayContaining(['APPROVE', 'REQUEST_CHANGES', 'BLOCK']));
});

test('a run that is interrupted and resumed decides as an uninterrupted one, and repeats no answered call', () =>
  holds(40, [changes, policies, scripts, fc.nat()], async (files, policy, script, point) => {
    const uninterrupted = modelOf(script);
    const expected = await reviewWith(uninterrupted, files, { policy });

    const journal = temporaryFolder();
    const answer = answerOf(script);
    const answered = [];
    const interrupted = scriptedModel((request, index) => {
      if (index >= point % (uninterrupted.requests.length + 1))
        return { kind: 'failure', failure: { cause: 'network', message: 'Interrupted.' } };
      const reply = answer(request);
      if (reply.tool) answered.push(JSON.stringify(request.messages));
      return reply;
    });
    await reviewWith(withJournal(interrupted, journal), files, { policy });

    const resumed = modelOf(script);
    const run = await reviewWith(withJournal(resumed, journal), files, { policy });
    expect(decisionOf(run)).toEqual(decisionOf(expected));
    expect(resumed.requests.filter(({ messages }) => answered.includes(JSON.stringify(messages)))).toEqual([]);
  }));

describe('the order in which answers arrive changes nothing', () => {
  const delays = fc.array(fc.nat(12), { minLength: 2, maxLength: 8 });

  /** Each answer comes some turns of the event loop late, and is billed by the size of its request. */
  function delayed(script, turns) {
    const model = modelOf(script);
    let [sent, spent] = [0, 0];
    async function send(request) {
      for (let left = turns[sent++ % turns.length]; left > 0; left--) await nextTurn();
      const reply = await model.send(request);
      const input_tokens = Math.ceil(JSON.stringify(request).length / 3);
      const output_tokens = reply.limit === 'output' ? request.maxTokens : 3000;
      spent += input_tokens + output_tokens;
      const tokens = { input_tokens, output_tokens, cache_read_tokens: 0, cache_write_tokens: 0 };
      return { ...reply, calls: [{ tokens, dollars: null }] };
    }
    return { ...model, send, spent: () => spent };
  }

  async function compare(files, script, turns, options) {
    const inOrder = await reviewWith(delayed(script, [0]), files, options);
    expect(decisionOf(await reviewWith(delayed(script, turns), files, options))).toEqual(decisionOf(inOrder));
    return inOrder;
  }

  test('with room to spend', () =>
    holds(25, [changes, policies, scripts, delays], (files, policy, script, turns) =>
      compare(files, script, turns, { policy, values: { 'max-run-tokens': '99000000' } }),
    ));

  const caps = fc.integer({ min: 3, max: 30 }).map((size) => size * 10_000);
  const capped = (cap) => ({ values: { 'max-run-tokens': String(cap) } });

  test('under a spending cap', async () => {
    const reasons = new Set();
    await holds(30, [changes, scripts, delays, caps], async (files, script, turns, cap) => {
      const { record } = await compare(files, script, turns, capped(cap));
      for (const { reason } of record?.files ?? []) reasons.add(reason);
    });
    expect(reasons).toContain('over the cap on spending');
  });

  test('the cap is kept, and what it stops is never approved', () =>
    holds(25, [changes, scripts, delays, caps], async (files, script, turns, cap) => {
      const model = delayed(script, turns);
      const { record } = await reviewWith(model, files, capped(cap));
      expect(model.spent()).toBeLessThanOrEqual(cap);
      if (record?.verdict === 'APPROVE') expect(JSON.stringify(record)).not.toContain('Raise max-run-tokens');
    }));
});

test('every changed line is in exactly one unit, or in a file that is listed as skipped or unreviewed', () =>
  holds(40, [changes, changes, policies, policies], async (first, pushed, earlierPolicy, policy) => {
    const earlier = modelOf(SOUND);
    const { memory } = await reviewWith(earlier, first, { policy: earlierPolicy, memory: NO_MEMORY });
    const files = { ...pushed, ...first, ...Object.fromEntries(Object.entries(pushed).slice(0, 1)) };
    const model = modelOf(SOUND);
    const { record } = await reviewWith(model, files, { policy, memory });

    const quotesIn = ({ requests }) =>
      requests
        .filter((request) => stageOf(request) === 'find')
        .flatMap(shownLines)
        .map(({ quote }) => quote);
    const [now, then] = [quotesIn(model), quotesIn(earlier)];

    expect(record.files.map(({ path }) => path).sort()).toEqual(Object.keys(files).sort());
    for (const { path, status } of record.files) {
      const reused = record.units.some((unit) => unit.reused && unit.files.includes(path));
      const changed = files[path].filter((line) => !line.startsWith(' ')).map((line) => line.slice(1));
      const times = changed.map(
        (line) => now.filter((quote) => quote === line).length || Number(reused && then.includes(line)),
      );
      expect([path, times]).toEqual([path, changed.map(() => (status === 'reviewed' ? 1 : 0))]);
    }
  }));
