import type { TestFile } from '../../domain/proof.js';

export type Side = 'base' | 'head';

/** Texts to put in place of a tree's files, by path. */
export type Replacements = ReadonlyMap<string, string>;

export interface TestRun {
  ending: 'exited' | 'timed_out' | 'out_of_memory' | 'not_started';
  /** Null unless it exited. */
  exitCode: number | null;
  /** Both streams, not yet masked. */
  output: string;
  seconds: number;
}

/** The only way in which code that a model wrote is ever run. */
export interface TestRunner {
  /** Runs the team's command in a sandbox, on a fresh copy of one side with the test added. */
  run(command: string, test: TestFile, side: Side, replaced: Replacements, seconds: number): Promise<TestRun>;
  /**
   * The text that a resumed run gave under this key, or else this one. Output holds times and random values, and a
   * request that quoted it afresh would never be the one that was answered.
   */
  firstSeen(key: string, text: string): Promise<string>;
}
