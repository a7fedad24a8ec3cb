import { CHECK_UNIT } from './finding.js';
import { gateFails } from './gate.js';
import {
  FORMAT_VERSION,
  recordFieldsSchema,
  type RecordDraft,
  type RecordFields,
  type ReviewRecord,
} from './record.js';
import { judge, outcomeKey } from './verdict.js';

/** Refuses a record that contradicts itself. The stored verdict is not compared: that is what replay reports. */
export const recordSchema = recordFieldsSchema
  .superRefine((record, context) => {
    for (const message of contradictions(record)) context.addIssue({ code: 'custom', message });
  })
  .brand<'ReviewRecord'>();

/** What follows from the rest of a record. Replay compares it with what a stored one says. */
export function conclude(draft: RecordDraft): Pick<RecordFields, 'verdict' | 'complete' | 'gate'> {
  const judgement = judge(draft);
  return { ...judgement, gate: { ...draft.gate, fails: gateFails({ ...draft, ...judgement }) } };
}

/** The verdict and the gate are derived here, so no caller can state them. */
export function buildRecord(draft: RecordDraft): ReviewRecord {
  return recordSchema.parse({ ...draft, format_version: FORMAT_VERSION, ...conclude(draft) });
}

/** Every way in which a record's parts disagree with one another. */
function* contradictions(record: RecordDraft): Generator<string> {
  yield* repeated('rule', record.rubric, (rule) => rule.id);
  yield* repeated('unit', record.units, (unit) => unit.id);
  yield* repeated('file', record.files, (file) => file.path);
  yield* repeated('finding', record.findings, (finding) => finding.fingerprint);
  yield* repeated('outcome of', record.rule_results, outcomeKey);
  yield* coverageContradictions(record);
  yield* outcomeContradictions(record);
  yield* findingContradictions(record);
  yield* checkContradictions(record);
}

function* repeated<T>(what: string, items: readonly T[], keyOf: (item: T) => string): Generator<string> {
  const seen = new Set<string>();
  for (const key of items.map(keyOf)) {
    if (seen.has(key)) yield `${what} ${key} appears twice`;
    seen.add(key);
  }
}

function* coverageContradictions({ files, units, rubric, offline }: RecordDraft): Generator<string> {
  const listed = new Set(files.map((file) => file.path));
  const known = new Set(rubric.map((rule) => rule.id));
  for (const unit of units) {
    for (const path of unit.files) if (!listed.has(path)) yield `unit ${unit.id} holds ${path}, which is not listed`;
    for (const id of unit.rules) if (!known.has(id)) yield `unit ${unit.id} plans ${id}, which is not in the rubric`;
  }
  const covered = new Set(units.filter((unit) => offline || unit.rules.length > 0).flatMap((unit) => unit.files));
  for (const file of files) {
    if (file.status === 'reviewed' && !covered.has(file.path))
      yield `${file.path} is called reviewed but is in no unit`;
    if (file.status !== 'reviewed' && !file.reason) yield `${file.path} is ${file.status} without a reason`;
  }
}

function* outcomeContradictions(record: RecordDraft): Generator<string> {
  const severities = new Map(record.rubric.map((rule) => [rule.id, rule.severity]));
  const plans = new Map(record.units.map((unit) => [unit.id, unit.rules]));
  const withFindings = new Set(record.findings.map(outcomeKey));
  const inDoubt = new Set([...record.unresolved, ...record.rule_errors].map(outcomeKey));

  for (const result of record.rule_results) {
    const key = outcomeKey(result);
    const plan = plans.get(result.unit);
    if (result.severity !== severities.get(result.rule_id)) yield `${key} does not have its rule's severity`;
    if (!plan || (result.outcome !== 'fail' && !plan.includes(result.rule_id))) yield `${key} was never planned`;
    if (result.outcome === 'fail' && !withFindings.has(key)) yield `${key} failed without a finding`;
    if (result.outcome === 'insufficient_context' && !result.missing)
      yield `${key} abstains without naming what is missing`;
    if (result.outcome !== 'fail' && inDoubt.has(key))
      yield `${key} is answered although it has an error or an unresolved candidate`;
  }
}

function* findingContradictions({ findings, rule_results, files }: RecordDraft): Generator<string> {
  const results = new Map(rule_results.map((result) => [outcomeKey(result), result]));
  const changed = new Set(files.map(({ path }) => path));
  for (const finding of findings) {
    const key = outcomeKey(finding);
    const result = results.get(key);
    const { file, line, end_line } = finding.location;
    if (result?.outcome !== 'fail') yield `${key} has a finding but did not fail`;
    else if (finding.severity !== result.severity) yield `a finding of ${key} does not have its rule's severity`;
    // A failed check is cited where the settings declare it, which need not be in the change.
    if (finding.unit !== CHECK_UNIT && finding.placement !== 'file' && !changed.has(file))
      yield `a finding of ${key} cites ${file}, which is not in the change`;
    if (finding.placement === 'none') yield `a finding of ${key} cites no line that exists`;
    if (end_line !== null && end_line < line) yield `a finding of ${key} ends before it starts`;
  }
}

function* checkContradictions({ checks, findings, dismissed }: RecordDraft): Generator<string> {
  const answered = new Set([...findings, ...dismissed].map(({ tool }) => tool));
  for (const { name, status } of checks) {
    if (status === 'failed' && !answered.has(name)) yield `the check ${name} failed without a finding`;
  }
}
