import picomatch from 'picomatch';
import type { Change } from '../../domain/change.js';
import type { Guardrails } from '../../domain/guardrails.js';
import { folderOf } from '../../domain/policy.js';
import type { Source } from '../ports/source.js';

type Matcher = (text: string) => boolean;

interface Pattern {
  reason: string;
  matches: Matcher;
}

const GLOB_OPTIONS = { dot: true, windows: false };

/** What a file's path says about whether it is read. */
export class SkipPolicy {
  readonly mayBeBinary: Matcher;
  readonly mayBeData: Matcher;
  readonly isExecutable: Matcher;
  private readonly isEvident: Matcher;
  private readonly isHandWritten: Matcher;
  private readonly files: Pattern[];
  private readonly folders: Pattern[];
  private readonly manifests: Map<string, string[]>;
  private readonly oldPaths: string[];
  private readonly answers = new Map<string, Promise<boolean>>();

  constructor(
    { skip, moves }: Guardrails,
    change: Change,
    private readonly base: Source | null,
  ) {
    const anyCase = (globs: string[]): Matcher => picomatch(globs, { ...GLOB_OPTIONS, nocase: true });
    const [isData, isActedOn] = [anyCase(skip.data), anyCase(['**/.*/**', ...moves.names.map((name) => `**/${name}`)])];
    this.mayBeBinary = anyCase(skip.binary);
    this.mayBeData = (path) => isData(path) && !isActedOn(path);
    this.isExecutable = anyCase(skip.executable);
    this.isEvident = picomatch(skip.evident, GLOB_OPTIONS);
    this.isHandWritten = anyCase(skip.hand_written);
    this.files = compile(skip.files);
    this.folders = compile(skip.folders);
    this.manifests = new Map(Object.entries(skip.beside));
    this.oldPaths = change.files.filter(({ status }) => status !== 'added').map((file) => file.oldPath ?? file.path);
  }

  async reasonToSkip(path: string): Promise<string | null> {
    const names = path.split('/');
    // `vendor/../app.js` is not vendored.
    if (names.includes('..') || this.isHandWritten(path)) return null;
    const byName = this.files.find(({ matches }) => matches(path));
    if (byName) return byName.reason;
    for (const [depth, name] of names.slice(0, -1).entries()) {
      const pattern = this.folders.find(({ matches }) => matches(name));
      if (!pattern) continue;
      const folder = names.slice(0, depth + 1).join('/');
      const isMeant =
        this.isEvident(path) || (await this.once(`beside ${folder}`, () => this.hasManifest(folder, name)));
      if (isMeant && (await this.once(`in ${folder}`, () => this.isInBase(folder)))) return pattern.reason;
    }
    return null;
  }

  /** `vendor` and `dist` are ordinary words too. Tools put them beside a manifest, which is mostly at the root. */
  private async hasManifest(folder: string, name: string): Promise<boolean> {
    const manifests = this.manifests.get(name)?.map((manifest) => folderOf(folder) + manifest);
    if (!manifests || manifests.some((path) => this.oldPaths.includes(path))) return true;
    if (!this.base) return folder === name;
    for (const path of manifests) if ((await this.base.read(path)).kind !== 'absent') return true;
    return false;
  }

  private async isInBase(folder: string): Promise<boolean> {
    const isInside = (path: string) => path.startsWith(`${folder}/`);
    return this.oldPaths.some(isInside) || ((await this.base?.list(folder))?.entries.some(isInside) ?? false);
  }

  private once(question: string, ask: () => Promise<boolean>): Promise<boolean> {
    const answer = this.answers.get(question) ?? ask();
    this.answers.set(question, answer);
    return answer;
  }
}

function compile(globsByReason: Record<string, string[]>): Pattern[] {
  return Object.entries(globsByReason).map(([reason, globs]) => ({ reason, matches: picomatch(globs, GLOB_OPTIONS) }));
}
