import { createHash } from 'node:crypto';

/** Lines start with `+`, `-` or a space, as in a diff. */
export function changed(path, marked, heading = '') {
  let oldLine = 0;
  let newLine = 0;
  const lines = marked.map((line) => ({
    kind: { '+': 'added', '-': 'removed', ' ': 'context' }[line[0]],
    text: line.slice(1),
    oldLine: line[0] === '+' ? null : ++oldLine,
    newLine: line[0] === '-' ? null : ++newLine,
  }));
  return { path, oldPath: null, status: 'modified', content: 'text', modeChange: null, hunks: [{ heading, lines }] };
}

export function added(path, text) {
  return changed(
    path,
    text.split('\n').map((line) => `+${line}`),
  );
}

/** Random-looking letters and digits, the same for the same seed. */
export function noise(length, seed = 0) {
  const bytes = createHash('shake256', { outputLength: length * 2 }).update(String(seed));
  return bytes.digest('base64').replace(/\W/g, '').slice(0, length);
}

export const TOKENS = {
  github: (seed) => `ghp_${noise(36, seed)}`,
  aws: (seed) => `AKIA${noise(16, seed).toUpperCase()}`,
  stripe: (seed) => `sk_live_${noise(24, seed)}`,
  google: (seed) => `AIza${noise(35, seed)}`,
  anthropic: (seed) => `sk-ant-api03-${noise(93, seed)}AA`,
  slack: (seed) => `xoxb-${2837465091}-${noise(24, seed)}`,
  npm: (seed) => `npm_${noise(36, seed)}`,
  gitlab: (seed) => `glpat-${noise(20, seed)}`,
};

export const marker = (edge, label = 'RSA PRIVATE KEY') => `-----${edge} ${label}-----`;
export const KEY_BODY = [noise(64, 'a'), noise(64, 'b'), noise(64, 'c'), `${noise(10, 'd')}==`];
export const PRIVATE_KEY = [marker('BEGIN'), ...KEY_BODY, marker('END')];
