import { linesOf, positionOf } from '../../src/domain/change.js';

/** Answers as a reviewer who makes exactly these claims and, in triage, stands by each. */
export function answerTo(answerTool, claims, rubric) {
  if (answerTool === 'submit_merge') return { groups: [] };
  if (answerTool === 'submit_triage') {
    // Detectors add candidates of their own; decisions on candidates that do not exist are ignored.
    const decisions = [...claims, ...Array(5).fill(claims[0] ?? { rule_id: 'R7' })].map(({ rule_id }, index) => ({
      id: `C${index + 1}`,
      why: 'Scripted.',
      truth: index < claims.length ? 'confirmed' : 'refuted',
      duplicate_of: index < claims.length ? null : 'C1',
      rule_id,
      harm: 'other',
      confidence: 0.9,
    }));
    return { decisions };
  }
  const outcome = ({ id }) => [id, claims.some(({ rule_id }) => rule_id === id) ? 'fail' : 'pass'];
  const findings = claims.map((claim) => ({ reason: 'Scripted.', code: 'other', ...claim }));
  return { findings, rules: Object.fromEntries(rubric.map(outcome)), missing: [] };
}

export function turn(name, input) {
  return { kind: 'turn', message: { role: 'assistant', calls: [{ id: name, name, input }], native: null }, calls: [] };
}

/** Every line of a change, as a citation. */
export function citations(change) {
  return change.files.flatMap((file) =>
    linesOf(file).map((line) => ({ file: file.path, ...positionOf(line), quote: line.text })),
  );
}

export function isAt({ file, side, line }, place) {
  return file === place.file && side === place.side && line >= place.lines[0] && line <= place.lines[1];
}
