import { judgeCandidates } from '../../src/evals/corpus/judge.js';

const settings = { reviewEffort: 'medium', maxTokens: 1000 };
const at = (line) => ({ file: 'a.py', side: 'new', line, end_line: null });
const defects = [
  { ...at(1), description: 'apple' },
  { ...at(2), description: 'pear' },
];
const claims = [
  ['pear', 'finding'],
  ['plum', 'note'],
  ['apple', 'dismissed'],
  ['fig', 'unresolved'],
].map(([reason, fate]) => ({ rule_id: 'R13', location: at(1), quote: 'x', reason, fate, why: 'too minor' }));

const dataOf = ({ messages }) => JSON.parse(/^\{$.*^\}$/ms.exec(messages[0].text)[0]);

function byWord(request) {
  const data = dataOf(request);
  return data.claims.map(({ claim, reason }) => ({
    claim,
    comparison: '',
    defect: data.defects.find(({ description }) => description === reason)?.defect ?? 'None',
  }));
}

async function judge(given, ...answers) {
  const requests = [];
  const send = async (request) => {
    const answer = answers[requests.push(request) - 1] ?? answers.at(-1);
    const calls = [{ id: 'call', name: request.answerTool, input: { claims: answer(request) } }];
    return { kind: 'turn', message: { role: 'assistant', calls, native: null }, calls: [] };
  };
  return {
    judgement: await judgeCandidates(defects, given, { provider: 'test', id: 'judge', send }, settings),
    requests,
  };
}

test('one request matches every claim, in the order given', async () => {
  const { judgement, requests } = await judge(claims, byWord);
  expect(judgement).toEqual({ kind: 'judged', matches: [1, null, 0, null] });
  expect(requests).toHaveLength(1);
});

test('neither the order nor the text tells the judge what became of a claim', async () => {
  const { requests } = await judge(claims, byWord);
  expect((await judge(claims.toReversed(), byWord)).requests).toEqual(requests);
  expect(requests[0].messages[0].text).not.toMatch(/finding|note|dismissed|unresolved|too minor|R13/);
});

test.each([
  ['leaves a claim out', (request) => byWord(request).slice(1)],
  ['judges a claim twice', (request) => [...byWord(request), ...byWord(request)]],
  ['invents a defect', (request) => byWord(request).map((entry) => ({ ...entry, defect: 'D3' }))],
])('a judge that %s is asked again, and then has failed', async (_, wrong) => {
  expect((await judge(claims, wrong, byWord)).judgement).toEqual({ kind: 'judged', matches: [1, null, 0, null] });
  expect((await judge(claims, wrong)).judgement.kind).toBe('failed');
});
