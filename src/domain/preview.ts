import type { FileEntry } from './record.js';

/** What a review would do, worked out without asking a model. */
export interface Preview {
  model: string;
  units: { id: string; files: string[]; input_tokens: number }[];
  files: FileEntry[];
  /** For a usual review, with look-ups and triage. The range goes from neither to all the look-ups that the limits allow. */
  estimate: {
    calls: number;
    input_tokens: number;
    output_tokens: number;
    dollars: number | null;
    least_dollars: number | null;
    most_dollars: number | null;
  };
  /** The setting that caps the run, and how many units it covers: usually, and at the top of the range. */
  cap: { setting: string; usual_units: number; least_units: number };
}
