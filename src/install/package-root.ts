import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

// This file and both bundles lie two folders below the root.
const root = path.dirname(path.dirname(path.dirname(fileURLToPath(import.meta.url))));

/** The path of a file that ships with lazycoder. */
export function packagePath(...segments: string[]): string {
  return path.join(root, ...segments);
}

export function engineVersion(): string {
  const manifest = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };
  return manifest.version;
}
