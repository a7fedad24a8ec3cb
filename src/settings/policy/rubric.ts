import { statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { rubricSchema, ruleSchema, type Rubric, type Rule } from '../../domain/rubric.js';
import { readJsonFile } from '../config-file.js';
import { RULE_WORDS, type FileValues } from '../file/schema.js';
import { refusal, type SettingsFile } from '../file/settings-file.js';
import type { KeyPath } from '../file/yaml.js';
import { advise } from '../values.js';

const rubricFileSchema = z.preprocess(
  (value) => (Array.isArray(value) ? { rules: value } : value),
  z.object({ rules: rubricSchema }),
);

/** `place` is a rubric file, or a folder that holds `review_rules.json`. */
export function readRubric(place: string): Rubric {
  const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return readJsonFile(isFolder ? path.join(place, 'review_rules.json') : place, rubricFileSchema).rules;
}

/** What a team's files make of a rubric. */
export interface TeamRules {
  /** Every rule that is on for some path. */
  rubric: Rubric;
  /** Ids of the rules that are off unless a path turns them on. */
  off: ReadonlySet<string>;
  /** The ids that a name stands for. An unknown name is refused at its place. */
  idsOf: (name: string, file: SettingsFile, at: KeyPath) => string[];
}

export function teamRules(given: Rubric, files: readonly SettingsFile[]): TeamRules {
  const rules = new Map(given.map((rule) => [rule.id, rule]));
  const off = new Set<string>();
  const named = (name: string, file: SettingsFile, at: KeyPath): Rule[] => {
    const all = [...rules.values()];
    const found = rulesNamed(name, all);
    if (found.length > 0) return found;
    const names = new Set([...rules.keys(), ...all.map(({ category }) => plainName(category))]);
    throw refusal(file, at, `There is no such rule. ${advise(name, [...names])}`);
  };

  for (const file of files) {
    for (const [name, change] of Object.entries(file.values.rules ?? {})) {
      const at = ['rules', name];
      if (typeof change !== 'string' || !isRuleWord(change)) {
        const objection = objectionTo(name, typeof change === 'string' ? given : [], [...rules.keys()]);
        if (objection) throw refusal(file, at, objection);
        rules.set(name, ownRule(name, change));
        off.delete(name);
        continue;
      }
      for (const rule of named(name, file, at)) {
        if (change === 'off') off.add(rule.id);
        else off.delete(rule.id);
        if (change !== 'off' && change !== 'on') rules.set(rule.id, { ...rule, severity_if_unjustified: change });
      }
    }
  }

  const idsOf: TeamRules['idsOf'] = (...place) => named(...place).map(({ id }) => id);
  const turnedOn = files.flatMap((file) =>
    Object.entries(file.values.paths ?? {}).flatMap(([pattern, scope]) =>
      Object.entries(scope.rules ?? {}).flatMap(([name, state]) =>
        idsOf(name, file, ['paths', pattern, 'rules', name]).filter(() => state === 'on'),
      ),
    ),
  );
  const rubric = [...rules.values()].filter(({ id }) => !off.has(id) || turnedOn.includes(id));
  const last = files.findLast(({ values }) => values.rules);
  if (last && rubric.length === 0)
    throw refusal(last, ['rules'], 'Every rule is off. To stop reviewing, write "mode: off".');
  return { rubric, off, idsOf };
}

/** The rule with that id, or else those of that category. */
export function rulesNamed(name: string, rubric: Rubric): Rule[] {
  const byId = rubric.filter(({ id }) => id === name);
  return byId.length > 0 ? byId : rubric.filter(({ category }) => plainName(category) === plainName(name));
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_]+/g, '-');
}

function isRuleWord(change: string): change is (typeof RULE_WORDS)[number] {
  return RULE_WORDS.some((word) => word === change);
}

/** A sentence may not replace any of `kept`, or "R7: turn it off" would take the place of the security rule. */
function objectionTo(id: string, kept: Rubric, ids: readonly string[]): string | undefined {
  if (kept.some((rule) => rule.id === id))
    return `A sentence makes a new rule, so give it a name of its own. For ${id}, use one of: ${RULE_WORDS.join(', ')}.`;
  const twin = ids.find((other) => other !== id && other.toLowerCase() === id.toLowerCase());
  if (twin) return `This id differs from ${twin} only in case. Choose another.`;
  return ruleSchema.shape.id.safeParse(id).error?.issues[0]?.message;
}

function ownRule(id: string, written: NonNullable<FileValues['rules']>[string]): Rule {
  if (typeof written !== 'string') {
    const { category, question, checks = [], 'flag-when': flag_when, severity } = written;
    return { id, category, question, checks, flag_when, severity_if_unjustified: severity };
  }
  return {
    id,
    category: id,
    question: `Does the change keep to this rule of the team? ${written}`,
    checks: [],
    flag_when: 'A line that the change adds, alters or removes breaks the rule. That is consequence enough.',
    severity_if_unjustified: 'medium',
  };
}
