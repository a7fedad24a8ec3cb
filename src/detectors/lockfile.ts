import { linesOf, type DiffLine, type FileChange } from '../domain/change.js';
import { clip } from '../domain/text.js';
import type { Detection } from '../review/ports/detectors.js';
import type { Source } from '../review/ports/source.js';

const LOCKFILE = /(?:[.-]lock(?:\.(?:json|yaml|hcl))?|(?:^|\/)(?:npm-shrinkwrap\.json|Package\.resolved))$/;
const LONGEST_LINE = 2000;

/** The keys under which lockfiles say where a package is fetched from. Bun has it first in a list. */
const SOURCE_KEY =
  /(?:^|[\s{,"-])(?:resolved|resolution|tarball|repo|repository|repositoryURL|remote|source|registry|url|git|file|location|conda|pypi|version)"?(?: ?[:=] ?| )|": \["|\{:git,/;
const ADDRESS = /\b(?:https?|git|ssh|ftp):\/\/[^\s"',}]+|\bgit@[\w.-]+:|\b(?:github|gitlab|bitbucket):(?=[\w.-]+\/)/gi;
/** In these files `url` is also the key of a funding link. */
const HAS_LINKS = /(?:package-lock\.json|shrinkwrap\.json|composer\.lock)$/;
const DOWNLOAD_TYPE = /"type": "(?:git|hg|svn|fossil|zip|tar|gzip|xz|rar|phar|file|path)"/;

/** Lines that open a package's entry. Group 1 is its name. */
const ENTRY = [
  /^name = "([^"]+)"/,
  /^ {12}"name": "([^"]+\/[^"]+)"/,
  /^\s*"identity" : "([^"]+)"/,
  /^\s*"(?!(?:source|dist|funding|\w*[dD]ependencies\w*|requires?|engines|bin|hashes|locked|original)")([^"]+)": [{[]/,
  /^(?: {2})?["']?\/?(@?[\w.-]+(?:\/[a-z][\w.-]*)?)(?:[@/].*)?:$/i,
  /^(GEM)$/,
];
const END_OF_ENTRY = /^(?:\[\[package\]\]|GIT|PATH)$/;

/** Each ecosystem's own registry, with its aliases and its well-known mirrors. */
const PUBLIC_REGISTRY =
  /^(?:registry\.(?:npmjs\.(?:org|com)|yarnpkg\.com)|(?:npm\.)?jsr\.io|pypi\.(?:python\.)?org|files\.pythonhosted\.org|(?:index\.|static\.)?crates\.io|rubygems\.org|(?:repo\.)?packagist\.org|pub\.(?:dev|dartlang\.org)|(?:api|www)\.nuget\.org|conda\.anaconda\.org|cdn\.cocoapods\.org)$/;
const FORGE = /^(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)$/;
const CRATES_INDEX = /^https:\/\/github\.com\/rust-lang\/crates\.io-index$/;

interface Fetch {
  entry: string;
  host: string;
  line: DiffLine;
}

/** Finds a change to a lockfile that has a package fetched from another host than before. One finding for each host. */
export async function scanLockfile(file: FileChange, head: Source | null): Promise<Detection[]> {
  if (!LOCKFILE.test(file.path) || file.status === 'added') return [];
  const [before, after] = [sideOf(file, 'added'), sideOf(file, 'removed')];
  const found = new Map<string, Detection>();
  let inUse: Promise<Set<string> | null> | undefined;

  for (const { entry, host, line } of after.fetches) {
    if (line.kind !== 'added' || found.has(host)) continue;
    const earlier = before.hosts.get(entry);
    if (earlier?.has(host)) continue;
    if (PUBLIC_REGISTRY.test(host)) {
      // From a private registry to a public one is how a look-alike package gets in.
      if (![...(earlier ?? [])].some((other) => !PUBLIC_REGISTRY.test(other) && !FORGE.test(other))) continue;
    } else if (!earlier?.size) {
      if (!earlier && FORGE.test(host)) continue;
      const hosts = await (inUse ??= hostsInUse(file, before.fetches, head));
      if (hosts?.has(host) ? !FORGE.test(host) : !earlier && !hosts) continue;
    }
    const from = earlier?.size ? `instead of ${clip([...earlier].join(' and '), 200)}` : 'which it did not use before';
    const reason = `The lockfile now fetches a package from ${clip(host, 200)}, ${from}. Whoever runs that host chooses the code that is installed. Restore the source, or confirm that the move is meant.`;
    found.set(host, {
      code: 'security:lockfile-source',
      path: file.path,
      line: line.newLine,
      reason,
      conclusive: true,
    });
  }
  return [...found.values()];
}

/** What one side of the diff fetches. An entry with no host takes the default registry, or has its host out of sight. */
function sideOf({ path, hunks }: FileChange, other: DiffLine['kind']) {
  const fetches: Fetch[] = [];
  const hosts = new Map<string, Set<string>>();
  for (const [index, hunk] of hunks.entries()) {
    // A hunk that opens inside an entry opens inside the same one on both sides.
    let entry = `hunk ${index}`;
    let previous = '';
    for (const line of hunk.lines.filter(({ kind }) => kind !== other)) {
      const text = line.text.slice(0, LONGEST_LINE);
      const name = ENTRY.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
      if (name !== undefined) hosts.set((entry = name), hosts.get(name) ?? new Set());
      else if (END_OF_ENTRY.test(text)) entry = `${other} ${index}`;
      for (const host of hostsOn(text, previous, path)) {
        fetches.push({ entry, host, line });
        hosts.set(entry, (hosts.get(entry) ?? new Set<string>()).add(host));
      }
      previous = text;
    }
  }
  return { fetches, hosts };
}

/** The hosts that the lockfile used before the change, or null if nothing shows them. */
async function hostsInUse(file: FileChange, shown: Fetch[], head: Source | null): Promise<Set<string> | null> {
  const hosts = new Set(shown.map(({ host }) => host));
  const stored = await head?.read(file.path);
  if (stored?.kind !== 'text') return hosts.size > 0 ? hosts : null;
  const added = new Set(linesOf(file).map((line) => line.kind === 'added' && line.newLine));
  const lines = stored.text.split(/\r?\n/).map((text) => text.slice(0, LONGEST_LINE));
  for (const [index, text] of lines.entries()) {
    if (!added.has(index + 1)) for (const host of hostsOn(text, lines[index - 1] ?? '', file.path)) hosts.add(host);
  }
  return hosts;
}

function hostsOn(text: string, previous: string, path: string): string[] {
  if (!SOURCE_KEY.test(text) || /^\s*"?(?:deprecated|description|homepage)"?: ./.test(text)) return [];
  if (HAS_LINKS.test(path) && /"(?:url|source)":/.test(text)) {
    if (!DOWNLOAD_TYPE.test(previous) && !/\.(?:git|zip|tgz|tar\.gz)"|\/zipball\//.test(text)) return [];
  }
  const plain = text.replace(/\\u([\da-f]{4})|\\(\/)/gi, (_, code?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : '/',
  );
  return (plain.match(ADDRESS) ?? []).map(hostOf);
}

function hostOf(address: string): string {
  if (CRATES_INDEX.test(address)) return 'crates.io';
  const short = /^(?:git@(.+)|(\w+)):$/.exec(address);
  const forge = short?.[2] && `${short[2]}.${short[2] === 'bitbucket' ? 'org' : 'com'}`;
  const authority = short?.[1] ?? forge ?? address.split(/[/\\?#]/)[2] ?? '';
  const host = authority.slice(authority.lastIndexOf('@') + 1).replace(/:.*/, '');
  return host.toLowerCase().replace(/^(?:api|codeload)\.(?=github\.com$|bitbucket\.org$)/, '');
}
