import { expectSafe, expectWhole, LATER_HEAD, TOKEN, withReview } from './faults-review.js';

const ECHO = `You sent token ${TOKEN}`;
const error = (status, message, headers = {}) => ({ status, message: `${message}. ${ECHO}`, headers });
const outage = (fault) => ({ ...fault, spreads: true });
const AT_ONCE = { 'retry-after': '0' };
const SECONDARY = 'You have exceeded a secondary rate limit';
const EXHAUSTED = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(Date.now() / 1000) + 3600) };

/** One that `spreads` takes every later request with it when it lasts; the others stay with their route. */
export const GITHUB_FAULTS = {
  '500': error(500, 'Server Error', AT_ONCE),
  '502 after the effect': { ...error(502, 'Bad Gateway', AT_ONCE), takesEffect: true },
  '503': outage(error(503, 'Service Unavailable', AT_ONCE)),
  'a drop before the effect': { wire: 'drop' },
  'a drop after the effect': outage({ wire: 'drop', takesEffect: true }),
  'half a response': { wire: 'cut' },
  '401': outage(error(401, 'Bad credentials')),
  '403': error(403, 'Resource not accessible by integration'),
  '404': error(404, 'Not Found'),
  '406': error(406, 'Sorry, the diff exceeded the maximum number of lines'),
  '422': error(422, 'Validation Failed'),
  'the primary rate limit': outage(error(403, 'API rate limit exceeded', EXHAUSTED)),
  'a secondary rate limit as 403': error(403, SECONDARY, { 'retry-after': '1' }),
  'a secondary rate limit as 429': error(429, SECONDARY, { 'retry-after': '1' }),
};

export const GITHUB_POSITIONS = {
  'the first call': /^GET .*\/pulls\/\d+$/,
  'the inline comments': /^POST .*\/reviews$/,
  'the diff': / as diff$/,
  'the last call': /^POST .*\/statuses\//,
  'the comment': /^POST .*\/issues\/\d+\/comments$/,
};

export function sufferGitHubFault(name, position, span) {
  const { spreads, ...fault } = GITHUB_FAULTS[name];
  const route = GITHUB_POSITIONS[position];
  return withReview(async (review) => {
    let state = 'waiting';
    const strikes = (line) =>
      state === 'waiting'
        ? route.test(line)
        : state === 'struck' && span === 'for good' && (spreads || route.test(line));
    review.github.disturb({ test: strikes }, { ...fault, times: Infinity, before: () => (state = 'struck') });

    expectSafe(review, await review.run());
    expect(state).toBe('struck');
    state = 'over';
    expectWhole(review, await review.run());
  });
}

/** A push lands as GitHub takes the request, and then has its own run. */
export function sufferPush(position) {
  return withReview(async (review) => {
    const { github } = review;
    const reviewed = github.pull.head;
    github.disturb(GITHUB_POSITIONS[position], { before: () => (github.pull.head = LATER_HEAD) });

    const result = await review.run();
    expectSafe(review, result);
    expect([github.pull.head, result.record.head_sha, result.record.files.length]).toEqual([LATER_HEAD, reviewed, 3]);
    expect(github.statuses.map(({ sha }) => sha)).toEqual([reviewed]);
    expectWhole(review, await review.run());
  });
}
