const squeezed = (query) => query.replace(/^query|^mutation|\s/g, '');

const VIEWER = '{viewer{login}}';
const THREADS = squeezed(`($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { id isResolved comments(first: 1) { nodes { id } } }
  } } }
}`);
const SETTLE = /^\(\$id:ID!\)\{((?:un)?resolveReviewThread)\(input:\{threadId:\$id\}\)\{thread\{id\}\}\}$/;

/** GraphQL reports its errors under status 200. */
export function answerGraphql(github, { query, variables }, token) {
  const threads = github.inline.filter(({ in_reply_to_id }) => !in_reply_to_id);
  const [, mutation] = SETTLE.exec(squeezed(query)) ?? [];
  if (mutation) return settle(mutation, threads, variables, token);
  if (squeezed(query) === VIEWER) return { data: { viewer: { login: token.login } } };
  if (squeezed(query) === THREADS) return listThreads(threads, variables);
  return { errors: [{ message: 'The stand-in does not know this query.' }] };
}

function listThreads(threads, { after }) {
  const end = Number(after ?? 0) + 100;
  const nodes = threads
    .slice(end - 100, end)
    .map(({ id, resolved }) => ({ id: `T${id}`, isResolved: resolved, comments: { nodes: [{ id: `N${id}` }] } }));
  const pageInfo = { hasNextPage: end < threads.length, endCursor: String(end) };
  return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } };
}

function settle(mutation, threads, { id }, token) {
  const failure = (type, message) => ({ data: { [mutation]: null }, errors: [{ type, message }] });
  if (!['contents: write', 'pull-requests: write'].every((needed) => token.permissions.includes(needed)))
    return failure('FORBIDDEN', 'Resource not accessible by integration');
  const thread = threads.find((first) => `T${first.id}` === id);
  if (!thread) return failure('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
  thread.resolved = mutation === 'resolveReviewThread';
  return { data: { [mutation]: { thread: { id } } } };
}
