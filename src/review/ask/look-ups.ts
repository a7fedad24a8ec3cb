import { z } from 'zod';
import type { Limits } from '../../domain/guardrails.js';
import { sha256 } from '../../domain/hash.js';
import type { Lookup } from '../../domain/record.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { CallResult, Tool, ToolCall } from '../ports/model.js';
import { fence } from './listing.js';
import type { RepositoryView, Shown } from './repository-view.js';
import { strictTool } from './tools.js';

const INPUTS = {
  read_file: z
    .object({ path: z.string(), from_line: z.int(), to_line: z.int() })
    .describe('Reads lines of a file as it is after the change. In a changed file the change is marked.'),
  search: z
    .object({
      text: z.string(),
      path: z.string().describe('A folder or a file, or "" for the whole repository.'),
      skip: z.int().nonnegative().default(0).describe('0, or how many hits to pass over to get the next ones.'),
    })
    .describe('Finds the lines that hold this text exactly. It is not a regular expression.'),
  list_files: z
    .object({ path: z.string().describe('A folder, or "" for the root.') })
    .describe('Lists the files and folders directly inside a folder.'),
};

export function lookUpTools(): Tool[] {
  return Object.entries(INPUTS).map(([name, input]) => strictTool(name, input));
}

const SPENT = 'The look-up budget is spent. Answer with what you have.';

/** Serves one stage's look-ups within its budget, and notes each of them for the record. */
export class LookUps {
  readonly served: Lookup[] = [];
  private calls = 0;
  private bytes = 0;

  constructor(
    private readonly view: RepositoryView | null,
    private readonly unit: string,
    private readonly limits: Pick<Limits, 'lookup_calls' | 'lookup_bytes'>,
  ) {}

  /** Null when the call is not a look-up, or the budget is spent. */
  async serve({ id, name, input }: ToolCall): Promise<CallResult | null> {
    if (!Object.hasOwn(INPUTS, name) || this.spent()) return null;
    this.calls += 1;
    const { text, isError } = await this.answer(name, input);
    return { callId: id, text: this.spent() ? `${text}\n${SPENT}` : text, isError };
  }

  private spent(): boolean {
    return this.calls >= this.limits.lookup_calls || this.bytes >= this.limits.lookup_bytes;
  }

  private async answer(tool: string, input: unknown): Promise<Omit<CallResult, 'callId'>> {
    if (!this.view) return { text: 'There is no repository to look in. Answer from the change alone.', isError: true };
    const parsed = callSchema.safeParse({ tool, input });
    if (!parsed.success) return { text: describeIssue(parsed.error), isError: true };

    const { text, failed } = await lookUp(this.view, parsed.data);
    const bytes = Buffer.byteLength(text);
    this.bytes += bytes;
    this.served.push({
      unit: this.unit,
      tool,
      query: JSON.stringify(parsed.data.input),
      bytes,
      sha256: sha256(text),
      failed,
    });
    return { text: fence(text), isError: failed };
  }
}

/** What recorded look-ups give now, and the files that show in each. One that cannot be repeated has no hash. */
export async function repeatLookUps<T extends Omit<Lookup, 'unit'>>(
  lookups: readonly T[],
  view: RepositoryView | null,
) {
  const repeated: (T & Pick<Shown, 'paths'>)[] = [];
  for (const lookup of lookups) {
    const call = callSchema.safeParse({ tool: lookup.tool, input: parseQuery(lookup.query) }).data;
    const shown = view && call && (await lookUp(view, call));
    repeated.push({ ...lookup, sha256: shown ? sha256(shown.text) : '', paths: shown?.paths ?? [] });
  }
  return repeated;
}

/** Masking and cutting may have spoilt it. */
function parseQuery(query: string): unknown {
  try {
    return JSON.parse(query);
  } catch {
    return null;
  }
}

const callSchema = z.discriminatedUnion('tool', [
  z.object({ tool: z.literal('read_file'), input: INPUTS.read_file }),
  z.object({ tool: z.literal('search'), input: INPUTS.search }),
  z.object({ tool: z.literal('list_files'), input: INPUTS.list_files }),
]);

/** A source that breaks down costs the look-up, not the review. */
function lookUp(view: RepositoryView, { tool, input }: z.infer<typeof callSchema>): Promise<Shown> {
  const shown =
    tool === 'read_file'
      ? view.read(input.path, input.from_line, input.to_line)
      : tool === 'search'
        ? view.search(input.text, input.path, input.skip)
        : view.list(input.path);
  return shown.catch(() => ({ text: 'The repository could not be read.', paths: [], failed: true }));
}
