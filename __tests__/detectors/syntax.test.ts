import { cpp } from './cases/cpp.js';
import { csharp } from './cases/csharp.js';
import { go } from './cases/go.js';
import { java } from './cases/java.js';
import { javascript, tsx, typescript } from './cases/javascript.js';
import { php } from './cases/php.js';
import { python } from './cases/python.js';
import { ruby } from './cases/ruby.js';
import { rust } from './cases/rust.js';
import { answer, found, hunk, markedLines, newFile } from './marked-code.js';

const TABLES = { py: python, js: javascript, ts: typescript, tsx, go, java, rb: ruby, rs: rust, cs: csharp, php, cpp };

describe.each(Object.entries(TABLES))('.%s', (extension, table) => {
  const path = `app/users.${extension}`;
  const asHunk = (source) => hunk(path, source.replace(/^/gm, '+    '), 40);

  describe.each(Object.entries(table))('%s', (code, { fires, quiet }) => {
    test.each(fires)('fires on %j', async (source) => {
      const [line] = markedLines(source);
      expect(await found(newFile(path, source))).toEqual([[code, line]]);
      expect(await found(asHunk(source))).toEqual([[code, line + 39]]);
      expect(await answer(code, newFile(path, source), line)).toBe('confirmed');
    });

    test.each(quiet)('is quiet on %j', async (source) => {
      expect(await found(newFile(path, source))).toEqual([]);
      expect(await found(asHunk(source))).toEqual([]);
    });
  });
});
