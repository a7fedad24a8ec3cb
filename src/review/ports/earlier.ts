import type { FileChange } from '../../domain/change.js';
import type { CheckEntry } from '../../domain/check.js';
import type { Finding, Listed } from '../../domain/finding.js';
import type { RecordDraft } from '../../domain/record.js';
import { RepositoryView } from '../ask/repository-view.js';
import type { Reviewer } from '../ask/reviewer.js';
import type { Candidate } from '../candidate.js';
import type { Terms } from '../decide.js';
import type { PreparedFile } from '../prepare/prepare.js';
import type { UnitReview } from '../unit.js';

/** What earlier runs on a pull request hand to this one. A first run has nothing from them. */
export interface Earlier {
  dismissals: Terms['dismissals'];
  /** What maintainers have said of the commit under review. */
  gate: Pick<RecordDraft['gate'], 'accepted' | 'requested_by'>;
  recall(scanned: readonly Candidate[], present: Present, reviewer: Reviewer | null, terms: Terms): Promise<Recalled>;
  /** `file` is the masked change of the file that the finding cites. */
  historyOf(finding: Listed, file: FileChange | undefined): Finding['history'];
}

/** The change as this run has it. */
export interface Present {
  files: readonly PreparedFile[];
  view: RepositoryView | null;
  checks: readonly CheckEntry[];
}

export interface Recalled {
  /** The scanned candidates and those of earlier runs, at the lines where they are now. */
  known: Candidate[];
  /** The answers that still hold. */
  reused: UnitReview[];
  /** The files, or parts of files, that are left to ask about. */
  unanswered: FileChange[];
}
