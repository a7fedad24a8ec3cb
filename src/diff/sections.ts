import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import { composePatches } from './compose.js';
import { Cursor } from './cursor.js';
import type { Commit, FilePatch } from './file-patch.js';
import { GIT_HEADER, takeGitPatch } from './git-patch.js';
import { atFileHeader, takeHunks } from './hunks.js';
import { readAnnouncement, readNotice, readSubmodule, saysBinary } from './notices.js';
import { type Roots, takePlainPatch } from './plain-patch.js';
import { cutShort, damaged, refuseOtherFormats } from './refusals.js';

/** How a mail or an exported changeset begins. These come oldest first. */
const MAIL_START = /^(?:From [0-9a-f]{40}|Subject: |# HG changeset patch)/;

/** How an entry begins in the log of git (also `--oneline`), Mercurial, Subversion and Bazaar. */
const LOG_START = /^(?:commit [0-9a-f]{7}|[0-9a-f]{7,64} |changeset: |r\d{1,12} \| |revno: )/;

/** What follows these is not part of a patch, whatever its lines start with. */
const PROSE_START = /^(?:```|~~~|Property changes on: )/;

/** A hunk's line, or what is left of its header. */
const HUNK_REMAINS = /^[ +-]|@@/;

export interface Sections {
  commits: Commit[];
  oldestFirst: boolean;
}

/** Finds the patches among whatever surrounds them: messages, statistics, signatures, prose. */
export function readSections(lines: string[], maxFiles: number): Sections {
  return new SectionReader(lines, maxFiles).read();
}

class SectionReader {
  private readonly cursor: Cursor;
  private readonly fromGit: boolean;
  private readonly paths = new Set<string>();
  private commit: Commit = { patches: [], date: null };
  private readonly commits = [this.commit];
  private wrapper: 'mail' | 'log' | null = null;
  /** A file that has been named, and whose hunks have not come yet. */
  private announced: FilePatch | null = null;
  /** Read last, because the folders being compared may only show in a later patch. */
  private readonly notices: { line: string; commit: Commit }[] = [];
  private roots: Roots | null = null;
  /** A patch has been read, and no message or prose has begun since. */
  private amongPatches = false;

  constructor(
    lines: string[],
    private readonly maxFiles: number,
  ) {
    this.cursor = new Cursor(lines);
    this.fromGit = lines.some((line) => line.startsWith(GIT_HEADER));
  }

  read(): Sections {
    while (!this.cursor.done) this.step();
    this.announce(null);
    for (const { line, commit } of this.notices) this.add(readNotice(line, this.roots), commit);
    return { commits: this.commits.filter(({ patches }) => patches.length > 0), oldestFirst: this.wrapper === 'mail' };
  }

  private step(): void {
    const { cursor, announced } = this;
    if (cursor.startsWith(GIT_HEADER)) {
      this.addGitPatch(takeGitPatch(cursor));
    } else if (atFileHeader(cursor)) {
      const { patch, roots } = takePlainPatch(cursor, announced);
      this.roots ??= roots;
      this.settle(patch);
    } else if (announced && cursor.startsWith('@@ -')) {
      this.settle({ ...announced, content: 'text', hunks: takeHunks(cursor) });
    } else {
      refuseOtherFormats(cursor);
      this.readBetweenPatches(cursor.take());
    }
  }

  private readBetweenPatches(line: string): void {
    if (this.cursor.done && /^(?:diff -|--- \S)/.test(line)) throw cutShort();
    if (this.wrapper === null && line.trimStart().startsWith(GIT_HEADER)) {
      throw damaged(this.cursor.lineNumber - 1, 'this file is indented and others are not');
    }
    this.refuseStrayLine(line);
    if (MAIL_START.test(line)) this.startCommit('mail');
    else if (LOG_START.test(line)) this.startCommit('log');
    if (/^(?:Commit|Author)?date: /i.test(line))
      this.commit.date = Date.parse(line.slice(line.indexOf(' '), 80)) || null;
    this.add(readSubmodule(line));
    // Git has no other notices, and a commit message can look like one.
    if (this.fromGit && this.wrapper !== null) return;
    const announcement = readAnnouncement(line);
    if (announcement) this.announce(announcement);
    else if (this.announced && saysBinary(line)) this.settle({ ...this.announced, content: 'binary' });
    else if (readNotice(line, null)) this.notices.push({ line, commit: this.commit });
  }

  /** A hunk whose header is damaged would otherwise pass for prose, and its lines would go unseen. */
  private refuseStrayLine(line: string): void {
    if ([PROSE_START, MAIL_START, LOG_START].some((start) => start.test(line))) this.amongPatches = false;
    if (this.amongPatches && line.startsWith('+') && HUNK_REMAINS.test(this.cursor.peek(-2) ?? '')) {
      throw damaged(this.cursor.lineNumber - 1, 'this added line is in no hunk');
    }
  }

  private startCommit(wrapper: 'mail' | 'log'): void {
    this.wrapper ??= wrapper;
    this.announce(null);
    if (this.commit.patches.length === 0) return;
    this.commit = { patches: [], date: null };
    this.commits.push(this.commit);
  }

  /** A file that was named and never shown is kept, as one whose lines could not be had. */
  private announce(next: FilePatch | null): void {
    if (this.announced?.path !== next?.path) this.add(this.announced);
    this.announced = next;
  }

  private settle(patch: FilePatch): void {
    this.announced = null;
    this.amongPatches = true;
    this.add(patch);
  }

  /** Git writes a change of type, such as from file to link, as a deletion and an addition. */
  private addGitPatch(patch: FilePatch): void {
    const last = this.commit.patches.at(-1);
    const replaces = last?.path === patch.path && last.status === 'deleted' && patch.status === 'added';
    if (replaces && last.before.mode?.slice(0, 2) !== patch.after.mode?.slice(0, 2)) {
      this.commit.patches.pop();
      this.settle({ ...patch, ...composePatches(patch.path, [last, patch]), status: 'modified' });
    } else {
      this.settle(patch);
    }
  }

  private add(patch: FilePatch | null, commit = this.commit): void {
    if (!patch) return;
    commit.patches.push(patch);
    if (this.paths.add(patch.path).size <= this.maxFiles) return;
    throw new InputError(
      `The diff changes more than the limit of ${counted(this.maxFiles, 'file')}. Review it in parts.`,
    );
  }
}
