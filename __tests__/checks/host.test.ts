import { surveyHost } from '../../src/checks/sandbox/host.js';

test.each(['darwin', 'win32'])('checks are refused on %s', (platform) => {
  expect(() => surveyHost('/repo', {}, platform)).toThrow('only on Linux');
});
