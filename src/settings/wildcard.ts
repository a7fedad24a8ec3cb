import picomatch from 'picomatch';

/*
 * Git's wildcards. A whole pattern is not handed to a glob library, because its regular expression can backtrack
 * for minutes on a path that a pull request's author chose. Here the work is at most path times pattern.
 */

/** A test of one item, or any run of items. */
type Step = ((item: string) => boolean) | 'any';

const TOKEN = /\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|./gs;

/** `names` are the parts of a pattern between its slashes. */
export function wildcard(names: readonly string[], nameTest = namePattern): (path: string) => boolean {
  const steps = names.map((name) => (name === '**' ? 'any' : nameTest(name)));
  return (path) => fits(steps, path.split('/'));
}

/** Matches the name of one file or folder. */
export function namePattern(pattern: string): (name: string) => boolean {
  const steps = (pattern.match(TOKEN) ?? []).map((token): Step => {
    if (token === '*') return 'any';
    if (token === '?') return () => true;
    if (token === '[' || !token.startsWith('[')) return (character) => character === token.at(-1);
    // The letter keeps a lone "." from being read as a folder.
    const inSet = picomatch(`x${token}`, { posix: true, literalBrackets: false, windows: false });
    return (character) => inSet(`x${character}`);
  });
  return (name) => fits(steps, name);
}

/** On a mismatch only the latest `any` takes one item more: an earlier one could gain nothing by it. */
function fits(steps: readonly Step[], items: ArrayLike<string>): boolean {
  let [step, item] = [0, 0];
  let retry: { step: number; item: number } | null = null;
  while (item < items.length) {
    const test = steps[step];
    if (test === 'any') retry = { step: ++step, item };
    else if (test?.(items[item] ?? '')) [step, item] = [step + 1, item + 1];
    else if (retry) [step, item] = [retry.step, ++retry.item];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === 'any');
}
