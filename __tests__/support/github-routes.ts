import * as payloads from './github-payloads.js';

const REPO = '/repos/{owner}/{repo}';

export const refusal = (status, message, errors = undefined) => ({
  status,
  body: payloads.errorPayload(message, errors),
});

/** Each route under its name in GitHub's OpenAPI description, with the permission that it needs. */
export function githubRoutes(github, objects) {
  const { pull, limits, comments } = github;
  const changedFiles = () => objects.files(pull.base, pull.head);

  function diff(base, head) {
    const body = objects.diff(base, head);
    const tooLarge = (what) =>
      refusal(406, `Sorry, the diff exceeded the maximum number of ${what}.`, [
        { resource: 'PullRequest', field: 'diff', code: 'too_large' },
      ]);
    if (objects.files(base, head).length > limits.diffFiles) return tooLarge(`files (${limits.diffFiles})`);
    if (body.toString().split('\n').length > limits.diffLines) return tooLarge(`lines (${limits.diffLines})`);
    return { status: 200, type: 'application/vnd.github.diff; charset=utf-8', body };
  }

  function listedFile(file) {
    const tooLarge = file.additions + file.deletions > limits.patchLines;
    // GitHub gives up on the counts too for its largest files, which then look like binary ones.
    const counts = file.additions + file.deletions > limits.countedLines ? { additions: 0, deletions: 0 } : {};
    return payloads.filePayload({ ...file, ...counts, patch: tooLarge ? undefined : file.patch });
  }

  function write(comment, { body }, status) {
    const invalid = (message) =>
      refusal(422, 'Validation Failed', [{ resource: 'IssueComment', field: 'body', code: 'unprocessable', message }]);
    if (!body) return invalid('Body cannot be blank');
    if (body.length > 65_536) return invalid('Body is too long (maximum is 65536 characters)');
    return { status, body: payloads.commentPayload(comment(body)) };
  }

  return {
    [`GET ${REPO}/pulls/{pull_number}`]: {
      needs: 'pull-requests: read',
      answer: ({ wantsDiff }) =>
        wantsDiff ? diff(pull.base, pull.head) : ok(payloads.pullPayload(pull, changedFiles().length)),
    },
    [`GET ${REPO}/pulls/{pull_number}/files`]: {
      needs: 'pull-requests: read',
      answer: ({ url }) => page(url, changedFiles().slice(0, limits.listedFiles), listedFile),
    },
    [`GET ${REPO}/compare/{basehead}`]: {
      needs: 'contents: read',
      answer: ({ params, wantsDiff }) => {
        const [base, head] = params.basehead.split('...');
        return wantsDiff ? diff(base, head) : ok(payloads.comparisonPayload(base, objects.mergeBase(base, head)));
      },
    },
    [`GET ${REPO}/git/trees/{tree_sha}`]: {
      needs: 'contents: read',
      answer: ({ params: { tree_sha: sha }, url }) => {
        const recursive = url.searchParams.has('recursive');
        const entries = objects.tree(sha, recursive);
        const tree = recursive ? entries.slice(0, limits.treeEntries) : entries;
        return ok({ sha, tree, truncated: tree.length < entries.length });
      },
    },
    [`GET ${REPO}/git/blobs/{file_sha}`]: {
      needs: 'contents: read',
      answer: ({ params: { file_sha: sha } }) => ok(payloads.blobPayload(sha, objects.blob(sha))),
    },
    [`GET ${REPO}/tarball/{ref}`]: {
      needs: 'contents: read',
      answer: ({ params, url }) => ({ status: 302, headers: { location: `${url.origin}/codeload/${params.ref}` } }),
    },
    [`GET ${REPO}/issues/{issue_number}/comments`]: {
      needs: 'pull-requests: read',
      answer: ({ url }) => page(url, comments, payloads.commentPayload),
    },
    [`POST ${REPO}/issues/{issue_number}/comments`]: {
      needs: 'pull-requests: write',
      answer: ({ body, token }) => write((text) => github.addComment(token.login, text), body, 201),
    },
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: {
      needs: 'pull-requests: write',
      answer: ({ params, body }) => {
        const comment = comments.find(({ id }) => id === Number(params.comment_id));
        if (!comment) return refusal(404, 'Not Found');
        return write((text) => Object.assign(comment, { body: text }), body, 200);
      },
    },
    'GET /user': {
      answer: ({ token }) =>
        token.login.endsWith('[bot]')
          ? refusal(403, 'Resource not accessible by integration')
          : ok(payloads.profilePayload(token.login)),
    },
    'POST /graphql': {
      answer: ({ body, token }) =>
        body.query.replace(/\s|^query/g, '') === '{viewer{login}}'
          ? ok({ data: { viewer: { login: token.login } } })
          : ok({ errors: [{ message: 'The stand-in does not know this query.' }] }),
    },
  };
}

function ok(body) {
  return { status: 200, body };
}

function page(url, items, payload) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(url.searchParams.get('page') ?? 1);
  const last = Math.ceil(items.length / size);
  const link = (rel, target) => {
    const address = new URL(url);
    address.searchParams.set('page', target);
    return `<${address}>; rel="${rel}"`;
  };
  const links = [
    ...(number > 1 ? [link('prev', number - 1), link('first', 1)] : []),
    ...(number < last ? [link('next', number + 1), link('last', last)] : []),
  ];
  const body = items.slice((number - 1) * size, number * size).map(payload);
  return { status: 200, body, headers: links.length > 0 ? { link: links.join(', ') } : {} };
}
