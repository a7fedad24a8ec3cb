import { compareText } from '../domain/text.js';
import type { Source, SourceFile } from '../review/ports/source.js';
import { ABSENT, pathsWithin, toSourceFile, treePath } from './guard.js';
import { searchFiles } from './search.js';

export function memorySource(files: Record<string, string>): Source {
  const texts = new Map(Object.entries(files).filter(([path]) => treePath(path) === path));
  const paths = [...texts.keys()].sort(compareText);

  function read(path: string): Promise<SourceFile> {
    const text = texts.get(treePath(path) ?? '');
    return Promise.resolve(text === undefined ? ABSENT : toSourceFile(Buffer.from(text), Infinity));
  }

  return {
    read,
    list: (folder) => Promise.resolve({ entries: pathsWithin(paths, folder), partial: null }),
    search: (text, under, limit) => searchFiles(pathsWithin(paths, under), read, text, limit),
  };
}
