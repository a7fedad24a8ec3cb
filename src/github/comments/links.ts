import type { Change, Side } from '../../domain/change.js';

/**
 * Links to lines of the changed files. The old side's commit is the merge base, whose line numbers the diff has. Only
 * the settings are cited there without having changed, and they come from the base branch's `tip`.
 */
export function fileLinker(repositoryUrl: string, change: Change, commits: Record<Side | 'tip', string>) {
  const oldPaths = new Map(change.files.map((file) => [file.path, file.oldPath]));
  return (path: string, side: Side, line: number, endLine: number | null): string => {
    const name = side === 'old' ? (oldPaths.get(path) ?? path) : path;
    const commit = side === 'old' && !oldPaths.has(path) ? commits.tip : commits[side];
    const lines = endLine === null || endLine === line ? `L${line}` : `L${line}-L${endLine}`;
    // Without `plain`, GitHub renders Markdown and the like, and the line cannot be pointed at.
    const plain = /\.(md|mdx|markdown|rst|adoc|csv|tsv|ipynb)$/i.test(name) ? '?plain=1' : '';
    return `${repositoryUrl}/blob/${commit}/${encodePath(name)}${plain}#${lines}`;
  };
}

/** Parentheses too, since one would end a Markdown link. */
function encodePath(path: string): string {
  return encodeURIComponent(path).replaceAll('%2F', '/').replaceAll('(', '%28').replaceAll(')', '%29');
}
