import { fingerprinter } from '../../src/domain/fingerprint.js';
import { changeOf } from '../support/review-job.js';

function fingerprint({
  rule = 'R13',
  file = 'a.py',
  lines = [' x = 1', '+y = f(x)'],
  start = 1,
  line = 2,
  side = 'new',
} = {}) {
  return fingerprinter(changeOf({ [file]: lines }, start).files)(rule, { file, line, side, end_line: null });
}

test.each([
  ['moved down the file', { start: 41, line: 42 }],
  ['indented anew', { lines: [' x = 1', '+\ty  =  f(x) '] }],
  ['given other neighbours', { lines: ['+import f', ' y = f(x)', '+y = f(x)'], line: 3 }],
])('a line that is %s keeps its fingerprint', (_, variation) => {
  expect(fingerprint(variation)).toBe(fingerprint());
});

test.each([
  ['rule', { rule: 'R4' }],
  ['path', { file: 'b.py' }],
  ['code', { lines: [' x = 1', '+y = g(x)'] }],
  ['occurrence', { lines: ['+y = f(x)', '+y = f(x)'] }],
  ['side', { lines: [' x = 1', '-y = f(x)'], side: 'old' }],
])('another %s gives another fingerprint', (_, variation) => {
  expect(fingerprint(variation)).not.toBe(fingerprint());
});

test('two defects on one line under one rule are told apart', () => {
  const next = fingerprinter(changeOf({ 'a.py': ['+y = f(x)'] }).files);
  const location = { file: 'a.py', line: 1, side: 'new', end_line: null };
  expect(next('R13', location)).not.toBe(next('R13', location));
});
