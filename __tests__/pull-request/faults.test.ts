import { GITHUB_FAULTS, GITHUB_POSITIONS, sufferGitHubFault, sufferPush } from '../support/faults-github.js';
import { PROVIDER_FAULTS, PROVIDER_POSITIONS, sufferProviderFault } from '../support/faults-provider.js';
import { expectWhole, FILES, filesOf, rotatingCases, withReview } from '../support/faults-review.js';

describe('of the provider', () => {
  test.each(rotatingCases(PROVIDER_FAULTS, PROVIDER_POSITIONS))('%s at %s, %s', sufferProviderFault);
});

describe('of GitHub', () => {
  test.each(rotatingCases(GITHUB_FAULTS, GITHUB_POSITIONS))('%s at %s, %s', sufferGitHubFault);

  test('a push while the inline comments are posted', () => sufferPush('the inline comments'));
});

describe('during a command', () => {
  const LOST_ANSWER = { wire: 'drop', takesEffect: true };
  const OUTAGE = { status: 503, headers: { 'retry-after': '0' }, times: 3 };

  test.each([
    ['a lost answer to the edit of the inline comment', /^PATCH .*\/pulls\/comments\//, LOST_ANSWER, true],
    ['a lost answer to the edit of the comment', /^PATCH .*\/issues\/comments\//, LOST_ANSWER, true],
    ['an outage when the state is read', /^GET .*\/issues\/\d+\/comments$/, OUTAGE, false],
  ])('a dismissal that meets %s is carried out whole or not at all', (_, route, fault, carriedOut) =>
    withReview(async (review) => {
      const { github, run } = review;
      expectWhole(review, await run());
      const thread = github.inline.find(({ path }) => path === FILES[0]);
      const command = github.addReply('maintainer', thread, '/lazycoder dismiss It is right.');

      github.disturb(route, fault);
      const env = { GITHUB_EVENT_NAME: 'pull_request_review_comment' };
      const { outputs } = await run({ event: github.commentEvent(command), env });
      expect(outputs.verdict).toBe(carriedOut ? 'REQUEST_CHANGES' : 'ERROR');

      const { record } = await run();
      expect(filesOf(record.findings)).toEqual(carriedOut ? FILES.slice(1) : FILES);
      expect(thread.body).toContain(carriedOut ? 'dismissed -->' : 'open -->');
      expect([github.comments.length, github.reviews.length]).toEqual([1, 1]);
      const replies = github.inline.filter(({ in_reply_to_id, author }) => in_reply_to_id && author !== 'maintainer');
      expect(replies.map(({ body }) => body)).toEqual(carriedOut ? [] : [expect.stringContaining('did not carry out')]);
    }),
  );
});
