import type { Lookup } from '../domain/record.js';
import { Conversation, type Response } from './ask/conversation.js';
import { LookupDesk } from './ask/look-ups.js';
import { changePrompt } from './ask/prompt.js';
import { SUBMIT_TRIAGE } from './ask/tools.js';
import { backedBy, type Claim, type Ruling } from './claim.js';
import { scopeOfUnit, type ReviewContext } from './context.js';
import type { Unit } from './plan/pack.js';
import { triagePrompt, type Exhibit } from './prompts/triage.js';
import { readTriage } from './triage-answer.js';
import { weigh } from './weigh.js';

/** Lines either side of a claim that names nothing to search for. */
const SURROUNDINGS = 150;

export interface Triage {
  response: Response<unknown>;
  rulings: Ruling[];
  lookups: Lookup[];
}

/** The second reading: in the finder's own conversation when one is given, and otherwise by a fresh reader. */
export async function triage(
  claims: readonly Claim[],
  unit: Unit,
  finder: Conversation | null,
  context: ReviewContext,
): Promise<Triage> {
  const { rubric, view, limits } = context;
  const clerk = new LookupDesk(view, unit.id, limits);
  const exhibits: Exhibit[] = [];
  for (const claim of claims) exhibits.push(await exhibit(claim, clerk));

  const desk = new LookupDesk(view, unit.id, limits);
  const task = triagePrompt(exhibits);
  const response = await (finder ?? new Conversation(context.respondent)).ask({
    text: finder ? task : `${changePrompt(unit, context.background)}\n\n${task}`,
    answerTool: SUBMIT_TRIAGE,
    effort: context.reviewEffort,
    read: (input) => readTriage(input, claims.length, rubric),
    lookUp: (call) => desk.serve(call),
  });

  const lookups = [...clerk.served, ...desk.served];
  if (response.kind === 'pending') return { response, rulings: [], lookups };
  const decisions = new Map(response.values.flatMap((attempt) => [...attempt]));
  const examined = exhibits.map(({ claim }) => claim);
  const undecided = `Triage failed. ${response.setback?.message ?? ''}`;
  const { rulesOff } = scopeOfUnit(unit, context);
  return {
    response,
    rulings: weigh(examined, decisions, { rubric, rulesOff, hasRepository: view !== null, undecided }),
    lookups,
  };
}

/** A claim about code that the unit does not show gets its look-up here, so that it cannot go without one. */
async function exhibit(claim: Claim, clerk: LookupDesk): Promise<Exhibit> {
  if (claim.lookFor === null) return { claim, lookup: null };
  const { file, line } = claim.location;
  const [text = ''] = claim.lookFor.trim().split(/[\r\n]/, 1);
  const result = await clerk.serve(
    text === ''
      ? {
          id: '',
          name: 'read_file',
          input: { path: file, from_line: line - SURROUNDINGS, to_line: line + SURROUNDINGS },
        }
      : { id: '', name: 'search', input: { text, path: '' } },
  );
  return result && !result.isError
    ? { claim: backedBy(claim, 'look-up'), lookup: result.text }
    : { claim, lookup: null };
}
