import { fileLinker } from '../../src/github/comments/links.js';

const change = { files: [{ path: 'new.py', oldPath: 'old.py' }] };
const link = fileLinker('https://git.example/acme/shop', change, { old: 'BASE', new: 'HEAD', tip: 'TIP' });

test.each([
  ['new.py', 'new', 3, null, 'HEAD/new.py#L3'],
  ['new.py', 'old', 3, 5, 'BASE/old.py#L3-L5'],
  ['app/(shop)/résumé #1?.py', 'new', 1, 1, 'HEAD/app/%28shop%29/r%C3%A9sum%C3%A9%20%231%3F.py#L1'],
  ['.lazycoder.yml', 'old', 2, null, 'TIP/.lazycoder.yml#L2'],
  ['README.md', 'new', 2, null, 'HEAD/README.md?plain=1#L2'],
])('%s on the %s side', (path, side, line, endLine, tail) => {
  expect(link(path, side, line, endLine)).toBe(`https://git.example/acme/shop/blob/${tail}`);
});
