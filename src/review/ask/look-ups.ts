import { z } from 'zod';
import type { Limits } from '../../domain/guardrails.js';
import { sha256 } from '../../domain/hash.js';
import type { Lookup } from '../../domain/record.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { CallResult, Tool, ToolCall } from '../ports/model.js';
import { fence } from './listing.js';
import type { RepositoryView } from './repository-view.js';
import { strictTool } from './tools.js';

const INPUTS = {
  read_file: z
    .object({ path: z.string(), from_line: z.int(), to_line: z.int() })
    .describe('Reads lines of a file as it is after the change. In a changed file the change is marked.'),
  search: z
    .object({ text: z.string(), path: z.string().describe('A folder or a file, or "" for the whole repository.') })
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
    const parsed = lookupSchema.safeParse({ tool, input });
    if (!parsed.success) return { text: describeIssue(parsed.error), isError: true };

    const text = await lookUp(this.view, parsed.data);
    const bytes = Buffer.byteLength(text);
    this.bytes += bytes;
    this.served.push({ unit: this.unit, tool, query: JSON.stringify(parsed.data.input), bytes, sha256: sha256(text) });
    return { text: fence(text), isError: false };
  }
}

/** The hash of what a recorded look-up would give now. Null if the record of it cannot be read. */
export async function repeatLookup(
  view: RepositoryView,
  { tool, query }: Pick<Lookup, 'tool' | 'query'>,
): Promise<string | null> {
  try {
    return sha256(await lookUp(view, lookupSchema.parse({ tool, input: JSON.parse(query) as unknown })));
  } catch {
    return null;
  }
}

const lookupSchema = z.discriminatedUnion('tool', [
  z.object({ tool: z.literal('read_file'), input: INPUTS.read_file }),
  z.object({ tool: z.literal('search'), input: INPUTS.search }),
  z.object({ tool: z.literal('list_files'), input: INPUTS.list_files }),
]);

function lookUp(view: RepositoryView, { tool, input }: z.infer<typeof lookupSchema>): Promise<string> {
  switch (tool) {
    case 'read_file':
      return view.read(input.path, input.from_line, input.to_line);
    case 'search':
      return view.search(input.text, input.path);
    case 'list_files':
      return view.list(input.path);
  }
}
