import type { ZodType } from 'zod';
import { DETECTOR_UNIT, type Edit } from '../../domain/finding.js';
import { commandFor, tellingLines, type Proof, type TestCommand, type TestFile } from '../../domain/proof.js';
import type { Lookup } from '../../domain/record.js';
import { SEVERITIES, severityOf } from '../../domain/rubric.js';
import { clip, collapseSpace, counted, grouped } from '../../domain/text.js';
import { inStage, type Call, type StagedCall } from '../../domain/usage.js';
import type { Budget } from '../ask/budget.js';
import { Conversation, type Setback } from '../ask/conversation.js';
import { LookUps } from '../ask/look-ups.js';
import { changePrompt } from '../ask/prompt.js';
import { promptBytes, type Reviewer } from '../ask/reviewer.js';
import { withProof, type Candidate } from '../candidate.js';
import { withDuplicates } from '../causes.js';
import { decide } from '../decide.js';
import { checkFix, type FixContext } from '../edits.js';
import type { Model, Pending } from '../ports/model.js';
import { unitFor, type Unit } from '../unit.js';
import {
  auditPrompt,
  auditSchema,
  proofTools,
  provePrompt,
  readerOf,
  repairPrompt,
  SUBMIT_AUDIT,
  SUBMIT_TEST,
  testSchema,
} from './prompt.js';
import { FLAWS, isSameFailure, Trial, type Bench, type TrialResult } from './trial.js';

const REPAIRS = 2;
const LONGEST_TEST = 8000;
const LONGEST_GIST = 200;

/** Nothing that a shell or a test runner would read as more than a path, and no hidden file, which tools act on. */
const PLAIN_PATH = /^(?!.{201})(?:\w[\w.@+-]*\/)*\w[\w.@+-]*$/;

/** What would be altered on its way into a comment, so that the author's copy would not be the test that ran. */
const UNCOPIABLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|<!--|##\[/u;

interface Proving extends FixContext {
  bench: Bench;
  /** Those that this run asked about. A note of any other has had its chance. */
  units: readonly Unit[];
  reviewer: Reviewer | null;
  budget: Budget;
}

interface Proved {
  candidates: Candidate[];
  calls: StagedCall[];
  lookups: Lookup[];
  pending: Pending[];
  warnings: string[];
}

/** One candidate that is to be proved. */
interface Case {
  candidate: Candidate;
  unit: Unit;
  command: TestCommand;
  /** The very edits that the finding will offer. */
  fix: Edit[];
}

interface Attempt {
  proof: Proof | null;
  calls: Call[];
  lookups: Lookup[];
  setback: Setback | null;
  /** Of each test that was run. */
  results: TrialResult[];
}

