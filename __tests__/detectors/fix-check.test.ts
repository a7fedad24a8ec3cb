import { isSoundFix as check } from '../../src/detectors/fix-check.js';
import { applyEdits, editsOf } from '../../src/domain/fix.js';

const JS = 'function last(items) {\n  if (items.length >= 0) {\n    return items[items.length];\n  }\n}\n';
const at = (file, line, end_line = null) => ({ file, line, end_line, side: 'new' });
const editsAt = (location, fix) => editsOf({ location, fix, edits: [] });
const isSoundFix = (text, location, fix) => check(text, location.file, editsAt(location, fix));

test.each([
  ['a plain correction', at('a.js', 3), '    return items.at(-1);', true],
  ['a range', at('a.js', 2, 4), '  return items.at(-1);', true],
  ['a deletion', at('a.js', 3), '', true],
  ['a dropped brace', at('a.js', 2), '  if (items.length > 0)', false],
  ['a repeat of the line below', at('a.js', 2), '  if (items.length > 0) {\n    return items[items.length];', false],
  ['lost indentation', at('a.js', 3), 'return items.at(-1);', false],
  ['no change', at('a.js', 3), '    return items[items.length];', false],
  ['a line past the end', at('a.js', 30), 'x;', false],
  ['a language with no parser', at('a.zig', 3), '    return items.at(-1);', false],
])('%s', async (_, location, fix, sound) => {
  expect(await isSoundFix(JS, location, fix)).toBe(sound);
});

test.each([
  ['a.json', '{\n  "a": 1,\n  "b": 2\n}\n', '  "a": 3,', '  "a": 3'],
  ['a.yml', 'a:\n  b: 1\n', '  b: 3', '  b: [3'],
  ['a.py', 'def f(:\n    x = 1\n\ndef g():\n    pass\n', '    x = 3', '    x = )3 ]'],
])('%s must parse no worse than before', async (file, text, good, bad) => {
  expect([await isSoundFix(text, at(file, 2), good), await isSoundFix(text, at(file, 2), bad)]).toEqual([true, false]);
});

test.each([
  ['a\r\nb\r\nc\r\n', 2, 'x\ny\n', 'a\r\nx\r\ny\r\nc\r\n'],
  ['a\nb', 2, 'x\ny', 'a\nx\ny'],
  ['\uFEFFa\nb\n', 1, '$&', '\uFEFF$&\nb\n'],
  ['a\nb\n', 1, '', 'b\n'],
])('applying to %j keeps its form', (text, line, fix, expected) => {
  expect(applyEdits(text, editsAt(at('a.js', line), fix))).toBe(expected);
});
