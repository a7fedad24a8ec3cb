import type { Change } from '../domain/change.js';
import { gateLevel } from '../domain/gate.js';
import { FAIL_ON, type Mode } from '../domain/options.js';
import { scopeOfFile } from '../domain/policy.js';
import type { GitHub } from '../github/api/client.js';
import { fetchStack, fetchTip, type Layer, type PullRequest } from '../github/api/pull-request.js';
import { fetchPermission, fetchSetters, type Permission, type Setter } from '../github/api/users.js';
import { openOtherRepository } from '../github/change/other-repositories.js';
import type { Repository } from '../github/change/repository.js';
import type { Source } from '../review/ports/source.js';
import { loadSettings, Remotes, type LoadedSettings } from '../settings/load.js';
import { weakensReview } from '../settings/policy/scopes.js';
import type { Choice, Settings } from '../settings/settings.js';

interface PullSettings {
  /** The commit that they were read at. */
  tip: string;
  /** All but what depends on the changed paths, which cannot be read without the limits. */
  overall: Settings;
  forChange: (change: Change, head: Source) => Promise<LoadedSettings>;
}

/** Someone who can write to the repository. */
export interface Writer {
  login: string;
  permission: Permission;
}

interface Label {
  mode: Mode;
  on: Layer;
  /** Who last set it, or why that is nobody who counts. */
  setBy: Writer | { objection: string };
}

const STRICTEST_FIRST = ['separate', 'self', 'off'] as const;

const ON_REQUEST: Choice = { name: 'mode', value: 'separate', origin: 'the command /lazycoder review' };

/**
 * Reads the tip of the base branch: the merge base would let an old branch keep the settings of its day. The labels
 * choose the mode, unless a maintainer has `requested` this review.
 */
export async function loadPullSettings(
  repository: Repository,
  pull: PullRequest,
  fromInputs: Choice[],
  requested: boolean,
  connectForExtends: () => Promise<GitHub>,
): Promise<PullSettings> {
  const remotes = new Remotes(async (name) =>
    openOtherRepository(await connectForExtends(), name, 'the input extends-token'),
  );
  const tip = await fetchTip(repository.github, pull.baseBranch);
  const base = await repository.source(tip);
  const overallUnder = async (choices: Choice[]) =>
    (await loadSettings({ choices, base, head: null, change: null, remotes })).settings;

  const unlabelled = await overallUnder(fromInputs);
  const labels = requested
    ? { choice: ON_REQUEST, warnings: [] }
    : await chooseByLabel(repository.github, pull, unlabelled);
  const choices = labels.choice ? [...fromInputs, labels.choice] : fromInputs;
  return {
    tip,
    overall: labels.choice ? await overallUnder(choices) : unlabelled,
    async forChange(change, head) {
      const { settings, warnings } = await loadSettings({ choices, base, head, change, remotes });
      return { settings, warnings: [...labels.warnings, ...warnings] };
    },
  };
}

/** Nobody weakens the review of their own pull request, unless they are an admin or the settings allow it. */
export function isBarred({ login, permission }: Writer, author: string | null, settings: Settings): boolean {
  return login === author && permission !== 'admin' && !settings.authorOverrides;
}

/** Names the gate of a run that has no record to name it, or is null when nothing gates. With no `change`, any path may be in it. */
export function gateOf({ mode, policy, provenance }: Settings, rigorous: boolean, change?: Change): string | null {
  const scopes = change?.files.map((file) => scopeOfFile(policy, file));
  const read = scopes?.filter((scope) => !scope.ignored && scope.mode !== 'off');
  const gating = FAIL_ON.filter(
    (gate) => gateLevel(gate, rigorous) !== 'never' && (read?.some(({ failOn }) => failOn === gate) ?? true),
  );
  const entry = provenance.find(
    ({ name, value }) => /^(?:paths\..*\.)?fail-on$/.test(name) && gating.some((gate) => gate === value),
  );
  if (!entry || mode === 'off') return null;
  return `"fail-on: ${entry.value}", from ${entry.origin}`;
}

export function hasSeparateReview({ policy }: Settings, { files }: Change): boolean {
  return files.map((file) => scopeOfFile(policy, file)).some(({ mode, ignored }) => mode === 'separate' && !ignored);
}

/**
 * The mode that labels choose for a pull request, if any. A stack is judged from its far end, so that each label
 * meets the mode that it would replace.
 */
async function chooseByLabel(github: GitHub, pull: PullRequest, settings: Settings) {
  const { generations, warnings } = await fetchStack(github, pull);
  let choice: (Choice & { value: Mode }) | undefined;

  for (const generation of [[pull], ...generations].reverse()) {
    const labels = (await Promise.all(generation.map((layer) => readLabels(github, layer)))).flat();
    const inForce = choice ? { ...settings, mode: choice.value, defaultMode: choice.value } : settings;
    let winner: Label | undefined;
    for (const label of STRICTEST_FIRST.flatMap((mode) => labels.filter((other) => other.mode === mode))) {
      const name = `label ${nameOf(label.mode)} on #${label.on.number}`;
      const setter = setterThatCounts(label, pull, inForce);
      if ('objection' in setter) warnings.push(`The ${name} is ignored: ${setter.objection}.`);
      else if (!winner) {
        winner = label;
        choice = { name: 'mode', value: label.mode, origin: `the ${name}, set by ${setter.login}` };
      } else if (winner.mode !== label.mode)
        warnings.push(`The ${name} is ignored: ${nameOf(winner.mode)} is set too, and is stricter.`);
    }
  }
  return { choice, warnings };
}

function setterThatCounts({ mode, on, setBy }: Label, pull: PullRequest, inForce: Settings): Label['setBy'] {
  if ('objection' in setBy || !weakensReview(mode, inForce)) return setBy;
  const own = [pull, on].find(({ author }) => isBarred(setBy, author, inForce));
  if (!own) return setBy;
  return {
    objection: `it weakens the review, and ${setBy.login}, who set it, is the author of #${own.number}. Ask another maintainer or an admin to set it again`,
  };
}

async function readLabels(github: GitHub, on: Layer): Promise<Label[]> {
  const modes = STRICTEST_FIRST.filter((mode) => on.labels.includes(nameOf(mode)));
  if (modes.length === 0) return [];
  const setters = await fetchSetters(github, on.number);
  return Promise.all(modes.map(async (mode) => ({ mode, on, setBy: await vet(github, setters.get(nameOf(mode))) })));
}

/** The triage role can set labels too, and a bot sets whatever its rules, or a stranger's comment, tell it to. */
async function vet(github: GitHub, setter: Setter | null | undefined): Promise<Label['setBy']> {
  if (!setter) return { objection: 'GitHub does not say who set it' };
  const { login, isBot } = setter;
  if (isBot) return { objection: `it was set by the bot ${login}` };
  const permission = await fetchPermission(github, login);
  return permission ? { login, permission } : { objection: `${login}, who set it, has no write permission` };
}

function nameOf(mode: Mode): string {
  return `lazycoder:${mode}`;
}
