import * as payloads from './github-payloads.js';
import { answerGraphql } from './github-graphql.js';
import { inlineRoutes } from './github-inline-routes.js';
import { ok, page, refusal, remove, REPO } from './github-responses.js';

/** Each route under its name in GitHub's OpenAPI description, with the permission that it needs. */
export function githubRoutes(github, objects) {
  const { limits } = github;
  const changedFiles = () => objects.files(github.pull.baseSha, github.pull.head);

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
        wantsDiff
          ? diff(github.pull.baseSha, github.pull.head)
          : ok(payloads.pullPayload(github.pull, changedFiles().length)),
    },
    [`GET ${REPO}/pulls`]: {
      needs: 'pull-requests: read',
      answer: ({ url }) => {
        const { state, head, sort } = Object.fromEntries(url.searchParams);
        const all = github.pulls.map((one) => payloads.pullPayload(one, undefined));
        if (sort === 'updated') all.sort((a, b) => b.updated_at.localeCompare(a.updated_at));
        return page(
          url,
          all.filter((one) => [one.state, 'all'].includes(state) && [one.head.label, undefined].includes(head)),
          (one) => one,
        );
      },
    },
    [`GET ${REPO}/issues/{issue_number}/events`]: {
      needs: 'pull-requests: read',
      answer: ({ url, params }) => page(url, github.numbered(params.issue_number).events, payloads.labelEventPayload),
    },
    [`GET ${REPO}/pulls/{pull_number}/files`]: {
      needs: 'pull-requests: read',
      answer: ({ url }) => page(url, changedFiles().slice(0, limits.listedFiles), listedFile),
    },
    [`GET ${REPO}/compare/{basehead}`]: {
      needs: 'contents: read',
      answer: ({ params, wantsDiff }) => {
        const [base, head] = params.basehead.split('...');
        if (wantsDiff) return diff(base, head);
        return ok(payloads.comparisonPayload(base, objects.mergeBase(base, head), objects.commits(base, head)));
      },
    },
    [`GET ${REPO}/issues/{issue_number}`]: {
      needs: 'issues: read',
      answer: ({ params }) => {
        const issue = github.issues.find(({ number }) => number === Number(params.issue_number));
        return issue ? ok(payloads.issuePayload(issue)) : refusal(404, 'Not Found');
      },
    },
    [`GET ${REPO}/git/commits/{commit_sha}`]: {
      needs: 'contents: read',
      answer: ({ params }) => ok(payloads.gitCommitPayload(params.commit_sha)),
    },
    [`GET ${REPO}/git/ref/{ref}`]: {
      needs: 'contents: read',
      answer: ({ params }) => {
        const ref = decodeURIComponent(params.ref);
        const onto = [github.pull, ...github.pulls].find(({ baseBranch }) => ref === `heads/${baseBranch}`);
        return onto ? ok(payloads.refPayload(ref, onto.base)) : refusal(404, 'Not Found');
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
      answer: ({ url, params }) => page(url, github.numbered(params.issue_number).comments, payloads.commentPayload),
    },
    [`POST ${REPO}/issues/{issue_number}/comments`]: {
      needs: 'pull-requests: write',
      answer: ({ body, token }) => write((text) => github.addComment(token.login, text), body, 201),
    },
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: {
      needs: 'pull-requests: write',
      answer: ({ params, body }) => {
        const comment = github.comments.find(({ id }) => id === Number(params.comment_id));
        if (!comment) return refusal(404, 'Not Found');
        return write((text) => Object.assign(comment, { body: text }), body, 200);
      },
    },
    [`DELETE ${REPO}/issues/comments/{comment_id}`]: {
      needs: 'pull-requests: write',
      answer: ({ params }) => remove(github.comments, params.comment_id),
    },
    'GET /user': {
      answer: ({ token }) =>
        token.login.endsWith('[bot]')
          ? refusal(403, 'Resource not accessible by integration')
          : ok(payloads.profilePayload(token.login)),
    },
    [`GET ${REPO}/collaborators/{username}/permission`]: {
      answer: ({ params: { username } }) =>
        username === 'ghost'
          ? refusal(404, 'ghost is not a user')
          : ok(payloads.permissionPayload(username, github.roles[decodeURIComponent(username)] ?? 'read')),
    },
    [`POST ${REPO}/statuses/{sha}`]: {
      needs: 'statuses: write',
      answer: ({ params: { sha }, body }) => {
        if (body.description?.length > 140) return refusal(422, 'Description is too long (maximum is 140 characters)');
        if (/[\u{10000}-\u{10FFFF}]/u.test(body.description))
          return refusal(422, "Description doesn't accept 4-byte Unicode");
        objects.tree(sha, false);
        github.statuses.push({ sha, ...body });
        return { status: 201, body: payloads.statusPayload(body) };
      },
    },
    [`GET ${REPO}/commits/{ref}/status`]: {
      needs: 'statuses: read',
      answer: ({ params: { ref }, url }) => {
        const latest = new Map(
          github.statuses.filter(({ sha }) => sha === ref).map((status) => [status.context, status]),
        );
        return ok(payloads.combinedStatusPayload(ref, page(url, [...latest.values()], (status) => status).body));
      },
    },
    ...inlineRoutes(github, () => changedFiles().slice(0, limits.listedFiles).map(listedFile)),
    'POST /graphql': { answer: ({ body, token }) => ok(answerGraphql(github, body, token)) },
  };
}
