/* Generated changes, and generated scripts that answer them. They test machinery, never review quality. */
import fc from 'fast-check';
import { reviewChange } from '../../src/app/review-change.js';
import { sha256 } from '../../src/domain/hash.js';
import { memorySource } from '../../src/sources/memory.js';
import { loadLocal } from '../settings/loading.js';
import { changeOf, SQL_INJECTION } from '../support/review-job.js';
import { aReview, aTriage, claimsIn, scriptedModel, stageOf } from '../support/scripted-reviewer.js';

const PATHS = ['app/auth.py', 'app/cart.py', 'app/test_cart.py', 'lib/tax.py', 'docs/guide.md', 'yarn.lock'];
const RULES = ['R4', 'R7', 'R13', 'R15'];

/** Small enough that a few lines fill a unit. */
const LIMITS = { unit_tokens: 120, line_chars: 500 };

const TEXTS = {
  plain: (id) => `total_${id} = add(total, prices[${id}])`,
  defect: (id) => `defect_${id} = prices[len(prices) + ${id}]`,
  injection: (id) => `${SQL_INJECTION.trim()}  # ${id}`,
  long: (id) => `table_${id} = "${'x'.repeat(LIMITS.line_chars)}"`,
};

const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));

const line = fc.tuple(weighted({ '+': 4, '-': 1, ' ': 1 }), weighted({ plain: 60, defect: 15, injection: 4, long: 1 }));

/** `{ path: lines }`, in which no two lines are alike. */
export const changes = fc
  .uniqueArray(fc.tuple(fc.constantFrom(...PATHS), fc.array(line, { maxLength: 12 })), {
    minLength: 1,
    selector: ([path]) => path,
  })
  .map((files) =>
    Object.fromEntries(
      files.map(([path, lines]) => [
        path,
        [['+', 'plain'], ...lines].map(([marker, kind], at) => marker + TEXTS[kind](PATHS.indexOf(path) * 100 + at)),
      ]),
    ),
  );

/** The text of a settings file. */
export const policies = fc
  .record(
    {
      mode: fc.constantFrom('self', 'separate'),
      ignore: fc.subarray(['docs/', 'lib/']),
      paths: fc.dictionary(
        fc.constantFrom('app/', '**/test_*', 'lib/'),
        fc.constantFrom({ mode: 'separate' }, { mode: 'off' }, { rules: { R13: 'off' } }, { rules: { R7: 'off' } }),
        { noNullPrototype: true },
      ),
    },
    { requiredKeys: [] },
  )
  .map((values) => JSON.stringify(values));

const manner = weighted({ sound: 8, blind: 2, miscited: 2, abstaining: 1, failing: 1, cut: 2, overflowing: 1 });

export const scripts = fc.record({ salt: fc.nat(), manners: fc.array(manner, { minLength: 1, maxLength: 8 }) });

/** Answers as a function of the request alone, so that two runs can be compared. `truths` are what triage may say. */
export function answerOf({ salt, manners }, truths = ['confirmed', 'confirmed', 'unproven', 'refuted']) {
  const pick = (choices, about) => choices[parseInt(sha256(`${salt} ${about}`).slice(0, 6), 16) % choices.length];
  return (request) => {
    const asked = JSON.stringify(request.messages);
    let manner = pick(manners, asked);
    if (manner === 'cut') {
      if (request.maxTokens < pick([40_000, 40_000, Infinity], asked)) return { kind: 'cut', limit: 'output' };
      manner = pick(['sound', 'miscited'], `roomy ${asked}`);
    }
    if (manner === 'overflowing') return { kind: 'cut', limit: 'input' };
    if (manner === 'failing') return { kind: 'failure', failure: { cause: 'overloaded', message: 'Overloaded.' } };

    const stage = stageOf(request);
    if (stage === 'merge') return { tool: 'submit_merge', input: { groups: pick([[], [['C1', 'C2']]], asked) } };
    if (stage === 'triage') {
      const { decisions } = aTriage(request, ({ id, rule_id, text }) => ({
        truth: pick(truths, asked + id),
        rule_id: pick([rule_id, rule_id, ...RULES], text),
        duplicate_of: pick([null, null, null, 'C1'], text),
      }));
      return { tool: 'submit_triage', input: { decisions: decisions.slice(manner === 'miscited' ? 1 : 0) } };
    }

    if (manner === 'abstaining') {
      const rule_id = pick(RULES, asked);
      const input = aReview([], { [rule_id]: 'insufficient_context' }, [{ rule_id, what: 'The caller.' }]);
      return { tool: 'submit_review', input };
    }
    const claims = claimsIn(request, manner === 'blind' ? [] : [{ quote: 'defect_' }]).flatMap((claim) =>
      pick([[''], [''], ['', 'again']], asked + claim.line).map((again) => ({
        ...claim,
        rule_id: pick(RULES, claim.quote),
        reason: `This line gives the wrong result ${again}`,
      })),
    );
    const invented = { ...claimsIn(request, [{ quote: '' }])[0], quote: 'a line that is not there' };
    return { tool: 'submit_review', input: aReview(manner === 'miscited' ? [...claims, invented] : claims) };
  };
}

export const modelOf = (script, truths = undefined) => scriptedModel(answerOf(script, truths));

export async function reviewWith(model, files, { policy = '', values = {}, memory = undefined } = {}) {
  const change = changeOf(files);
  const { settings } = await loadLocal({
    choices: Object.entries(values).map(([name, value]) => ({ name, value, origin: name })),
    base: memorySource({ '.lazycoder.yml': policy }),
    head: null,
    change,
  });
  const { guardrails } = settings;
  return reviewChange({
    change,
    description: null,
    base: null,
    head: null,
    settings: { ...settings, guardrails: { ...guardrails, limits: { ...guardrails.limits, ...LIMITS } } },
    model,
    credentials: [],
    warnings: [],
    memory,
  });
}

/** All of a run but its identity, its times and its bill. */
export function decisionOf(run) {
  return run.kind === 'reviewed' ? { ...run.record, run_id: '', started_at: '', finished_at: '', usage: null } : run;
}
