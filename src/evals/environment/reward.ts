import { rounded, sumOf } from '../statistics.js';
import {
  hasKeyword,
  isBlank,
  issuesNamed,
  plainWords,
  remediesNamed,
  SEVERITY_SCALE,
  type Action,
  type Task,
} from './tasks.js';

const WEIGHTS = { overlap: 0.5, severity: 0.2, suggestion: 0.3 };
const PENALTIES = { 'no-issues': 0.2, 'no-suggestion': 0.1, repeated: 0.2, stuffed: 0.3 };

const MOST_ISSUES_IN_A_STATEMENT = 3;
const MOST_FOREIGN_REMEDIES = 4;
/** The keywords of a group are alternatives, so no honest suggestion needs nearly all of them. */
const LARGEST_KEYWORD_SHARE = 0.75;

/** A shorter text can be a heading, which needs no grammar. */
const SHORTEST_WORD_LIST = 12;
const LEAST_LINKING_SHARE = 0.05;
const LINKING_WORDS = new Set(
  (
    'a an the and or but so as if then than because when which that this it its is are be was has have can should ' +
    'to of in on at for from with without into via instead use add no not'
  ).split(' '),
);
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

/** Room for true remarks beyond the expected ones, but not for a list of everything that code can suffer from. */
function mostStatements({ issues }: Task): number {
  return 2 * issues.length + 4;
}

function isStuffedStatement(statement: string, tasks: readonly Task[]): boolean {
  const named = tasks.flatMap((task) => issuesNamed(statement, task));
  return named.length > MOST_ISSUES_IN_A_STATEMENT || isWordList(statement);
}

function isStuffedSuggestion(suggestion: string, task: Task, tasks: readonly Task[]): boolean {
  const foreign = sumOf(tasks, (other) => (other === task ? 0 : remediesNamed(suggestion, other)));
  const words = plainWords(suggestion);
  const keywords = task.remedies.flat();
  const used = keywords.filter((keyword) => hasKeyword(words, [keyword]));
  return (
    foreign > MOST_FOREIGN_REMEDIES || used.length > keywords.length * LARGEST_KEYWORD_SHARE || isWordList(suggestion)
  );
}

function isWordList(text: string): boolean {
  const words = text.toLowerCase().match(/[^\s,;]+/g) ?? [];
  const linking = words.filter((word) => LINKING_WORDS.has(word));
  return words.length >= SHORTEST_WORD_LIST && linking.length < words.length * LEAST_LINKING_SHARE;
}
