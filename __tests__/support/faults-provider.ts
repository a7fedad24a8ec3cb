import { expectSafe, expectWhole, FILES, filesOf, withReview } from './faults-review.js';
import { API_KEY, reviewer } from './github-review.js';
import { aReview, aTriage, promptsOf, stageOf } from './scripted-reviewer.js';

const ECHO = `You sent Bearer ${API_KEY}`;
const headers = { 'retry-after': '0' };
const error = (status, type, more = {}) => ({ status, type, message: ECHO, headers, ...more });
const passing = (script) => ({ ...script, passes: true });

/** `passes` marks what a run gets over when it happens once. */
export const PROVIDER_FAULTS = {
  '400 bad request': error(400, 'invalid_request_error'),
  '400 own spend limit': error(400, 'invalid_request_error', { message: `Usage limits reached. ${ECHO}` }),
  '400 no credit': error(400, 'invalid_request_error', { message: `Your credit balance is too low. ${ECHO}` }),
  '400 no data retention': error(400, 'invalid_request_error', { message: `Data retention is off. ${ECHO}` }),
  '401 bad key': error(401, 'authentication_error'),
  '402 billing': error(402, 'billing_error'),
  '403 no access': error(403, 'permission_error'),
  '404 unknown model': error(404, 'not_found_error', { message: `model: unknown. ${ECHO}` }),
  '413 too large': error(413, 'request_too_large'),
  '429 rate limit': passing(error(429, 'rate_limit_error')),
  '429 for an hour': error(429, 'rate_limit_error', { headers: { 'retry-after': '3600' } }),
  '429 enforced spend cap': error(429, 'rate_limit_error', { errorCode: 'enforced_spend_limit_reached' }),
  '429 contract spend cap': error(429, 'rate_limit_error', { errorCode: 'contract_spend_limit_reached' }),
  '500 error': passing(error(500, 'api_error')),
  '504 timeout': passing(error(504, 'timeout_error')),
  '529 overload': passing(error(529, 'overloaded_error')),
  "a gateway's page": { html: `<p>${ECHO}</p>` },
  'an error in mid-stream': passing({ fault: 'stream-error', message: ECHO }),
  'a refusal in mid-stream': { fault: 'stream-error', type: 'invalid_request_error', message: ECHO },
  'an early end': passing({ fault: 'early-end' }),
  'a dropped stream': passing({ fault: 'drop' }),
  'a reset connection': passing({ fault: 'reset' }),
  'a cut tool call': passing({ cut: true }),
  'a cut tool call said to be whole': passing({ cut: true, stopReason: 'tool_use' }),
  end_turn: passing({ calls: [], text: `All is well. ${ECHO}` }),
  stop_sequence: passing({ stopReason: 'stop_sequence' }),
  max_tokens: passing({ stopReason: 'max_tokens' }),
  model_context_window_exceeded: { stopReason: 'model_context_window_exceeded' },
  schema_enforcement_failed: passing({ stopReason: 'schema_enforcement_failed' }),
  refusal: passing({ stopReason: 'refusal', category: 'cyber' }),
  pause_turn: passing({ calls: [], text: 'One moment.', stopReason: 'pause_turn' }),
};

/** The stage at whose first call the fault begins. */
export const PROVIDER_POSITIONS = { 'the first call': 'find', 'a middle call': 'triage', 'the last call': 'merge' };

/** What a broken turn carries. A run that believed it would lose a finding. */
function allClear(request) {
  const stage = stageOf(request);
  if (stage === 'find') return { tool: 'submit_review', input: aReview() };
  if (stage === 'merge') return { tool: 'submit_merge', input: { groups: [['C1', 'C2', 'C3']] } };
  return { tool: 'submit_triage', input: aTriage(request, () => ({ truth: 'refuted' })) };
}

export function sufferProviderFault(name, position, span) {
  const { passes, ...fault } = PROVIDER_FAULTS[name];
  return withReview(async (review) => {
    const answered = { find: new Set(), triage: new Set(), merge: new Set() };
    let struck = false;
    review.model.answer = (request) => {
      const stage = stageOf(request);
      if (struck ? span === 'for good' : stage === PROVIDER_POSITIONS[position]) {
        struck = true;
        return { ...allClear(request), ...fault };
      }
      answered[stage].add(FILES.find((file) => promptsOf(request)[0].includes(`WRONG ${file}`)));
      return reviewer(request);
    };

    const result = await review.run();
    expect(struck).toBe(true);
    expect(review.anthropic.requests.flatMap(({ refusal }) => refusal ?? [])).toEqual([]);
    if (passes && span === 'once') {
      expect(result.warnings).toEqual(name === 'refusal' ? [expect.stringContaining('refused to answer')] : []);
      return expectWhole(review, { ...result, warnings: [] });
    }

    expectSafe(review, result);
    const { findings = [], unresolved = [] } = result.record ?? {};
    const among = (files) => expect.arrayContaining([...files].filter(Boolean));
    expect(filesOf(findings)).toEqual(among(answered.triage));
    expect(filesOf([...findings, ...unresolved])).toEqual(among(answered.find));

    review.model.answer = reviewer;
    expectWhole(review, await review.run());
  });
}
