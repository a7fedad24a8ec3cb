/*
 * Scripted answers in the shape of the review's tools. They test machinery, never review quality.
 *
 * `scriptedReviewer({ flag, decide, merge })` is an `answer` for the Anthropic stand-in:
 *   flag      [{ quote, rule_id?, reason?, … }]: each shown line that holds `quote` gets a candidate
 *   decide    (candidate) => fields that override a confirming triage decision; `candidate` is { id, rule_id, text }
 *   merge     groups of candidate ids for the step across units
 * `scriptedModel(answer)` puts the same kind of script behind the Model port, with no HTTP.
 */
import { readFileSync } from 'node:fs';

export const RUBRIC = JSON.parse(
  readFileSync(new URL('../../config/review_rules.json', import.meta.url), 'utf8'),
).rules;

/** The text of every user message, oldest first, from an API request or a ModelRequest. */
export function promptsOf({ messages }) {
  return messages
    .filter(({ role }) => role === 'user')
    .map(
      ({ text, content }) =>
        text ?? (typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('')),
    );
}

export function stageOf(request) {
  return promptsOf(request)
    .flatMap((prompt) => [...prompt.matchAll(/^# Your task: (\w+)$/gm)])
    .at(-1)[1];
}

/** Every numbered line of the change that a request shows. */
export function shownLines(request) {
  let file = null;
  return promptsOf(request)[0]
    .split('\n')
    .flatMap((row) => {
      file = /^=== (F\d+) /.exec(row)?.[1] ?? file;
      const [, marker, line, quote] = /^([-+ ])(\d+) (.*)$/s.exec(row) ?? [];
      return file && marker ? [{ file, side: marker === '-' ? 'old' : 'new', line: Number(line), quote }] : [];
    });
}

export function claimsIn(request, flag) {
  return flag.flatMap(({ quote, ...fields }) =>
    shownLines(request)
      .filter((shown) => shown.quote.includes(quote))
      .map((shown) => ({
        ...shown,
        end_line: null,
        reason: 'This line gives the wrong result.',
        rule_id: 'R13',
        code: 'other',
        look_for: null,
        ...fields,
      })),
  );
}

/** The input of submit_review: the rules of `findings` fail and the others pass, unless `rules` says otherwise. */
export function aReview(findings = [], rules = {}, missing = []) {
  const outcome = (id) => (findings.some(({ rule_id }) => rule_id === id) ? 'fail' : 'pass');
  const ids = new Set([...RUBRIC.map(({ id }) => id), ...findings.map(({ rule_id }) => rule_id)]);
  return { findings, rules: { ...Object.fromEntries([...ids].map((id) => [id, outcome(id)])), ...rules }, missing };
}

/** The input of submit_triage, for the candidates that the request lists. */
export function aTriage(request, decide = () => ({})) {
  const prompt = promptsOf(request).findLast((text) => text.includes('# Your task: triage'));
  const listed = [...prompt.matchAll(/^## (C\d+): filed under (\S+) .*\n<(untrusted-\w+)>\n([^]*?)\n<\/\3>/gm)];
  return {
    decisions: listed.map(([, id, rule_id, , text]) => ({
      id,
      why: 'Checked against the code.',
      truth: 'confirmed',
      duplicate_of: null,
      fix: null,
      rule_id,
      harm: 'other',
      confidence: 0.9,
      ...decide({ id, rule_id, text }),
    })),
  };
}

export function scriptedReviewer({ flag = [], decide = undefined, merge = [] } = {}) {
  return (request) => {
    const stage = stageOf(request);
    if (stage === 'find') return { tool: 'submit_review', input: aReview(claimsIn(request, flag)) };
    if (stage === 'triage') return { tool: 'submit_triage', input: aTriage(request, decide) };
    return { tool: 'submit_merge', input: { groups: merge } };
  };
}

/** `answer(request, index)` gives { tool, input }, { calls: [...] }, or a whole reply such as { kind: 'cut', … }. */
export function scriptedModel(answer) {
  const requests = [];
  const billed = [
    { tokens: { input_tokens: 100, output_tokens: 10, cache_read_tokens: 0, cache_write_tokens: 0 }, dollars: 0.01 },
  ];
  return {
    provider: 'scripted',
    id: 'scripted',
    requests,
    async send(request) {
      const script = await answer(request, requests.push(request) - 1);
      if (script.kind) return { calls: [], ...script };
      const calls = (script.calls ?? [script]).map(({ tool, input }, index) => ({
        id: `call-${request.messages.length}-${index}`,
        name: tool,
        input,
      }));
      return { kind: 'turn', message: { role: 'assistant', calls, native: null }, calls: billed };
    },
  };
}
