import { createHmac, timingSafeEqual } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { z } from 'zod';
import { checkEntrySchema } from '../domain/check.js';
import { memorySchema, shrinking } from '../review/memory/memory.js';
import { ledgerSchema, type Ledger } from './ledger.js';

const VERSION = 1;

/** Leaves more than half of a comment to its readers. */
export const MAX_STATE_CHARS = 30_000;
const MAX_INFLATED_BYTES = 2 ** 21;
const MAX_RESULTS_PART_CHARS = 6000;

const diagnosticsSchema = z.array(
  z.object({ tool: z.string(), ruleId: z.string(), path: z.string(), line: z.int(), message: z.string() }),
);

/** What the team's tools said of one commit, masked, for later runs that are not given their files. */
const keptResultsSchema = z.object({
  sha: z.string(),
  /** From a result file. `key` is a hash of the checks that were configured then. */
  results: z.object({ key: z.string(), checks: z.array(checkEntrySchema), diagnostics: diagnosticsSchema }).nullable(),
  /** From SARIF files. */
  sarif: diagnosticsSchema.or(z.literal('too-many')).nullable(),
});
export type KeptResults = z.infer<typeof keptResultsSchema>;

const stateSchema = z.object({
  memory: memorySchema,
  /** The id of the last command that was written before the review of `memory.head_sha` first appeared, or 0. */
  last_early_command: z.int(),
  observed: keptResultsSchema.optional(),
  /** Fingerprints of the findings whose inline comments GitHub did not take. */
  inline_owed: z.array(z.string()).default([]),
});
export type State = z.infer<typeof stateSchema>;

/** A state opens only under the seal that closed it. */
export interface Seal {
  secret: string;
  repositoryUrl: string;
  pullNumber: number;
  baseBranch: string;
  name: string;
}

/** What was spent stays spent when the pull request gets another base branch. */
export type LedgerSeal = Omit<Seal, 'baseBranch'>;

/** No branch has a colon in its name, so neither kind of line opens as the other. */
const ANY_BRANCH = { baseBranch: ':ledger' };

type Kind = 'state' | 'ledger';

/** One hidden line for the sticky comment, with as much of the memory as fits. */
export function sealState(state: State, seal: Seal): string {
  const observed = state.observed && whatFits(state.observed);
  for (const memory of shrinking(state.memory)) {
    const payload = pack({ ...state, memory, observed }, MAX_INFLATED_BYTES);
    if (payload === null) continue;
    const line = lineOf('state', payload, seal);
    if (line.length <= MAX_STATE_CHARS) return line;
  }
  throw new Error('even an empty memory does not fit in the comment');
}

export function openState(commentBody: string, seal: Seal): State | null {
  return open('state', stateSchema, commentBody, seal);
}

export function sealLedger(ledger: Ledger, seal: LedgerSeal): string {
  return lineOf('ledger', deflate(Buffer.from(JSON.stringify(ledger))), { ...seal, ...ANY_BRANCH });
}

export function openLedger(commentBody: string, seal: LedgerSeal): Ledger | null {
  return open('ledger', ledgerSchema, commentBody, { ...seal, ...ANY_BRANCH });
}

/** For a reader without the secret, who must know by other means that the comment is ours. */
export function readUnverified(commentBody: string): { state: State | null; ledger: Ledger | null } {
  return {
    state: unpack(stateSchema, lineIn('state', commentBody).payload),
    ledger: unpack(ledgerSchema, lineIn('ledger', commentBody).payload),
  };
}

function lineOf(kind: Kind, payload: string, seal: Seal): string {
  return `<!-- lazycoder-${kind} v${VERSION} ${sign(payload, seal).toString('hex')} ${payload} -->`;
}

/** Null unless the comment holds the line exactly as it was sealed. Nothing is unpacked before that is known. */
function open<T>(kind: Kind, schema: z.ZodType<T>, commentBody: string, seal: Seal): T | null {
  const { signature, payload } = lineIn(kind, commentBody);
  return signature && timingSafeEqual(Buffer.from(signature, 'hex'), sign(payload, seal))
    ? unpack(schema, payload)
    : null;
}

/** Both parts are empty if there is no such line. */
function lineIn(kind: Kind, commentBody: string): { signature: string; payload: string } {
  const line = new RegExp(`^<!-- lazycoder-${kind} v${VERSION} ([0-9a-f]{64}) ([A-Za-z0-9+/=]+) -->\\r?$`, 'm');
  const [, signature = '', payload = ''] = line.exec(commentBody) ?? [];
  return { signature, payload };
}

function unpack<T>(schema: z.ZodType<T>, payload: string): T | null {
  try {
    const json = inflateRawSync(Buffer.from(payload, 'base64'), { maxOutputLength: MAX_INFLATED_BYTES });
    return schema.parse(JSON.parse(json.toString()));
  } catch {
    return null;
  }
}

function pack(data: unknown, maxBytes: number): string | null {
  const json = Buffer.from(JSON.stringify(data));
  return json.length > maxBytes ? null : deflate(json);
}

function deflate(json: Buffer): string {
  return deflateRawSync(json, { level: 9 }).toString('base64');
}

/** Each part is kept whole or not at all, since a diagnostic that is left out would read as fixed. */
function whatFits({ sha, results, sarif }: KeptResults): KeptResults {
  return { sha, results: isSmall(results) ? results : null, sarif: isSmall(sarif) ? sarif : 'too-many' };
}

function isSmall(part: unknown): boolean {
  return (pack(part, MAX_INFLATED_BYTES / 4)?.length ?? Infinity) <= MAX_RESULTS_PART_CHARS;
}

/** The secret may be a provider's key, so it only derives the key that signs. */
function sign(payload: string, { secret, repositoryUrl, pullNumber, baseBranch, name }: Seal): Buffer {
  const key = createHmac('sha256', secret).update('lazycoder-state').digest();
  const signed = [VERSION, repositoryUrl, pullNumber, baseBranch, name, payload];
  return createHmac('sha256', key).update(JSON.stringify(signed)).digest();
}
