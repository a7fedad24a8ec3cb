/* One review through the CLI, for the tests of each provider. */
import { temporaryFolder, writeFiles } from './repository.js';
import { diffOf } from './review-job.js';
import { scriptedReviewer } from './scripted-reviewer.js';

const input = diffOf({ 'app/total.py': [' def total(items):', '+    return sum(items[1:])'] });
export const answer = scriptedReviewer({ flag: [{ quote: 'items[1:]', rule_id: 'R4' }] });

/** What a shell may hold for providers that were not chosen. */
const STRAY = {
  ANTHROPIC_API_KEY: 'stray-anthropic-key',
  ANTHROPIC_AUTH_TOKEN: 'stray-anthropic-token',
  ANTHROPIC_BASE_URL: 'stray-and-no-address',
  ANTHROPIC_CUSTOM_HEADERS: 'x-gateway: stray-header',
  OPENAI_API_KEY: 'stray-openai-key',
  OPENAI_CUSTOM_HEADERS: 'x-gateway: stray-header',
};

/** `files` go into a new home folder. The cloud SDKs are kept from asking a metadata server. */
export function reviewBy(run, args, env, files = {}) {
  const home = temporaryFolder();
  writeFiles(home, files);
  const confined = {
    HOME: home,
    USERPROFILE: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  };
  return run(['-', '--json', ...args], { cwd: home, input, env: { ...confined, ...STRAY, ...env } });
}

export function expectBlockedBy(provider, run, server) {
  expect([run.stderr, run.status]).toEqual(['', 2]);
  expect(run.json).toMatchObject({ provider, complete: true, findings: [{ rule_id: 'R4' }] });
  expect(JSON.stringify(server.requests)).not.toContain('stray');
}
