import { dollarsFor, type ModelInfo } from '../domain/model-catalog.js';
import type { Preview } from '../domain/preview.js';
import { sum, type Tokens } from '../domain/usage.js';
import type { Cap } from './ask/budget.js';
import type { Brief } from './ask/reviewer.js';
import { findPrompt } from './find/find.js';
import { estimateTokens, TYPICAL_BYTES_PER_TOKEN } from './plan/pack.js';
import { plan } from './plan/plan.js';
import { fileEntry, toReview, type PreparedFile } from './prepare/prepare.js';
import { pathsOf, type Unit } from './unit.js';

/** How a unit's review might go. Output counts include thinking, and the real ones depend on the model and the effort. */
interface Course {
  /** For finding, and for triage if there is any: the turns that only look things up. */
  lookUpTurns: number[];
  /** Of `limits.lookup-bytes`, what one stage's look-ups bring back. */
  lookUpShare: number;
  output: { lookUp: number; answer: number };
}

const COURSES = {
  least: { lookUpTurns: [0], lookUpShare: 0, output: { lookUp: 0, answer: 2000 } },
  usual: { lookUpTurns: [2, 1], lookUpShare: 0.15, output: { lookUp: 1500, answer: 5000 } },
  most: { lookUpTurns: [5, 3], lookUpShare: 1, output: { lookUp: 2500, answer: 12_000 } },
} satisfies Record<string, Course>;

/** Plans a review, and prices it from a clean change read at a glance to one that uses up its look-ups. */
export function preview(
  files: readonly PreparedFile[],
  brief: Brief,
  model: { id: string; info: ModelInfo | undefined },
  cap: Cap,
): Preview {
  const prefix = Math.ceil(estimateTokens(brief.system + JSON.stringify(brief.tools)));
  const units = plan(toReview(files), [], brief.policy, brief.limits.unit_tokens).map((unit) => ({
    unit,
    own: Math.ceil(estimateTokens(findPrompt(unit, brief))),
  }));
  const callsIn = (course: Course) => units.map(({ unit, own }) => callsOf(unit, prefix, own, course, brief));
  const [least, usual, most] = [callsIn(COURSES.least), callsIn(COURSES.usual), callsIn(COURSES.most)];

  const dollarsOf = (calls: Tokens[][]) => {
    const prices = calls.flat().map((tokens) => dollarsFor(tokens, model.info));
    return prices.every((price) => price !== null) ? Number(sum(prices).toFixed(4)) : null;
  };
  const covered = (calls: Tokens[][]) => {
    let left = cap.amount;
    return calls.filter((ofUnit) => (left -= sum(ofUnit.map((tokens) => cap.costOf(tokens)))) >= 0).length;
  };
  return {
    model: model.id,
    units: units.map(({ unit, own }) => ({ id: unit.id, files: pathsOf(unit), input_tokens: prefix + own })),
    files: files.map(fileEntry),
    estimate: {
      calls: usual.flat().length,
      input_tokens: sum(usual.flat().map((call) => call.cache_read_tokens + call.cache_write_tokens)),
      output_tokens: sum(usual.flat().map((call) => call.output_tokens)),
      dollars: dollarsOf(usual),
      least_dollars: dollarsOf(least),
      most_dollars: dollarsOf(most),
    },
    cap: { setting: cap.setting, usual_units: covered(usual), least_units: covered(most) },
  };
}

/** Each call reads from the cache what the last one sent, and writes what has been added since. */
function callsOf(
  { mode }: Unit,
  prefix: number,
  own: number,
  course: Course,
  { view, limits, maxTokens }: Brief,
): Tokens[] {
  const calls: Tokens[] = [];
  let [cached, added] = [0, prefix + own];
  for (const [stage, wanted] of course.lookUpTurns.entries()) {
    if (stage > 0 && mode === 'separate') [cached, added] = [prefix, own + added];
    const turns = view ? wanted : 0;
    for (let turn = 0; turn <= turns; turn++) {
      const output_tokens = Math.min(maxTokens, turn < turns ? course.output.lookUp : course.output.answer);
      calls.push({ input_tokens: 0, cache_read_tokens: cached, cache_write_tokens: added, output_tokens });
      const results = turn < turns ? (limits.lookup_bytes * course.lookUpShare) / turns / TYPICAL_BYTES_PER_TOKEN : 0;
      [cached, added] = [cached + added, output_tokens + Math.ceil(results)];
    }
  }
  return calls;
}
