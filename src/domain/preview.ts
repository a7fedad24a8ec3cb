import type { FileEntry } from './record.js';

/** What a review would do, worked out without asking a model. */
export interface Preview {
  model: string;
  units: { id: string; files: string[]; input_tokens: number }[];
  files: FileEntry[];
  estimate: { calls: number; input_tokens: number; output_tokens: number; dollars: number | null };
}
