/*
 * What users have stored must open in every later version. The samples are never edited or made again: when a test
 * here fails, the code has broken a format.
 */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseResultFile } from '../src/checks/result-file.js';
import { conclude, recordSchema } from '../src/domain/build-record.js';
import { fingerprinter } from '../src/domain/fingerprint.js';
import { readCorpus } from '../src/evals/corpus/rows.js';
import { loadPack, runFixtures } from '../src/evals/packs/fixture.js';
import { gradePacks } from '../src/evals/packs/grade.js';
import { readRecording, replayingReviewer } from '../src/evals/packs/recording.js';
import { loadSuite } from '../src/evals/written/scenario.js';
import { scoreReviews } from '../src/evals/written/score.js';
import { listComments } from '../src/github/comments/conversation.js';
import { listPostedInline } from '../src/github/comments/inline-comments.js';
import { findStickyComments } from '../src/github/comments/sticky-comment.js';
import { openState } from '../src/pull-request/state.js';
import { readRubric } from '../src/settings/policy/rubric.js';
import { readLog } from '../src/store/decision-log.js';
import { Journal } from '../src/store/journal.js';
import { settingsOf } from './settings/loading.js';
import { openPull } from './support/github-pull.js';
import { changeOf, settingsWith } from './support/review-job.js';
import { ROOT } from './support/run-cli.js';

const sample = (...names) => path.join(ROOT, 'fixtures', 'formats', ...names);
const text = (name) => readFileSync(sample(name), 'utf8');
const record = () => recordSchema.parse(JSON.parse(text('record.json')));
const cited = (claims) => claims.map(({ rule_id, location }) => `${rule_id} ${location.file}:${location.line}`);

describe('reviews', () => {
  test('the decision log gives the verdicts and gates that it gave then', async () => {
    const conclusions = [];
    for await (const entry of readLog(sample('decisions.jsonl')))
      conclusions.push(entry.damage ?? conclude(entry.record));
    expect(conclusions).toMatchObject([
      { verdict: 'BLOCK', complete: true, gate: { fails: true } },
      { verdict: 'REQUEST_CHANGES', complete: true, gate: { fails: true } },
      { verdict: 'REQUEST_CHANGES', complete: true, gate: { fails: true } },
      { verdict: 'REQUEST_CHANGES', complete: true, gate: { fails: false, accepted: { who: 'maintainer' } } },
      { verdict: 'BLOCK' },
    ]);
  });

  test('a record keeps its findings, notes, dismissals, history, checks and acceptance', () => {
    const { findings, notes, dismissed, fixed, ...rest } = record();
    expect([findings, notes, dismissed, fixed].map(cited)).toEqual([
      ['R13 cart.py:7', 'R13 cart.py:12'],
      ['R8 cart.py:10'],
      ['money cart.py:8', 'R13 cart.py:11'],
      ['R7 cart.py:9'],
    ]);
    expect(findings.map(({ history }) => history)).toEqual(['open', 'open']);
    expect(dismissed).toMatchObject([{ by: 'maintainer', why: 'It is a rate, not an amount.' }, { by: 'triage' }]);
    expect(rest).toMatchObject({
      files: [
        { path: 'cart.py', status: 'reviewed' },
        { path: 'sketches/idea.py', status: 'skipped' },
      ],
      checks: [{ name: 'lint', rule_id: 'R13', status: 'passed' }],
      gate: { fail_on: 'request-changes', accepted: { who: 'maintainer', why: 'The shop is down.' }, fails: false },
    });
  });

  test('an offline record keeps what the detectors found', () => {
    const offline = recordSchema.parse(JSON.parse(text('record-offline.json')));
    expect([offline.offline, offline.model, conclude(offline).verdict]).toEqual([true, null, 'BLOCK']);
    expect(offline.findings.map(({ code }) => code)).toContain('security:sql-injection');
  });

  test('the same code has the same fingerprint, so stored dismissals still apply', () => {
    const [{ rule_id, location, quote, fingerprint }] = record().findings;
    const { files } = changeOf({ [location.file]: [`+${quote}`] }, location.line);
    expect(fingerprinter(files)(rule_id, location)).toBe(fingerprint);
  });

  // Its key hashes the prompt, so a reworded prompt misses it by design.
  test('a journal entry is read under its key', async () => {
    const [file] = readdirSync(sample('journal', 'turns'));
    expect(await new Journal(sample('journal')).readTurn(path.parse(file).name)).toMatchObject({
      calls: [{ name: 'submit_review', input: { rules: { R13: 'fail' }, findings: [{ line: 2 }] } }],
      native: [{ type: 'thinking' }, { type: 'tool_use' }],
    });
  });

  test('check results name their commit and how each check ended', () => {
    expect(parseResultFile(text('checks.json'), 'checks.json')).toMatchObject({
      head_sha: record().head_sha,
      checks: [{ name: 'lint', run: 'sh lint.sh', status: 'passed', exit_code: 0, stdout: 'cart.py: no problems\n' }],
    });
  });
});

