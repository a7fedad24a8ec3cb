import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { smallHistory } from '../evals/backtest-history.js';
import { lazycoder } from '../evals/run-command.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { temporaryFolder } from '../support/repository.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const MARKUP = `"'></code></h3><img src="x.png"><script>document.title = 1</script>`;
const cwd = temporaryFolder();
const url = pathToFileURL(path.join(cwd, 'page.html')).href;
let browser;

beforeAll(async () => {
  const { dir } = smallHistory({
    title: `Add ${MARKUP}`,
    fault: `total = a - b # ${MARKUP} ${'w'.repeat(300)}`,
    fixTitle: `Fix \u202E${MARKUP}`,
  });
  const provider = await startAnthropic({ answer: scriptedReviewer({ flag: [{ quote: 'a - b', reason: MARKUP }] }) });
  const env = { ANTHROPIC_API_KEY: 'stand-in-key', ANTHROPIC_BASE_URL: provider.url };
  await lazycoder(cwd, ['backtest', dir, '--last', '3', '--until', 'until', '--html', 'page.html'], env);
  await provider.close();

  const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'chromium'));
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)),
    chromiumSandbox: process.getuid?.() !== 0,
    args: ['--disable-gpu', '--disable-quic'],
  });
});

afterAll(() => browser?.close());

async function open(options = {}) {
  const page = await browser.newPage(options);
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  await page.goto(url);
  return { page, events };
}

test('the page loads nothing, breaks no policy of its own, and shows markup as text', async () => {
  const { page, events } = await open();
  expect(events).toEqual([url]);
  expect(await page.locator('script, img, a').count()).toBe(0);
  for (const place of ['h3', '.finding', '.fix', '.marked'])
    expect(await page.locator(`section.caught ${place}`).first().innerText()).toContain(MARKUP);
  expect(await page.locator('.fix').innerText()).toContain('\\u202e');
  await expect(page.addScriptTag({ content: 'document.title = 1' })).rejects.toThrow(/Content Security Policy/);
});

test('with no script, each rule is charted and a finding stands beside its later fix', async () => {
  const { page } = await open({ javaScriptEnabled: false, viewport: { width: 1280, height: 900 } });
  expect(await page.locator('.chart circle').count()).toBe(17);
  const [code, fix] = await Promise.all([0, 1].map((index) => page.locator('.pair figure').nth(index).boundingBox()));
  expect(fix.y).toBe(code.y);
  expect(fix.x).toBeGreaterThan(code.x + code.width);
  await page.locator('.missed summary').click();
  expect(await page.locator('.missed .added').innerText()).toContain('repaired = 1');
});

test.each([
  ['light', 320, 'rgb(246, 247, 249)'],
  ['dark', 390, 'rgb(15, 19, 24)'],
  ['dark', 1030, 'rgb(15, 19, 24)'],
])('in %s at %i pixels nothing scrolls sideways', async (colorScheme, width, background) => {
  const { page } = await open({ colorScheme, viewport: { width, height: 800 } });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
});
