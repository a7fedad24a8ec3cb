import path from 'node:path';
import type { Language } from '../language.js';
import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import { python } from './python.js';
import { ruby } from './ruby.js';
import { rust } from './rust.js';

const LANGUAGES = [python, javascript, go, java, ruby, rust];

export interface Syntax {
  language: Language;
  grammar: string;
}

export function syntaxOfPath(filePath: string): Syntax | undefined {
  const extension = path.posix.extname(filePath).toLowerCase();
  return LANGUAGES.flatMap((language) => {
    const grammar = language.grammars[extension];
    return grammar ? { language, grammar } : [];
  })[0];
}
