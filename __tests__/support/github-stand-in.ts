import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { gitObjects } from './github-objects.js';
import { commentEventPayload, eventPayload, PULL_NUMBER, REPOSITORY } from './github-payloads.js';
import { refusal } from './github-responses.js';
import { githubRoutes } from './github-routes.js';

const READ = ['contents: read', 'pull-requests: read'];
const COMMENT = [...READ, 'pull-requests: write'];
const WRITE = [...COMMENT, 'statuses: read', 'statuses: write'];

/** The tokens that the stand-in accepts. Logins that end in `[bot]` belong to installation tokens. */
const TOKENS = {
  'workflow-token': { login: 'github-actions[bot]', permissions: WRITE },
  'issues-token': { login: 'github-actions[bot]', permissions: [...WRITE, 'issues: read'] },
  'statusless-token': { login: 'github-actions[bot]', permissions: COMMENT },
  'pushing-token': { login: 'github-actions[bot]', permissions: [...WRITE, 'contents: write'] },
  'read-only-token': { login: 'github-actions[bot]', permissions: [...READ, 'statuses: read'] },
  'powerless-token': { login: 'github-actions[bot]', permissions: [] },
  'app-token': { login: 'shop-reviews[bot]', permissions: WRITE },
  'personal-token': { login: 'maintainer', permissions: WRITE },
};

/** Everyone else can read, as in a public repository. */
const ROLES = { owner: 'admin', maintainer: 'maintain', contributor: 'write', triager: 'triage' };

const PULL = {
  title: 'Change the shop',
  body: null,
  author: 'contributor',
  fork: false,
  state: 'open',
  draft: false,
  baseBranch: 'main',
  headBranch: 'topic',
};

const LIMITS = {
  diffFiles: 300,
  diffLines: 20_000,
  listedFiles: 3000,
  patchLines: 3000,
  countedLines: 20_000,
  treeEntries: 100_000,
};

/**
 * GitHub's API on loopback, for a pull request between two commits of the repository in `directory`.
 * `pull`, `limits`, `roles` and both lists of comments may be changed while it runs; `requests` logs each request with its response.
 */
