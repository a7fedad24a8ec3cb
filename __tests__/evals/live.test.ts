import { temporaryFolder } from '../support/repository.js';
import { lazycoder } from './run-command.js';

const optedIn = process.env.LAZYCODER_LIVE === '1' && Boolean(process.env.ANTHROPIC_API_KEY);
const HALF_AN_HOUR = 1_800_000;

(optedIn ? test : test.skip)(
  'the live model passes every pack',
  async () => {
    const { code, out, notes } = await lazycoder(temporaryFolder(), ['eval'], process.env);
    expect({ code, report: out + notes }).toEqual({ code: 0, report: expect.not.stringContaining('FAIL') });
  },
  HALF_AN_HOUR,
);
