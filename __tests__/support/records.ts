import { buildRecord } from '../../src/domain/build-record.js';
import { CHECK_UNIT, DETECTOR_UNIT } from '../../src/domain/finding.js';
import { sha256 } from '../../src/domain/hash.js';
import { totalUsage } from '../../src/domain/usage.js';
import { outcomeKey } from '../../src/domain/verdict.js';

export const HEAD_SHA = '3f9c2ab7d41e8c05b6a9f0d2e7c1b8a45d6e9f01';
const BASE_SHA = '8d1e0c4b7a2f9e63d5c8b1a0f4e7d2c9b6a35e18';
const UNIT = 'u1';

const RUBRIC = [
  { id: 'R4', category: 'failure modes', severity: 'high' },
  { id: 'R7', category: 'security', severity: 'high' },
  { id: 'R13', category: 'correctness', severity: 'medium' },
  { id: 'R14', category: 'tests', severity: 'medium' },
  { id: 'R15', category: 'readability', severity: 'low' },
];

export function aFile(path, status = 'reviewed', reason = null) {
  return { path, status, reason, additions: 2, deletions: 1 };
}

export function aCheck(name, status = 'passed', detail = '') {
  return { name, rule_id: 'R14', status, exit_code: status === 'passed' ? 0 : 1, detail };
}

/** An edit at the line that findings cite by default. */
export function anEdit(removed, added, { file = 'app/users.py', line = 19 } = {}) {
  return { file, line, end_line: line + removed.length - 1, removed, added };
}

/** The finding of a check that failed with no line of its own. */
export function aFailureOf(tool) {
  const place = { unit: CHECK_UNIT, file: '.lazycoder.yml', line: 4, quote: 'npm test' };
  return { ...place, rule_id: 'R14', reason: `The check "${tool}" failed.`, tool, backed_by: ['check'] };
}

/**
 * A valid record, `APPROVE` unless told otherwise. Any field of a draft may be given.
 *
 * Entries of `findings`, `notes`, `dismissed` and `unresolved` may be partial, with `file`, `line`, `end_line` and
 * `side` in place of a location. `abstentions` are `{ rule_id, missing }` and `rule_errors` are `{ rule_id, message }`.
 * The unit, the outcomes and the entries of cited files are made to agree with them. `reused` marks that unit.
 */
export function aRecord({
  findings = [],
  notes = [],
  dismissed = [],
  unresolved = [],
  fixed = [],
  gate = {},
  abstentions = [],
  rule_errors = [],
  files = [aFile('app/users.py')],
  rubric = RUBRIC,
  offline = false,
  reused = false,
  ...fields
} = {}) {
  const unit = offline ? DETECTOR_UNIT : UNIT;
  const candidates = (entries, defaults) =>
    entries.map((entry, index) => aCandidate({ unit, ...defaults, ...entry }, index));
  const severityOf = (id) => rubric.find((rule) => rule.id === id)?.severity;

  const found = candidates(findings, {
    fix: null,
    fix_checked: false,
    also_at: [],
    history: 'new',
    backed_by: offline ? ['detector'] : ['model', 'triage'],
  }).map((finding) => ({ ...finding, severity: severityOf(finding.rule_id) }));
  const doubted = candidates(unresolved, {});
  const errors = rule_errors.map((error) => ({ unit, ...error }));

  const ofChecks = found.filter((finding) => finding.unit === CHECK_UNIT);
  const cited = new Set(found.filter((finding) => !ofChecks.includes(finding)).map((finding) => finding.location.file));
  for (const file of files) cited.delete(file.path);
  const allFiles = [...files, ...[...cited].map((path) => aFile(path))];
  const read = allFiles.filter((file) => file.status === 'reviewed').map((file) => file.path);
  const planned = offline || read.length === 0 ? [] : rubric.map((rule) => rule.id);

  const failed = new Set(found.map(outcomeKey));
  const unanswered = new Set([...errors, ...doubted].map(outcomeKey));
  const results = rubric.flatMap(({ id, severity }) => {
    const result = { rule_id: id, unit, severity, missing: null };
    if (failed.has(outcomeKey(result))) return [{ ...result, outcome: 'fail' }];
    if (unanswered.has(outcomeKey(result)) || !planned.includes(id)) return [];
    const abstention = abstentions.find((entry) => entry.rule_id === id);
    return [{ ...result, outcome: abstention ? 'insufficient_context' : 'pass', ...abstention }];
  });

  const tokens = { input_tokens: 9000, output_tokens: 1500, cache_read_tokens: 0, cache_write_tokens: 0 };
  return buildRecord({
    run_id: 'run-1',
    engine_version: '1.0.0',
    provider: offline ? null : 'anthropic',
    model: offline ? null : 'claude-opus-5-6',
    mode: 'self',
    offline,
    started_at: '2026-01-05T10:00:00.000Z',
    finished_at: '2026-01-05T10:00:42.000Z',
    base_sha: BASE_SHA,
    head_sha: HEAD_SHA,
    diff_sha256: 'd'.repeat(64),
    rubric_sha256: 'e'.repeat(64),
    rubric,
    units: [
      ...(read.length > 0 ? [{ id: unit, files: read, rules: planned, mode: offline ? null : 'self', reused }] : []),
      ...(ofChecks.length > 0 ? [{ id: CHECK_UNIT, files: [], rules: [], mode: null, reused: false }] : []),
    ],
    files: allFiles,
    rule_results: [
      ...results,
      ...ofChecks.map(({ rule_id, unit, severity }) => ({ rule_id, unit, severity, outcome: 'fail', missing: null })),
    ],
    rule_errors: errors,
    findings: found,
    notes: candidates(notes, { rule_id: 'R15', why: 'It does not change behaviour.' }),
    dismissed: candidates(dismissed, { by: 'triage', who: null, why: 'The value is a constant.' }),
    unresolved: doubted,
    fixed: candidates(fixed, { why: 'The cited code has changed.' }),
    checks: [],
    gate: { fail_on: null, requested_by: null, accepted: null, ...gate },
    settings: [],
    lookups: [],
    warnings: [],
    usage: totalUsage(planned.length > 0 ? [{ stage: 'find', tokens, dollars: 0.08 }] : []),
    ...fields,
  });
}

function aCandidate({ file = 'app/users.py', line = 19, end_line = null, side = 'new', ...fields }, index) {
  return {
    rule_id: 'R7',
    reason: 'The name is put into the SQL text, so a caller can run any query.',
    fingerprint: sha256(String(index)).slice(0, 16),
    location: { file, line, end_line, side },
    quote: `    cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")`,
    code: null,
    tool: null,
    backed_by: ['model'],
    ...fields,
  };
}
