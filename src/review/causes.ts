import { sha256 } from '../domain/hash.js';
import { SEVERITIES, severityOf } from '../domain/rubric.js';
import { sameLine, type Candidate } from './candidate.js';
import { decide, isUpheld, type Terms } from './decide.js';

/** Says of each group that its members, and all who already share a cause with them, have one. The first states it best. */
export function withCauses(candidates: readonly Candidate[], groups: readonly Candidate[][]): Candidate[] {
  const labelled = new Map<Candidate, Candidate>();
  for (const [first, ...others] of groups) {
    if (!first || others.length === 0) continue;
    const causes = [first, ...others].flatMap(({ cause }) => cause ?? []);
    const [cause = sha256(JSON.stringify([first.location, first.reason])).slice(0, 8)] = causes;
    const kin = candidates.filter((candidate) => candidate.cause !== undefined && causes.includes(candidate.cause));
    for (const member of [first, ...others, ...kin])
      labelled.set(member, { ...member, cause, statesCause: member === first });
  }
  return candidates.map((candidate) => labelled.get(candidate) ?? candidate);
}

/**
 * Of the findings and notes with one cause, the author hears of the weightiest, which names the places of the others.
 * So a duplicate only ever stands behind something that weighs as much and is still open, and it comes forward when that
 * is fixed or dismissed. A dismissal covers just the line that the maintainer saw.
 */
export function withDuplicates(candidates: readonly Candidate[], terms: Terms): Candidate[] {
  const groups = new Map<string, Member[]>();
  for (const candidate of candidates) {
    if (candidate.cause === undefined) continue;
    const decided = decide(candidate, terms);
    const weight = isUpheld(decided)
      ? SEVERITIES.indexOf(severityOf(terms.rubric, decided.rule_id))
      : SEVERITIES.length;
    if (!isUpheld(decided) && decided.kind !== 'note') continue;
    const member = { candidate, weight, dismissed: decided.kind === 'dismissed' };
    groups.set(candidate.cause, [...(groups.get(candidate.cause) ?? []), member]);
  }

  const linked = new Map<Candidate, Candidate>();
  for (const group of groups.values()) {
    const closed = group.filter((member) => member.dismissed || group.some((other) => covers(other, member)));
    for (const members of [closed, group.filter((member) => !closed.includes(member))]) {
      const [kept, ...others] = members.sort(byPrecedence).map(({ candidate }) => candidate);
      if (!kept) continue;
      const duplicates = others.filter((other) => !standsAlone(other));
      const places = [kept, ...duplicates].map(({ location }) => location);
      const distinct = places.filter((place, index) => places.findIndex((other) => sameLine(place, other)) === index);
      linked.set(kept, { ...kept, alsoAt: distinct.slice(1) });
      for (const duplicate of duplicates) linked.set(duplicate, { ...duplicate, duplicateOf: kept.location });
    }
  }
  return candidates.map((candidate) => linked.get(candidate) ?? candidate);
}

interface Member {
  candidate: Candidate;
  /** Lower is weightier. */
  weight: number;
  dismissed: boolean;
}

function covers({ candidate: { location, earlier }, weight, dismissed }: Member, other: Member): boolean {
  const seen = [location, ...(earlier?.alsoAt ?? [])];
  return (
    dismissed &&
    weight <= other.weight &&
    !standsAlone(other.candidate) &&
    seen.some((place) => sameLine(place, other.candidate.location))
  );
}

/** One that has a thread of its own, or that no model may dismiss, is never a duplicate. */
function standsAlone({ earlier, conclusive }: Candidate): boolean {
  return earlier?.reported === true || conclusive === true;
}

function byPrecedence(a: Member, b: Member): number {
  const first = (test: (member: Member) => boolean) => Number(test(b)) - Number(test(a));
  return (
    a.weight - b.weight ||
    first(({ dismissed }) => dismissed) ||
    first(({ candidate }) => standsAlone(candidate)) ||
    first(({ candidate }) => candidate.statesCause === true)
  );
}
