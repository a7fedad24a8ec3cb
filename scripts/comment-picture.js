// Draws a comment roughly as GitHub shows it. Needs cmark-gfm and Chromium on PATH.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const SCALE = 2;
const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
const EXTENSIONS = ['table', 'autolink', 'strikethrough', 'tagfilter', 'footnotes'];

const FRAME = `
  body { box-sizing: border-box; margin: 0; padding: 12px; background: #fff; }
  .comment { border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
  .comment > .markdown-body { padding: 16px; font-size: 14px; }
  .comment > header.markdown-body { padding: 8px 16px; background: #f6f8fa; border-bottom: 1px solid #d1d9e0; }
  header span { padding: 1px 6px; border: 1px solid #d1d9e0; border-radius: 2em; font-size: 12px; color: #59636e; }`;

/** Runs the first of these programs that is installed. */
function run(programs, args) {
  for (const program of programs) {
    const { error, status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
    if (error?.code === 'ENOENT') continue;
    if (status !== 0) throw new Error(`${program} failed: ${error?.message ?? stderr}`);
    return stdout;
  }
  throw new Error(`${programs[0]} is not on PATH. Install it and run this again.`);
}

/** Alerts are GitHub's own addition, which cmark-gfm leaves as quotes. */
function withAlerts(html) {
  return html.replace(
    /<blockquote>\n<p>\[!WARNING\](?:<br \/>)?\n([^]*?)<\/blockquote>/g,
    '<div class="markdown-alert markdown-alert-warning"><p class="markdown-alert-title">Warning</p><p>$1</div>',
  );
}

function page(commentPath, width) {
  const flags = ['--unsafe', '--hardbreaks', ...EXTENSIONS.flatMap((name) => ['-e', name])];
  const body = withAlerts(run(['cmark-gfm'], [...flags, commentPath]));
  const stylesheet = createRequire(import.meta.url).resolve('github-markdown-css/github-markdown-light.css');
  const nonce = randomUUID();
  return `<!doctype html>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'">
    <style>${readFileSync(stylesheet, 'utf8')}${FRAME} body { width: ${width}px; }</style>
    <div class="comment">
      <header class="markdown-body"><b>github-actions</b> <span>bot</span> commented</header>
      <article class="markdown-body">${body}</article>
    </div>
    <script nonce="${nonce}">document.documentElement.dataset.height = document.body.offsetHeight;</script>`;
}

function draw(commentPath, picturePath, width, folder) {
  const pagePath = join(folder, 'comment.html');
  writeFileSync(pagePath, page(commentPath, width));
  const browse = (height, action) =>
    run(BROWSERS, [
      '--headless',
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--hide-scrollbars',
      // Chromium does not start as root with its sandbox on.
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
      `--user-data-dir=${join(folder, 'profile')}`,
      `--force-device-scale-factor=${SCALE}`,
      `--window-size=${width},${height}`,
      action,
      pathToFileURL(pagePath).href,
    ]);

  const height = /data-height="(\d+)"/.exec(browse(600, '--dump-dom'))?.[1];
  if (!height) throw new Error('Chromium did not report the height of the page.');
  browse(height, `--screenshot=${picturePath}`);
}

const [comment, picture, width = '840'] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'comment-picture-'));
try {
  if (!picture) throw new Error('Usage: node scripts/comment-picture.js COMMENT.md OUT.png [WIDTH]');
  draw(resolve(comment), resolve(picture), Number(width), folder);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
