import { GITHUB_POSITIONS } from '../support/faults-github.js';
import { expectWhole, withReview } from '../support/faults-review.js';
import { reviewer } from '../support/github-review.js';
import { stageOf } from '../support/scripted-reviewer.js';

const duringTriage = ({ model }, cancel) => {
  model.answer = (request) => {
    if (stageOf(request) !== 'triage') return reviewer(request);
    cancel();
    return { fault: 'hang' };
  };
};

const afterPosting =
  (position) =>
  ({ github }, cancel) =>
    github.disturb(GITHUB_POSITIONS[position], { before: cancel, takesEffect: true, wire: 'hang' });

test.concurrent.each([
  ['SIGINT', 'during triage', duringTriage, { inline: 0, comments: 0 }],
  ['SIGKILL', 'after the inline comments', afterPosting('the inline comments'), { inline: 3, comments: 0 }],
  ['SIGTERM', 'after the comment', afterPosting('the comment'), { inline: 3, comments: 1 }],
])('%s %s leaves whole comments or none, and the next run is right', (signal, _, arrange, left) =>
  withReview(async (review) => {
    const { github, model, run } = review;
    const { status, outputs } = await run({ onSpawn: (child) => arrange(review, () => child.kill(signal)) });
    expect(status).not.toBe(0);
    expect([outputs, github.statuses]).toEqual([{}, []]);
    expect({ inline: github.inline.length, comments: github.comments.length }).toEqual(left);

    model.answer = reviewer;
    const next = await run();
    expectWhole(review, next);
    expect(next.record.units.some(({ reused }) => reused)).toBe(left.comments === 1);
  }),
);
