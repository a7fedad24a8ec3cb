import { z } from 'zod';
import { messageOf } from '../../domain/errors.js';
import { describeIssue } from '../../domain/schema-issue.js';
import { LONGEST_MESSAGE, type Complaint, type Place } from './complaint.js';

/** Tools write null where they have nothing to say, though the standard has them leave the key out. */
const listOf = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const propertiesSchema = z
  .object({ tags: listOf(z.string()), 'security-severity': z.union([z.string(), z.number()]).nullish() })
  .transform(({ tags, 'security-severity': severity }) => ({
    security: Number(severity) > 0 || tags.some((tag) => /security|\bcwe\b|\bowasp\b/i.test(tag)),
  }))
  .nullish();

const ruleSchema = z.object({
  id: z.string(),
  messageStrings: z.record(z.string(), z.object({ text: z.string() })).nullish(),
  properties: propertiesSchema,
});
type Rule = z.infer<typeof ruleSchema>;

const artifactSchema = z.object({
  uri: z.string().nullish(),
  uriBaseId: z.string().nullish(),
  index: z.int().nullish(),
});

const resultSchema = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().nullish(),
  rule: z.object({ id: z.string().nullish() }).nullish(),
  kind: z.string().nullish(),
  baselineState: z.string().nullish(),
  message: z.object({ text: z.string().nullish(), id: z.string().nullish(), arguments: listOf(z.string()) }),
  locations: listOf(
    z.object({
      physicalLocation: z
        .object({
          artifactLocation: artifactSchema.nullish(),
          region: z.object({ startLine: z.int().nullish() }).nullish(),
        })
        .nullish(),
    }),
  ),
  suppressions: listOf(z.object({ status: z.string().nullish() })),
  properties: propertiesSchema,
});
type Result = z.infer<typeof resultSchema>;

const runSchema = z.object({
  tool: z.object({
    driver: z.object({ name: z.string(), rules: listOf(ruleSchema) }),
    extensions: listOf(z.object({ rules: listOf(ruleSchema) })),
  }),
  originalUriBaseIds: z.record(z.string(), artifactSchema).nullish(),
  artifacts: listOf(z.object({ location: artifactSchema.nullish() })),
  results: listOf(resultSchema),
});
type Run = z.infer<typeof runSchema>;

const logSchema = z.object({ version: z.literal('2.1.0'), runs: z.array(runSchema) });

const LONGEST_URI = 2000;
const LONGEST_ARGUMENT = 200;

interface SarifComplaint extends Complaint {
  tool: string;
  security: boolean;
}

/** The results that stand in a SARIF 2.1.0 log, or why the text is not one. */
export function readSarif(text: string): SarifComplaint[] | { problem: string } {
  try {
    return logSchema.parse(JSON.parse(text)).runs.flatMap(complaintsOf);
  } catch (error) {
    return { problem: error instanceof z.ZodError ? describeIssue(error) : messageOf(error) };
  }
}

function complaintsOf(run: Run): SarifComplaint[] {
  const { driver, extensions } = run.tool;
  const rules = new Map([...extensions, driver].flatMap(({ rules }) => rules).map((rule) => [rule.id, rule]));
  return run.results.filter(stands).map((result) => {
    const named = result.ruleId ?? result.rule?.id;
    const rule = rules.get(named ?? '') ?? driver.rules[result.ruleIndex ?? -1];
    const id = named ?? rule?.id;
    return {
      tool: driver.name,
      security: Boolean(result.properties?.security || rule?.properties?.security),
      message: `${wordingOf(result, rule)}${id ? ` (${id.slice(0, LONGEST_ARGUMENT)})` : ''}`,
      places: placesOf(result, run),
    };
  });
}

function stands({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions.some(({ status }) => (status ?? 'accepted') === 'accepted');
  return !suppressed && baselineState !== 'absent' && !['pass', 'notApplicable', 'informational'].includes(kind ?? '');
}

function wordingOf({ message }: Result, rule: Rule | undefined): string {
  const template = message.text ?? rule?.messageStrings?.[message.id ?? '']?.text ?? '';
  return template
    .slice(0, LONGEST_MESSAGE)
    .replace(/\{(\d)\}/g, (slot, index) => message.arguments[Number(index)]?.slice(0, LONGEST_ARGUMENT) ?? slot);
}

function placesOf({ locations }: Result, { artifacts, originalUriBaseIds }: Run): Place[] {
  return locations.flatMap(({ physicalLocation }) => {
    const given = physicalLocation?.artifactLocation;
    const { uri, uriBaseId } = (given?.uri ? given : artifacts[given?.index ?? -1]?.location) ?? {};
    const line = physicalLocation?.region?.startLine;
    if (!uri || !line) return [];
    const base = /^(?:file:|\/)/.test(uri) ? '' : (originalUriBaseIds?.[uriBaseId ?? '']?.uri ?? '');
    if (base.length + uri.length > LONGEST_URI) return [];
    const address = base === '' ? uri : `${base.replace(/\/$/, '')}/${uri}`;
    // With a scheme, a relative address is decoded like any other.
    return [{ path: address.startsWith('file:') ? address : `file:${address}`, line }];
  });
}
