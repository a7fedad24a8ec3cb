import { rounded, sumOf } from '../statistics.js';
import { SEVERITY_SCALE, type Action } from './action.js';
import { isBlank, plainWords } from './keywords.js';
import { isStuffedStatement, isStuffedSuggestion, mostStatements } from './stuffing.js';
import { issuesNamed, remediesNamed, type Task } from './tasks.js';

const WEIGHTS = { overlap: 0.5, severity: 0.2, suggestion: 0.3 };
const PENALTIES = { 'no-issues': 0.2, 'no-suggestion': 0.1, repeated: 0.2, stuffed: 0.3 };
type Penalty = keyof typeof PENALTIES;

/** Gives the expected answer away, so a player is shown only `reward`. */
export interface Grading {
  reward: number;
  overlap: number;
  severity: number;
  suggestion: number;
  penalties: Penalty[];
  missed: string[];
}

/** `tasks` are all those of the episode, and `earlier` the attempts already made at this one. */
export function grade(action: Action, task: Task, tasks: readonly Task[], earlier: readonly Action[]): Grading {
  const statements = action.issues.filter((statement) => !isBlank(statement));
  const credited =
    statements.length > mostStatements(task) ? [] : statements.filter((each) => !isStuffedStatement(each, tasks));
  const named = new Set(credited.flatMap((statement) => issuesNamed(statement, task)));
  const stuffedSuggestion = isStuffedSuggestion(action.suggestion, task, tasks);

  const overlap = named.size / task.issues.length;
  const severity = 1 - Math.abs(SEVERITY_SCALE.indexOf(action.severity) - SEVERITY_SCALE.indexOf(task.severity)) / 2;
  const suggestion = stuffedSuggestion ? 0 : remediesNamed(action.suggestion, task) / task.remedies.length;
  const earned = WEIGHTS.overlap * overlap + WEIGHTS.severity * severity + WEIGHTS.suggestion * suggestion;

  const penalties: Penalty[] = [];
  if (statements.length === 0) penalties.push('no-issues');
  if (isBlank(action.suggestion)) penalties.push('no-suggestion');
  if (earlier.map(gistOf).includes(gistOf(action))) penalties.push('repeated');
  if (stuffedSuggestion || credited.length < statements.length) penalties.push('stuffed');

  return {
    reward: rounded(Math.max(0, earned - sumOf(penalties, (penalty) => PENALTIES[penalty]))),
    overlap: rounded(overlap),
    severity,
    suggestion: rounded(suggestion),
    penalties,
    missed: task.issues.map(({ name }) => name).filter((name) => !named.has(name)),
  };
}

/** The same for two answers that differ only in order, letter case or punctuation. */
function gistOf({ issues, severity, suggestion }: Action): string {
  const statements = new Set(issues.filter((statement) => !isBlank(statement)).map(plainWords));
  return JSON.stringify([[...statements].sort(), severity, plainWords(suggestion)]);
}
