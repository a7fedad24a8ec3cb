import { counted } from '../../domain/text.js';
import type { EvalsConfig } from '../evals-config.js';
import { rate, type Rate } from '../statistics.js';
import { cull, readiness, type Cull, type GateEvidence, type RuleEvidence } from '../thresholds.js';
import type { Row } from './rows.js';

/** What the corpus that ships must hold. Other corpora may be any size. */
const LEAST = { defective: 40, clean: 30, languages: 4 };

const SAMPLE = 10_000;

const at = (share: number, step = 0): Rate => rate(Math.round(share * SAMPLE) + step, SAMPLE);
const over = (share: number) => at(share, 1);
const under = (share: number) => at(share, -1);

interface Proof {
  summary: string;
  checks: Edge[];
}

interface Edge {
  claim: string;
  holds: boolean;
}

/** The rows were validated as they were read. No review is run, so quality has no bearing on the proof. */
export function proveCorpus(rows: readonly Row[], isOwn: boolean, config: EvalsConfig): Proof {
  const defective = rows.filter((row) => row.kind === 'defective').length;
  const clean = rows.length - defective;
  const languages = new Set(rows.map((row) => row.language.toLowerCase()));
  const size: Edge[] = [
    { claim: `at least ${LEAST.defective} defective changes`, holds: defective >= LEAST.defective },
    { claim: `at least ${LEAST.clean} clean changes`, holds: clean >= LEAST.clean },
    { claim: `at least ${LEAST.languages} languages`, holds: languages.size >= LEAST.languages },
    { claim: 'Python among them', holds: languages.has('python') },
  ];
  const makeUp = `${defective} defective, ${clean} clean, in ${counted(languages.size, 'language')}`;
  return {
    summary: `${counted(rows.length, 'well-formed row')}: ${makeUp}.`,
    checks: [...(isOwn ? size : []), ...thresholdEdges(config)],
  };
}

/** Runs each threshold exactly at its limit and one change past it. */
export function thresholdEdges(config: EvalsConfig): Edge[] {
  return [...cullEdges(config.cull), ...gateEdges(config.gate)];
}

function cullEdges(limits: EvalsConfig['cull']): Edge[] {
  const { delete_above_noise: deletion, demote_above_noise: demotion, needs_context_above_abstention: doubt } = limits;
  const silent: RuleEvidence = { severity: 'medium', hits: 0, noise: at(0), abstention: at(0) };
  const edges: [string, Partial<RuleEvidence>, Cull][] = [
    ['noise at the limit and no catch', { noise: at(deletion) }, 'keep'],
    ['noise over the limit and no catch', { noise: over(deletion) }, 'delete'],
    ['noise over the limit and a catch', { noise: over(deletion), hits: 1 }, 'keep'],
    ['a high rule with noise at its limit', { severity: 'high', hits: 1, noise: at(demotion) }, 'keep'],
    ['a high rule with noise over its limit', { severity: 'high', hits: 1, noise: over(demotion) }, 'demote'],
    ['abstention at the limit', { abstention: at(doubt) }, 'keep'],
    ['abstention over the limit while quiet', { abstention: over(doubt) }, 'needs_context'],
    ['abstention over the limit with noise', { abstention: over(doubt), noise: over(0) }, 'keep'],
  ];
  return edges.map(([situation, evidence, expected]) => ({
    claim: `${situation}: ${expected}`,
    holds: cull({ ...silent, ...evidence }, limits) === expected,
  }));
}

function gateEdges(limits: EvalsConfig['gate']): Edge[] {
  const high = { rule_id: 'R7', severity: 'high', noise: at(limits.max_high_rule_noise) } as const;
  const barely: GateEvidence = { quiet: at(limits.min_quiet), recall: at(limits.min_recall), rules: [high] };
  const noise = over(limits.max_high_rule_noise);
  const edges: [string, Partial<GateEvidence>, boolean][] = [
    ['every condition at its limit', {}, true],
    ['too few quiet changes', { quiet: under(limits.min_quiet) }, false],
    ['a high rule over its limit', { rules: [{ ...high, noise }] }, false],
    ['a lesser rule over that limit', { rules: [{ ...high, severity: 'medium', noise }] }, true],
    ['too little recall', { recall: under(limits.min_recall) }, false],
    ['no clean change', { quiet: rate(0, 0) }, false],
  ];
  return edges.map(([situation, evidence, expected]) => ({
    claim: `${situation}: the gate is ${expected ? 'ready' : 'not ready'}`,
    holds: readiness({ ...barely, ...evidence }, limits).ready === expected,
  }));
}
