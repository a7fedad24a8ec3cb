import { counted } from '../../domain/text.js';
import type { EvalsConfig } from '../evals-config.js';
import { thresholdEdges, type Edge } from '../threshold-edges.js';
import type { Row } from './rows.js';

/** What the corpus that ships must hold. Other corpora may be any size. */
const LEAST = { defective: 40, clean: 30, languages: 4 };

interface Proof {
  summary: string;
  checks: Edge[];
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
