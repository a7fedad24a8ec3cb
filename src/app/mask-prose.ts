import type { Candidate, Finding, Note } from '../domain/finding.js';
import type { RecordDraft } from '../domain/record.js';
import { clip } from '../domain/text.js';
import type { Redactor } from '../review/detectors.js';

const LONGEST_PROSE = 1000;
const LONGEST_QUOTE = 400;

/**
 * Masks and bounds every free-text field of a record. An agent reads the tree unmasked, and a provider's error can
 * echo anything, so masking the prompts is not enough.
 */
export async function maskProse(draft: RecordDraft, redactor: Redactor): Promise<RecordDraft> {
  const prose = async (text: string) => clip(await redactor.text(text), LONGEST_PROSE);
  const each = <T>(items: readonly T[], mask: (item: T) => Promise<T>) => Promise.all(items.map(mask));

  const candidate = async <T extends Candidate>(item: T): Promise<T> => ({
    ...item,
    reason: await prose(item.reason),
    quote: clip(item.quote, LONGEST_QUOTE),
  });
  const explained = async <T extends Note>(item: T): Promise<T> => ({
    ...(await candidate(item)),
    why: await prose(item.why),
  });
  // A fix is applied byte for byte, so one that would need masking is dropped.
  const finding = async (item: Finding): Promise<Finding> => ({
    ...(await candidate(item)),
    fix: item.fix !== null && (await redactor.text(item.fix, item.location.file)) === item.fix ? item.fix : null,
  });

  return {
    ...draft,
    findings: await each(draft.findings, finding),
    notes: await each(draft.notes, explained),
    dismissed: await each(draft.dismissed, explained),
    unresolved: await each(draft.unresolved, candidate),
    rule_results: await each(draft.rule_results, async (item) => ({
      ...item,
      missing: item.missing && (await prose(item.missing)),
    })),
    rule_errors: await each(draft.rule_errors, async (item) => ({ ...item, message: await prose(item.message) })),
    lookups: await each(draft.lookups, async (item) => ({ ...item, query: await prose(item.query) })),
    warnings: await each(draft.warnings, prose),
  };
}
