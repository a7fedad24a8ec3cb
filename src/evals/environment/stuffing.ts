import { sumOf } from '../statistics.js';
import { hasKeyword, plainWords } from './keywords.js';
import { issuesNamed, remediesNamed, type Task } from './tasks.js';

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

/** Room for true remarks beyond the expected ones, but not for a list of everything that code can suffer from. */
export function mostStatements({ issues }: Task): number {
  return 2 * issues.length + 4;
}

export function isStuffedStatement(statement: string, tasks: readonly Task[]): boolean {
  const named = tasks.flatMap((task) => issuesNamed(statement, task));
  return named.length > MOST_ISSUES_IN_A_STATEMENT || isWordList(statement);
}

export function isStuffedSuggestion(suggestion: string, task: Task, tasks: readonly Task[]): boolean {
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
