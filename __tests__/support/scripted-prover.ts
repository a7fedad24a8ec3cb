import { promptsOf, scriptedReviewer, stageOf } from './scripted-reviewer.js';

/**
 * A `scriptedReviewer` that also proves. `tests` are the writer's attempts in turn, each a text or a whole
 * { path, test }, and after them it gives up. It may be a function of the prompt. `shows` is the audit's word.
 */
export function scriptedProver({ tests, shows = 'harm', path = 'test/new.test.js', ...review }) {
  const reviewer = scriptedReviewer(review);
  return (request) => {
    const stage = stageOf(request);
    if (stage === 'audit') return { tool: 'submit_audit', input: { why: 'I read the failure.', shows } };
    if (stage !== 'prove') return reviewer(request);
    const prompts = promptsOf(request);
    const attempts = typeof tests === 'function' ? tests(prompts[0].split('## The defect')[1]) : tests;
    const attempt = attempts[prompts.length - 1] ?? { path: '', test: '' };
    return { tool: 'submit_test', input: typeof attempt === 'string' ? { path, test: attempt } : attempt };
  };
}