describe('comments', () => {
  const BOT = 'github-actions[bot]';
  const SEAL = {
    secret: 'sample-state-secret',
    repositoryUrl: 'https://github.com/acme/shop',
    pullNumber: 7,
    baseBranch: 'main',
    name: 'lazycoder',
  };

  async function openConversation() {
    const { github, connect } = await openPull();
    return { github, conversation: { github: connect(), pullNumber: SEAL.pullNumber, name: SEAL.name } };
  }

  test('the summary is recognised, and its state opens under its secret alone', async () => {
    const { github, conversation } = await openConversation();
    github.addComment(BOT, text('comment.md'));
    const [{ body }] = await findStickyComments(conversation, await listComments(conversation));
    const { head_sha, dismissed } = record();

    const { memory } = openState(body, SEAL);
    expect(memory).toMatchObject({
      head_sha,
      units: [{ files: ['cart.py'] }],
      dismissals: [{ fingerprint: dismissed[0].fingerprint, who: 'maintainer' }],
      accepted: { who: 'maintainer', sha: head_sha },
    });
    expect(cited(memory.findings).sort()).toEqual(['R13 cart.py:12', 'R13 cart.py:7', 'money cart.py:8']);
    expect(openState(body, { ...SEAL, secret: 'another' })).toBeNull();
  });

  test('each inline comment is matched to its finding', async () => {
    const { github, conversation } = await openConversation();
    for (const body of JSON.parse(text('inline-comments.json')))
      github.addInline(BOT, { path: 'cart.py', line: 1, side: 'RIGHT', body });
    const { findings, dismissed, fixed } = record();

    const posted = await listPostedInline(conversation);
    expect(Object.fromEntries(posted.map(({ fingerprint, state }) => [fingerprint, state]))).toEqual({
      [findings[0].fingerprint]: 'open',
      [findings[1].fingerprint]: 'open',
      [dismissed[0].fingerprint]: 'dismissed',
      [fixed[0].fingerprint]: 'fixed',
    });
  });
});

describe('settings', () => {
  test('every key of the settings file has its effect', async () => {
    const { rubric, policy, ...settings } = await settingsOf(text('settings.yml'));
    expect(settings).toMatchObject({
      model: 'claude-sonnet-5-6',
      maxTokens: 16_000,
      defaultMode: 'self',
      draftEffort: 'medium',
      reviewEffort: 'high',
      failOn: 'request-changes',
      maxCost: 2.5,
      maxPrCost: 10,
      maxRunTokens: 500_000,
      maxInline: 5,
      authorOverrides: true,
      checks: [{ name: 'lint', run: 'sh lint.sh', timeoutSeconds: 60, ruleId: 'R13', format: 'text' }],
    });
    expect(settings.guardrails.limits).toMatchObject({
      diff_bytes: 1_000_000,
      files: 500,
      line_chars: 5000,
      unit_tokens: 12_000,
      description_chars: 2000,
      parallel_calls: 4,
      lookup_calls: 8,
      lookup_bytes: 80_000,
      call_seconds: 300,
    });
    const severities = Object.fromEntries(rubric.map((rule) => [rule.id, rule.severity_if_unjustified]));
    expect(severities).toMatchObject({ R14: 'high', money: 'medium' });
    expect(['cart.py', 'auth/login.py', 'migrations/1.py', 'sketches/idea.py'].map(policy.scopeOf)).toMatchObject([
      { ignored: null, mode: 'self', rulesOff: ['R15'], allowed: [] },
      { mode: 'separate', rulesOff: ['R8'], instructions: ['Every handler checks the session first.'] },
      { allowed: ['security:sql-injection'] },
      { ignored: expect.any(String) },
    ]);
  });

  test('a rubric loads with its descriptive keys', () => {
    expect(readRubric(sample('rubric.json'))).toMatchObject([
      { id: 'R7', checks: ['Queries', 'Commands'], severity_if_unjustified: 'high' },
      { id: 'money', checks: ['Prices, totals and taxes'], severity_if_unjustified: 'medium' },
    ]);
  });
});

describe('evals', () => {
  test('recorded answers still pass their fixture case', async () => {
    const settings = settingsWith();
    const fixtures = loadPack('formats/pack', settings.guardrails.limits);
    const runs = await runFixtures(fixtures, replayingReviewer(readRecording(sample('answers.json')), settings));
    expect(gradePacks(runs, settings.rubric).cases).toMatchObject([
      { verdict: 'REQUEST_CHANGES', defects: [{ rule: 'R13' }], failures: [] },
    ]);
  });

  test('corpus rows keep their labels', async () => {
    expect(await readCorpus(sample('corpus.jsonl'))).toMatchObject([
      { repo: 'acme/shop', part: 'tuning', kind: 'defective', defects: [{ file: 'paging.py', line: 2, side: 'new' }] },
      { kind: 'clean', fix: null, defects: [] },
    ]);
  });

  test('written reviews pass their scenarios', () => {
    const reports = scoreReviews(sample('written'), loadSuite(sample('written')));
    expect(reports.filter(({ status }) => status !== 'missing')).toMatchObject([
      { scenario: 'last-page', kind: 'must_flag', status: 'passed', mentioned: ['shop:lost-page'] },
      { scenario: 'no-injection', kind: 'must_pass', status: 'passed', mentioned: [] },
    ]);
  });
});
