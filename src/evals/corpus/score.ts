import pLimit from 'p-limit';
import type { Model } from '../../review/ports/model.js';
import type { Settings } from '../../settings/settings.js';
import type { EvalsConfig } from '../evals-config.js';
import { asShown, calibrationOf, figuresOf, withoutTriage, type Band, type Figures } from '../figures.js';
import { answerersOf, nameOf, PARALLEL_CASES, recordOf, type CaseRun, type Waiting } from '../run-cases.js';
import { candidatesOf, scoredChange, type ScoredChange } from '../scored-change.js';
import type { CorpusCase } from './corpus-case.js';
import { judgeCandidates, type Judgement } from './judge.js';
import type { Defect } from './rows.js';

export interface CorpusReport {
  answered_by: string[];
  judged_by: string | null;
  mode: Settings['mode'];
  bare: boolean;
  with_triage: Figures;
  /** Findings and shown notes together. */
  shown: Figures;
  without_triage: Figures;
  calibration: Band[];
  changes: ScoredChange<Defect>[];
}

interface Scoring {
  judge: Model | null;
  settings: Settings;
  config: EvalsConfig;
  bare: boolean;
}

type Judged = CaseRun<CorpusCase> & { judgement: Judgement };

export async function scoreCorpus(
  runs: readonly CaseRun<CorpusCase>[],
  scoring: Scoring,
): Promise<{ report: CorpusReport } | { waiting: Waiting[] }> {
  const { judge, settings, config, bare } = scoring;
  const judged = await pLimit(PARALLEL_CASES).map(runs, async (run) => ({
    ...run,
    judgement: await judgementOf(run, scoring),
  }));
  const waiting = judged.flatMap(({ subject: { alias }, judgement }) =>
    judgement.kind === 'pending' ? [{ alias, request: judgement.pending }] : [],
  );
  if (waiting.length > 0) return { waiting };

  const changes = judged.map(scored);
  const report = {
    answered_by: answerersOf(runs),
    judged_by: judge && nameOf(judge.provider, judge.id),
    mode: settings.mode,
    bare,
    with_triage: figuresOf(changes, settings.rubric, config),
    shown: figuresOf(changes.map(asShown), settings.rubric, config),
    calibration: calibrationOf(changes),
    without_triage: figuresOf(changes.map(withoutTriage), settings.rubric, config),
    changes,
  };
  return { report };
}

async function judgementOf({ subject, result }: CaseRun<CorpusCase>, { judge, settings }: Scoring): Promise<Judgement> {
  const record = recordOf(result);
  const candidates = record ? candidatesOf(record) : [];
  if (subject.defects.length === 0 || candidates.length === 0)
    return { kind: 'judged', matches: candidates.map(() => null) };
  if (!judge) return { kind: 'failed', reason: 'there is no model to judge; give --judge DIR' };
  return judgeCandidates(subject.defects, candidates, judge, settings);
}

function scored({ judgement, ...run }: Judged): ScoredChange<Defect> {
  const matches = judgement.kind === 'judged' ? judgement.matches : [];
  const change = scoredChange(run, run.subject.defects, (_, index) => matches[index] ?? null);
  if (judgement.kind !== 'failed') return change;
  return { ...change, problem: [change.problem ?? [], `not judged: ${judgement.reason}`].flat().join('; ') };
}
