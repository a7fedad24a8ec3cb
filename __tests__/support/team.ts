import { API_KEY, openReview, reviewer } from './github-review.js';
import { runCli } from './run-cli.js';
import { promptsOf, stageOf } from './scripted-reviewer.js';

const SINCE = '2026-03-01';

export const teaching = (...lessons) => ({ tool: 'submit_lessons', input: { lessons } });

/**
 * A repository whose pull requests the Action reviews one after another. `open` starts the next one, and `close` ends
 * it. `cli` runs a command in the checkout, and `teach` answers for the model when that is `learn`.
 */
export async function openTeam({ answer = reviewer, teach = () => teaching(), inputs = {} } = {}) {
  const review = await openReview({
    inputs: { commands: 'true', ...inputs },
    answer: (request) => (stageOf(request) === 'learn' ? teach(promptsOf(request)[0], request) : answer(request)),
  });
  const { github, anthropic, repository, mergeBase } = review;
  const today = () => new Date(Date.parse(SINCE) + github.pulls.length * 3_600_000).toISOString();
  const provider = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: anthropic.url };
  let base = mergeBase;

  return {
    ...review,
    async open(files, fields = {}) {
      repository.git('checkout', '--quiet', '--detach', base);
      github.pull = github.addPull({ base, head: repository.commit(files), openedAt: today(), ...fields });
      return (await review.run()).record;
    },
    close({ merged = true } = {}) {
      Object.assign(github.pull, { state: 'closed', closedAt: today(), merged });
      if (merged) base = github.pull.head;
      else repository.git('checkout', '--quiet', '--detach', base);
    },
    /** Commits the work tree as the new tip of the base branch. */
    commit: () => (base = repository.commit()),
    cli: ([command, ...args], { env, key = command === 'learn', run = runCli } = {}) =>
      run([command, '--repo', 'acme/shop', '--since', SINCE, ...args], {
        cwd: repository.dir,
        env: { GITHUB_API_URL: github.apiUrl, GH_TOKEN: 'personal-token', ...(key && provider), ...env },
      }),
  };
}