/** Adds a failing test to the candidates for which one can be had. Whatever goes wrong leaves a candidate as it was. */
export async function prove(given: Candidate[], proving: Proving | null): Promise<Proved> {
  if (!proving) return { candidates: given, calls: [], lookups: [], pending: [], warnings: [] };
  const { bench, budget } = proving;
  const candidates: Candidate[] = [];
  for (const candidate of given) candidates.push(await runAgain(candidate, proving));
  if (!proving.reviewer) return prove(candidates, null);

  const reviewer = { ...proving.reviewer, tools: proofTools() };
  const waiting = await casesOf(candidates, proving);
  const cases = waiting.slice(0, reviewer.limits.proofs);
  const tasks = cases.map((one) => ({
    promptBytes: promptBytes(reviewer, openingPrompt(one, reviewer)),
    run: (model: Model) => attempt(one, { ...reviewer, model }, bench),
  }));
  const attempts = await budget.spendOn(reviewer.model, tasks);

  const proofs = new Map(cases.map(({ candidate }, index) => [candidate, attempts[index]?.proof]));
  const setbacks = attempts.flatMap(({ setback }) => setback ?? []);
  const resultsOf = (command: TestCommand) =>
    cases.flatMap((one, index) => (one.command === command ? (attempts[index]?.results ?? []) : []));
  const warnings = [
    ...new Set(setbacks.map(({ message }) => `Not every test could be written. ${message}`)),
    ...bench.commands.map((command) => doubtAbout(command, resultsOf(command))),
    waiting.length > cases.length &&
      `No test was written for ${counted(waiting.length - cases.length, 'candidate')}. Raise limits.proofs.`,
  ];
  return {
    candidates: candidates.map((candidate) => withProof(candidate, proofs.get(candidate))),
    calls: attempts.flatMap(({ calls }) => inStage('prove', calls)),
    lookups: attempts.flatMap(({ lookups }) => lookups),
    pending: setbacks.flatMap((setback) => (setback.kind === 'pending' ? setback.pending : [])),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** A command that does not work looks like a run of bad tests, and only the team can repair it. */
function doubtAbout({ run }: TestCommand, results: readonly TrialResult[]): string | false {
  const last = results.at(-1);
  if (!last || results.some(({ kind }) => !['unloadable', 'both-sides', 'stopped'].includes(kind))) return false;
  const gist = clip(collapseSpace(tellingLines(last.output).join(' ')), LONGEST_GIST) || 'nothing';
  return last.kind === 'stopped'
    ? `A test was stopped at the limit of time or memory. If \`${run}\` needs longer, raise limits.proof-seconds.`
    : `No test passed before or after the change. Check that \`${run}\` works in the sandbox, with the dependencies that are installed. It printed: ${gist}`;
}

/** The test of an earlier finding, on this commit. It backs the finding again only if it fails as it did when audited. */
async function runAgain(candidate: Candidate, proving: Proving): Promise<Candidate> {
  const { bench, terms } = proving;
  const { earlier, location, proof } = candidate;
  const command = commandFor(bench.commands, location.file);
  if (proof || !earlier?.proof || !command || decide(candidate, terms).kind === 'dismissed') return candidate;

  const trial = new Trial(bench, command, location.file);
  const result = await trial.of(earlier.proof, (await checkFix(earlier.edits, location, proving)).edits);
  if (result.kind === 'passes' && (await trial.isGreen(earlier.proof)))
    return { ...candidate, earlier: { ...earlier, testPasses: true } };
  if (!('baseOutput' in result) || !isSameFailure(result.output, earlier.proof.output)) return candidate;

  // The cited line may be gone, but the defect is not.
  const placement = proving.files.some(({ file }) => file.path === location.file) ? candidate.placement : 'file';
  const standing =
    earlier.gone === undefined
      ? candidate
      : { ...candidate, unit: DETECTOR_UNIT, placement, earlier: { ...earlier, gone: undefined } };
  return withProof(standing, { ...earlier.proof, kind: result.kind, output: result.output });
}

/** The new findings and notes that triage confirmed, worst first. */
async function casesOf(candidates: readonly Candidate[], proving: Proving): Promise<Case[]> {
  const { bench, units, terms } = proving;
  const linked = withDuplicates(candidates, terms);
  const cases: (Case & { rank: number })[] = [];
  for (const [index, candidate] of candidates.entries()) {
    const { triage, earlier, location } = candidate;
    const { kind, rule_id } = decide(linked[index] ?? candidate, terms);
    const [unit, command] = [unitFor(candidate, units), commandFor(bench.commands, location.file)];
    if (triage?.truth !== 'confirmed' || earlier || !unit || !command || (kind !== 'finding' && kind !== 'note'))
      continue;
    const weight = SEVERITIES.indexOf(severityOf(terms.rubric, rule_id)) + (kind === 'note' ? SEVERITIES.length : 0);
    const { edits: fix } = await checkFix(triage.edits, location, proving);
    cases.push({ candidate, unit, command, fix, rank: 2 * weight - triage.confidence });
  }
  return cases.sort((a, b) => a.rank - b.rank);
}

function openingPrompt({ candidate, unit, command, fix }: Case, reviewer: Reviewer): string {
  return `${changePrompt(unit, reviewer)}\n\n${provePrompt(candidate, command, fix)}`;
}

/** The model writes a test, code runs it, and a fresh reader says whether its failure is the harm that was claimed. */
async function attempt(one: Case, reviewer: Reviewer, bench: Bench): Promise<Attempt> {
  const { candidate, unit, command, fix } = one;
  const trial = new Trial(bench, command, candidate.location.file);
  const writer = new Conversation(reviewer);
  const state: Attempt = { proof: null, calls: [], lookups: [], setback: null, results: [] };

  async function ask<T>(conversation: Conversation, text: string, answerTool: string, schema: ZodType<T>) {
    const lookUps = new LookUps(reviewer.view, unit.id, reviewer.limits);
    const { values, calls, setback } = await conversation.ask({
      text,
      answerTool,
      effort: reviewer.reviewEffort,
      read: readerOf(schema),
      lookUp: (call) => lookUps.serve(call),
    });
    state.calls.push(...calls);
    state.lookups.push(...lookUps.served);
    state.setback = setback;
    return setback ? null : values.at(-1);
  }

  let text = openingPrompt(one, reviewer);
  for (let repairs = 0; repairs <= REPAIRS && trial.hasTime; repairs++) {
    const file = await ask(writer, text, SUBMIT_TEST, testSchema);
    if (!file?.path) break;
    const objection = await objectionTo(file, bench);
    if (objection) {
      text = repairPrompt(objection, '');
      continue;
    }

    const result = await trial.of(file, fix);
    const steady = (name: string, output: string) =>
      bench.runner.firstSeen(JSON.stringify([command.run, file, result.kind, name]), output);
    const output = await steady('output', result.output);
    state.results.push(result);
    if (!('baseOutput' in result)) {
      text = repairPrompt(FLAWS[result.kind], output);
      continue;
    }

    const baseOutput = result.baseOutput && (await steady('base', result.baseOutput));
    const task = `${changePrompt(unit, reviewer)}\n\n${auditPrompt(candidate, file, output, baseOutput, fix)}`;
    const audit = await ask(new Conversation(reviewer), task, SUBMIT_AUDIT, auditSchema);
    if (audit?.shows === 'harm') return { ...state, proof: { kind: result.kind, ...file, output } };
    // No better test makes a defect of what was meant.
    if (audit?.shows !== 'nothing') break;
    text = repairPrompt('A second reader holds that its failure is not the harm that the finding names.', audit.why);
  }
  return state;
}

/** Why a file may not be run at all. */
async function objectionTo({ path, test }: TestFile, { sources, redactor }: Bench): Promise<string | null> {
  if (!PLAIN_PATH.test(path))
    return 'Its path must lead from the root of the repository, through plain names that start with a letter, a digit or "_".';
  const places = path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
  for (const source of [sources.head, sources.base]) {
    const found = await Promise.all(places.map((place) => source.read(place)));
    if (found.some(({ kind }) => kind !== 'absent') || (await source.list(path)).entries.length > 0)
      return 'Its path is taken, or leads through a file or a link. Choose a new one.';
  }
  if (test.length > LONGEST_TEST) return `It is longer than ${grouped(LONGEST_TEST)} characters.`;
  if (UNCOPIABLE.test(test))
    return 'It holds an invisible character, "<!--" or "##[", which a comment cannot show as it is. Write that with an escape.';
  // The record must hold the very text that ran.
  if ((await redactor.text(test)) !== test) return 'It holds what looks like a secret. Use an evident placeholder.';
  return null;
}
