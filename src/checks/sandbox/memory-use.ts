import { readdirSync, readFileSync } from 'node:fs';

/**
 * What a process and all its descendants hold, in memory or in swap. The kernel's own limits are no use here: they are
 * for each process alone, and count what it merely reserves, as V8 and the JVM do on a large scale.
 */
export function megabytesUnder(pid: number): number {
  const children = new Map<number, { pid: number; kilobytes: number }[]>();
  for (const name of readdirSync('/proc').filter((entry) => /^\d+$/.test(entry))) {
    const status = statusOf(name);
    const field = (key: string) => Number(new RegExp(`^${key}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    const siblings = children.get(field('PPid')) ?? [];
    siblings.push({ pid: Number(name), kilobytes: field('RssAnon') + field('RssShmem') + field('VmSwap') });
    children.set(field('PPid'), siblings);
  }
  const family = new Set([{ pid, kilobytes: 0 }]);
  for (const member of family) for (const child of children.get(member.pid) ?? []) family.add(child);
  return [...family].reduce((sum, { kilobytes }) => sum + kilobytes, 0) / 1024;
}

function statusOf(pid: string): string {
  try {
    const read = (task: string) => readFileSync(`/proc/${pid}/task/${task}/status`, 'latin1');
    const status = read(pid);
    // Once the first thread has ended, only the others tell of the memory.
    return status.includes('\nState:\tZ') ? read(readdirSync(`/proc/${pid}/task`).at(-1) ?? pid) : status;
  } catch {
    // It has just ended.
    return '';
  }
}
