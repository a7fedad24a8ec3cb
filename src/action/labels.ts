import type { Mode } from '../domain/options.js';
import type { GitHub } from '../github/client.js';
import { fetchSetters, type Setter } from '../github/labels.js';
import { fetchPermission } from '../github/permission.js';
import type { Layer, PullRequest } from '../github/pull-request.js';
import { fetchStack } from '../github/stack.js';
import { weakensReview } from '../settings/policy/scopes.js';
import type { Choice, Settings } from '../settings/settings.js';
import { isBarred, type Writer } from './author-rule.js';

const STRICTEST_FIRST = ['separate', 'self', 'off'] as const;

interface Label {
  mode: Mode;
  on: Layer;
  /** Who last set it, or why that is nobody who counts. */
  setBy: Writer | { objection: string };
}

/**
 * The mode that labels choose for a pull request, if any. A stack is judged from its far end, so that each label
 * meets the mode that it would replace.
 */
export async function chooseByLabel(github: GitHub, pull: PullRequest, settings: Settings) {
  const { generations, warnings } = await fetchStack(github, pull);
  let choice: (Choice & { value: Mode }) | undefined;

  for (const generation of [[pull], ...generations].reverse()) {
    const labels = (await Promise.all(generation.map((layer) => readLabels(github, layer)))).flat();
    const inForce = choice ? { ...settings, mode: choice.value, defaultMode: choice.value } : settings;
    let winner: Label | undefined;
    for (const label of STRICTEST_FIRST.flatMap((mode) => labels.filter((other) => other.mode === mode))) {
      const name = `label ${nameOf(label.mode)} on #${label.on.number}`;
      const ruling = judge(label, pull, inForce);
      if ('objection' in ruling) warnings.push(`The ${name} is ignored: ${ruling.objection}.`);
      else if (!winner) {
        winner = label;
        choice = { name: 'mode', value: label.mode, origin: `the ${name}, set by ${ruling.login}` };
      } else if (winner.mode !== label.mode)
        warnings.push(`The ${name} is ignored: ${nameOf(winner.mode)} is set too, and is stricter.`);
    }
  }
  return { choice, warnings };
}

function judge({ mode, on, setBy }: Label, pull: PullRequest, inForce: Settings): Label['setBy'] {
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
