import { reviewChange } from '../../src/app/review-change.js';
import { readDiff } from '../../src/diff/read-diff.js';
import { resolveSettings } from '../../src/settings/resolve.js';
import { memorySource } from '../../src/sources/memory.js';
import { scriptedModel } from './scripted-reviewer.js';

export const SQL_INJECTION = `    cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")`;

/** Assembled here so that no token in a real format is ever stored in the repository. */
export const GITHUB_TOKEN = ['ghp', 'Zq8Lw3Xv7Kd2Rt9Bn4Mc6Hy1Pf5Gs0Ja8UeT'].join('_');

/** A diff with one hunk for each file. Each line starts with its marker. */
export function diffOf(files, start = 1) {
  return Object.entries(files)
    .map(([path, lines]) => {
      const range = (other) => {
        const count = lines.filter((line) => !line.startsWith(other)).length;
        return `${count === 0 ? start - 1 : start},${count}`;
      };
      const header = `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -${range('+')} +${range('-')} @@`;
      return `${[header, ...lines].join('\n')}\n`;
    })
    .join('');
}

/** `count` files of about `bytes` each, as a diff's lines. */
export function manyFiles(count, bytes) {
  const lines = (file) =>
    Array.from({ length: Math.ceil(bytes / 40) }, (_, line) =>
      `+const value_${file}_${line} = compute(${line}, "x");`.padEnd(39),
    );
  return Object.fromEntries(
    Array.from({ length: count }, (_, file) => [`src/part${file % 7}/file${file}.js`, lines(file)]),
  );
}

export function settingsWith(values = {}, limits = {}) {
  const settings = resolveSettings(Object.entries(values).map(([name, value]) => ({ name, value, origin: name })));
  return { ...settings, guardrails: { ...settings.guardrails, limits: { ...settings.guardrails.limits, ...limits } } };
}

export function changeOf(files, start = 1) {
  return readDiff(Buffer.from(diffOf(files, start)), { diff_bytes: Infinity, files: Infinity });
}

/** Runs the whole pipeline in this process. `answer` scripts the model; without one the run is offline. */
export async function review(
  files,
  answer,
  { tree = null, settings = {}, limits = {}, start = 1, sha = null, ...job } = {},
) {
  const model = answer ? scriptedModel(answer) : null;
  const run = await reviewChange({
    change: changeOf(files, start),
    description: null,
    base: null,
    head: tree && { source: memorySource(tree), sha },
    settings: settingsWith(settings, limits),
    model,
    credentials: [],
    warnings: [],
    ...job,
  });
  return { ...run, requests: model?.requests ?? [] };
}