export async function startGitHub({ directory, base, head, enterprise = false, limits = {}, ...pull }) {
  const objects = gitObjects(directory);
  const faults = [];
  let lastCommentId = 100;

  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const serverUrl = `http://127.0.0.1:${server.address().port}`;

  const pulls = [];
  const addPull = (fields) => {
    pulls.push(pullRequest({ number: PULL_NUMBER + pulls.length, base, head, ...fields }));
    return pulls.at(-1);
  };

  const github = {
    serverUrl,
    apiUrl: enterprise ? `${serverUrl}/api/v3` : serverUrl,
    pull: addPull(pull),
    /** With those that `addPull` opens. They can be listed with their comments; all else is of `pull`. */
    pulls,
    addPull,
    numbered: (number) => pulls.find((one) => one.number === Number(number)),
    limits: { ...LIMITS, ...limits },
    roles: { ...ROLES },
    get comments() {
      return github.pull.comments;
    },
    /** Comments on lines, replies included. The first of a thread says whether that is `resolved`. */
    get inline() {
      return github.pull.inline;
    },
    reviews: [],
    statuses: [],
    issues: [],
    requests: [],
    event: () => eventPayload(github.pull, objects.files(github.pull.baseSha, github.pull.head).length),
    commentEvent: (comment) => commentEventPayload(github.pull, comment),
    /** The requests whose method and path, as in `GET /user`, match. */
    received: (pattern) => github.requests.filter(({ line }) => pattern.test(line)),
    label(actor, name, on = github.pull) {
      on.labels = [...new Set([...on.labels, name])];
      on.events.push({ event: 'labeled', actor, name });
    },
    unlabel(actor, name, on = github.pull) {
      on.labels = on.labels.filter((other) => other !== name);
      on.events.push({ event: 'unlabeled', actor, name });
    },
    addComment(author, body) {
      github.comments.push({ id: ++lastCommentId, author, body });
      return github.comments.at(-1);
    },
    addInline(author, fields) {
      github.inline.push({ commit_id: github.pull.head, ...fields, id: ++lastCommentId, author, resolved: false });
      return github.inline.at(-1);
    },
    react: (author, comment, content) => (comment.reactions ??= []).push({ author, content }),
    addReply: (author, { id, path, line, side }, body) =>
      github.addInline(author, { path, line, side, body, in_reply_to_id: id }),
    /**
     * Disturbs the next `times` requests that match; a request for a diff ends in ` as diff`. `before` runs first.
     * The answer is then `status` (with `message` and `headers`) or `body`, or the connection is broken by `wire`:
     * `drop`, `cut` or `hang`. With `takesEffect`, the request is carried out all the same.
     */
    disturb: (pattern, fault) => faults.push({ pattern, times: 1, ...fault }),
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  const routes = githubRoutes(github, objects);
  const patterns = Object.keys(routes).map((route) => [
    route,
    new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
  ]);

  async function serve(request, response) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const sent = await text(request);
    const wantsDiff = /^application\/vnd\.github(\.v3)?\.diff$/.test(request.headers.accept);
    const entry = {
      line: `${request.method} ${url.pathname}${wantsDiff ? ' as diff' : ''}`,
      url,
      wantsDiff,
      headers: request.headers,
      body: sent ? JSON.parse(sent) : undefined,
      remotePort: request.socket.remotePort,
      ...findRoute(request.method, url.pathname),
    };
    github.requests.push(entry);

    const fault = faults.find(({ pattern, times }) => times > 0 && pattern.test(entry.line));
    if (fault) fault.times--;
    await fault?.before?.();
    if (fault?.takesEffect) answer(entry);
    if (fault?.wire === 'hang') return;
    if (fault?.wire === 'drop') return void request.socket.destroy();

    if (fault?.status) entry.response = { ...refusal(fault.status, fault.message ?? 'Error'), headers: fault.headers };
    else entry.response = fault?.body ? { status: 200, body: fault.body } : answer(entry);
    send(response, entry.response, fault?.wire === 'cut');
  }

  function findRoute(method, pathname) {
    const prefix = enterprise ? /^\/api(\/v3(?!\/graphql)|(?=\/graphql$))/ : /^/;
    if (!prefix.test(pathname)) return {};
    for (const [route, pattern] of patterns) {
      const match = pattern.exec(`${method} ${pathname.replace(prefix, '')}`);
      if (match) return { route, params: { ...match.groups } };
    }
    return {};
  }

  function answer(entry) {
    const { url, headers, route, params } = entry;
    const [, archived] = /^\/codeload\/(\w+)$/.exec(url.pathname) ?? [];
    if (archived) return { status: 200, type: 'application/x-gzip', body: objects.archive(archived) };

    const token = TOKENS[headers.authorization?.replace(/^(token|bearer) /i, '')];
    if (!headers['user-agent']) return refusal(403, 'Please make sure your request has a User-Agent header');
    if (!token) return refusal(401, 'Bad credentials');
    const numbered = route?.endsWith('/{issue_number}') ? [{ number: Number(params.issue_number) }] : [github.pull];
    if (!route || !isOurs(params, /^GET .*(events|comments)$/.test(route) ? pulls : numbered))
      return refusal(404, 'Not Found');
    const { needs, answer: respond } = routes[route];
    if (needs && !token.permissions.includes(needs)) return refusal(403, 'Resource not accessible by integration');
    try {
      return respond({ ...entry, token });
    } catch (error) {
      const gitFailed = 'stderr' in error;
      if (gitFailed) return refusal(404, 'Not Found');
      throw error;
    }
  }

  return github;
}

/** `base` is the tip of the base branch. `baseSha`, which the API gives as `base.sha`, catches up only with a push. */
function pullRequest({ head, ...fields }) {
  return {
    labels: [],
    events: [],
    comments: [],
    inline: [],
    ...PULL,
    ...fields,
    baseSha: fields.base,
    get head() {
      return head;
    },
    set head(pushed) {
      head = pushed;
      this.baseSha = this.base;
    },
  };
}

function isOurs({ owner, repo, pull_number, issue_number }, pulls) {
  const number = Number(pull_number ?? issue_number ?? pulls[0].number);
  return owner === undefined || (`${owner}/${repo}` === REPOSITORY && pulls.some((pull) => pull.number === number));
}

function send(response, { status, body, headers, type = 'application/json; charset=utf-8' }, cut) {
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body) ?? '');
  response.writeHead(status, { 'content-type': type, 'content-length': bytes.length, ...headers });
  if (cut) response.write(bytes.subarray(0, bytes.length >> 1), () => response.destroy());
  else response.end(bytes);
}
