import fc from 'fast-check';
import { sha256 } from '../../src/domain/hash.js';
import { MAX_STATE_CHARS, openState, sealState } from '../../src/github/state.js';
import { NO_MEMORY } from '../../src/review/memory/memory.js';

const SEAL = {
  secret: 'a-long-secret-for-the-state',
  repositoryUrl: 'https://git.example/acme/shop',
  pullNumber: 7,
  baseBranch: 'main',
  name: 'lazycoder',
};
const dismissals = [{ fingerprint: 'f1', who: 'owner', why: 'It says --> and é.' }];
const stateWith = (fields) => ({
  memory: { ...NO_MEMORY, dismissals, ...fields },
  last_early_command: 3,
  inline_owed: [],
});
const LINE = sealState(stateWith({}), SEAL);

test('a state comes back whole, also from a comment that was saved with CRLF', () => {
  expect(openState(`Text\r\n\r\n${LINE}\r\n`, SEAL)).toEqual(stateWith({}));
  expect(LINE.match(/-->/g)).toHaveLength(1);
});

test.each(Object.keys(SEAL))('it does not open under another %s', (field) => {
  expect(openState(LINE, { ...SEAL, [field]: SEAL[field] + 1 })).toBeNull();
});

test('it does not open with any character changed', () => {
  const edit = (index, character) => LINE.slice(0, index) + character + LINE.slice(index + 1);
  fc.assert(
    fc.property(fc.nat(LINE.length - 1), fc.constantFrom(...'0aA+= \n'), (index, character) => {
      fc.pre(LINE[index] !== character);
      expect(openState(edit(index, character), SEAL)).toBeNull();
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['packed', Array.from({ length: 2000 }, (_, index) => sha256(String(index))).join('')],
  ['unpacked', 'a'.repeat(3_000_000)],
])('a memory that is too large when %s loses what matters least', (_, lines) => {
  const line = sealState(stateWith({ seen: { lines, files: 'abcdef' } }), SEAL);
  expect(line.length).toBeLessThanOrEqual(MAX_STATE_CHARS);
  expect(openState(line, SEAL)).toEqual(stateWith({ seen: { lines: '', files: 'abcdef' } }));
});
