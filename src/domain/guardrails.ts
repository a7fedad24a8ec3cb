import { z } from 'zod';

const limit = z.int().positive();
const globs = z.array(z.string().min(1));

/** The limits of the settings, and what `config/guardrails.json` fixes. */
export const guardrailsSchema = z.strictObject({
  limits: z.strictObject({
    diff_bytes: limit,
    files: limit,
    /** A file with a longer changed line is unreviewed. */
    line_chars: limit,
    /** Larger files are not read from a source. */
    source_file_bytes: limit,
    unit_tokens: limit,
    description_chars: limit,
    parallel_calls: limit,
    /** For each stage of a unit. */
    lookup_calls: limit,
    lookup_bytes: limit,
    /** For one turn of a model, with all its retries. */
    call_seconds: limit,
    proofs: limit,
    /** For all the test runs of one candidate. */
    proof_seconds: limit,
  }),
  skip: z.strictObject({
    /** Globs of files, under the reason that is shown for them. */
    files: z.record(z.string(), globs),
    /** Folder names, under the reason that is shown for them. */
    folders: z.record(z.string(), globs),
    /** For a folder name that is an ordinary word too: the files of which one must be beside it. */
    beside: z.record(z.string(), globs),
    /** Globs of paths under such a folder that need nothing beside it. */
    evident: globs,
    /** Globs of the team's own files, which no such folder hides. */
    hand_written: globs,
    /** Globs of assets, which are skipped when they are binary or bulky. */
    binary: globs,
    /** Globs of text that is skipped when it is bulky. */
    data: globs,
    /** Globs of executables and archives. */
    executable: globs,
    /** Patterns for the opening lines of a generated file. */
    generated_headers: z.array(z.string().min(1)),
  }),
  /** What makes a moved or copied file one that is read whole. */
  moves: z.strictObject({
    /** Globs of paths where tools act on a file. Entering any one of them counts. */
    places: globs,
    /** Globs of file names that tools act on. */
    names: globs,
    /** Globs of paths whose code is held to a lower standard. */
    samples: globs,
    /** Globs of file names that nothing runs. */
    inert: globs,
    /** Each glob joins extensions that mean the same. */
    same_kind: globs,
  }),
});
export type Guardrails = z.infer<typeof guardrailsSchema>;
export type Limits = Guardrails['limits'];
