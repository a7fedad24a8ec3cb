// Payloads with every field that GitHub's OpenAPI description requires, most of which lazycoder never reads.

export const REPOSITORY = 'acme/shop';
export const PULL_NUMBER = 7;

const DATE = '2026-01-01T00:00:00Z';
const SOMEWHERE = 'https://github.invalid/x';

const filled = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
const urls = (names) => filled(names.replace(/\S+/g, '$&_url'), SOMEWHERE);
const node = (id) => ({ id, node_id: `N${id}`, url: SOMEWHERE, html_url: SOMEWHERE });

export function userPayload(login) {
  return {
    ...node(1),
    ...urls('avatar events followers following gists organizations received_events repos starred subscriptions'),
    login,
    type: login.endsWith('[bot]') ? 'Bot' : 'User',
    gravatar_id: '',
    site_admin: false,
  };
}

export function profilePayload(login) {
  return {
    ...userPayload(login),
    ...filled('bio blog company email hireable location name', null),
    ...filled('followers following public_gists public_repos', 0),
    ...filled('created_at updated_at', DATE),
  };
}

const repositories = {};
const repositoryPayload = (fullName) => (repositories[fullName] ??= describeRepository(fullName));

function describeRepository(fullName) {
  const [owner, name] = fullName.split('/');
  return {
    ...node(2),
    ...urls(`archive assignees blobs branches clone collaborators comments commits compare contents contributors
      deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment issue_events issues
      keys labels languages merges milestones notifications pulls releases ssh stargazers statuses subscribers
      subscription svn tags teams trees`),
    ...filled('description homepage language license mirror_url', null),
    ...filled('forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count', 0),
    ...filled('archived disabled has_downloads has_issues has_pages has_projects has_wiki private', false),
    ...filled('created_at pushed_at updated_at', DATE),
    name,
    full_name: fullName,
    owner: userPayload(owner),
    fork: fullName !== REPOSITORY,
    default_branch: 'main',
  };
}

function labelPayload(name) {
  return {
    ...node(6),
    ...filled('archived_at archived_by', null),
    name,
    description: '',
    color: 'ededed',
    default: false,
  };
}

export function labelEventPayload({ event, actor, name }) {
  return {
    ...node(7),
    ...filled('commit_id commit_url performed_via_github_app', null),
    created_at: DATE,
    event,
    actor: actor === null ? null : userPayload(actor),
    label: { name, color: 'ededed' },
  };
}

export function pullPayload(pull, changedFiles) {
  const branch = (ref, sha, fullName) => {
    const repo = repositoryPayload(fullName);
    return { ref, sha, repo, user: repo.owner, label: `${repo.owner.login}:${ref}` };
  };
  return {
    ...node(3),
    ...urls('comments commits diff issue patch review_comment review_comments statuses'),
    ...filled('assignee auto_merge merge_commit_sha mergeable merged_by milestone', null),
    ...filled('additions comments commits deletions review_comments', 0),
    ...filled('locked maintainer_can_modify', false),
    merged: Boolean(pull.merged),
    created_at: pull.openedAt ?? DATE,
    updated_at: pull.updatedAt ?? pull.closedAt ?? pull.openedAt ?? DATE,
    closed_at: pull.closedAt ?? null,
    merged_at: pull.merged ? pull.closedAt : null,
    _links: filled('comments commits html issue review_comment review_comments self statuses', { href: SOMEWHERE }),
    number: pull.number,
    state: pull.state,
    draft: pull.draft,
    mergeable_state: 'unknown',
    author_association: 'CONTRIBUTOR',
    labels: pull.labels.map(labelPayload),
    title: pull.title,
    body: pull.body,
    user: userPayload(pull.author),
    base: branch(pull.baseBranch, pull.baseSha, REPOSITORY),
    head: branch(pull.headBranch, pull.head, pull.headRepository ?? (pull.fork ? 'visitor/shop' : REPOSITORY)),
    changed_files: changedFiles,
  };
}

export function eventPayload(pull, changedFiles) {
  return {
    action: 'synchronize',
    number: pull.number,
    pull_request: pullPayload(pull, changedFiles),
    repository: repositoryPayload(REPOSITORY),
    sender: userPayload(pull.author),
  };
}

export function filePayload(file) {
  return { ...urls('blob contents raw'), ...file, changes: file.additions + file.deletions };
}

export function gitCommitPayload(sha) {
  const person = { name: 'Example Author', email: 'author@example.com', date: '2024-01-02T03:04:05Z' };
  return {
    ...filled('url html_url', SOMEWHERE),
    ...filled('author committer', person),
    sha,
    node_id: sha,
    message: '',
    parents: [],
    tree: { sha, url: SOMEWHERE },
    verification: { verified: false, reason: 'unsigned', ...filled('signature payload verified_at', null) },
  };
}

export function comparisonPayload(base, mergeBase, commits) {
  const commit = ({ sha, parents = [], message = '' }) => ({
    ...node(4),
    ...urls('comments'),
    ...filled('author committer', null),
    sha,
    parents: parents.map((parent) => ({ sha: parent, url: SOMEWHERE })),
    commit: {
      ...filled('author committer', null),
      url: SOMEWHERE,
      message,
      comment_count: 0,
      tree: { sha, url: SOMEWHERE },
    },
  });
  return {
    ...urls('diff html patch permalink'),
    ...filled('ahead_by behind_by total_commits', 0),
    url: SOMEWHERE,
    status: base === mergeBase ? 'ahead' : 'diverged',
    base_commit: commit({ sha: base }),
    merge_base_commit: commit({ sha: mergeBase }),
    commits: commits.map(commit),
  };
}

export function issuePayload({ number, title, body = null, repository = REPOSITORY, isPull = false }) {
  return {
    ...node(8),
    ...urls('comments events labels'),
    ...filled('assignee closed_at milestone', null),
    ...filled('created_at updated_at', DATE),
    ...(isPull && { pull_request: filled('url diff_url html_url patch_url', SOMEWHERE) }),
    repository_url: `${SOMEWHERE}/repos/${repository}`,
    number,
    title,
    body,
    state: 'open',
    locked: false,
    comments: 0,
    labels: [],
    user: userPayload('visitor'),
  };
}

export function refPayload(ref, sha) {
  return { ref: `refs/${ref}`, node_id: `R${sha}`, url: SOMEWHERE, object: { type: 'commit', sha, url: SOMEWHERE } };
}

export function blobPayload(sha, bytes) {
  const content = bytes.toString('base64').replace(/.{1,60}/g, '$&\n');
  return { sha, node_id: `B${sha}`, url: SOMEWHERE, size: bytes.length, encoding: 'base64', content };
}

export function commentPayload({ id, author, body }) {
  const user = author === null ? null : userPayload(author);
  return { ...node(id), ...urls('issue'), ...filled('created_at updated_at', DATE), body, user };
}

const links = (names) => filled(names, { href: SOMEWHERE });

export function reviewPayload({ id, author, body, commit_id }) {
  return {
    ...node(id),
    ...urls('pull_request'),
    _links: links('html pull_request'),
    author_association: 'NONE',
    state: 'COMMENTED',
    user: userPayload(author),
    body,
    commit_id,
  };
}

export function inlinePayload({ id, author, body, path, line, side, commit_id, in_reply_to_id, reactions = [] }) {
  return {
    ...commentPayload({ id, author, body }),
    ...urls('pull_request'),
    ...filled('commit_id original_commit_id', commit_id),
    _links: links('self html pull_request'),
    author_association: 'NONE',
    pull_request_review_id: null,
    diff_hunk: '',
    path,
    line,
    side,
    in_reply_to_id,
    reactions: {
      ...filled('+1 -1 laugh confused heart hooray eyes rocket', 0),
      url: SOMEWHERE,
      total_count: reactions.length,
    },
  };
}

export function reactionPayload({ author, content }) {
  return { id: 9, node_id: 'N9', user: author === null ? null : userPayload(author), content, created_at: DATE };
}

/** Every writer claims to be the owner, since nothing may rest on that field. */
export function commentEventPayload(pull, comment) {
  const onLine = comment.path !== undefined;
  return {
    action: 'created',
    comment: { ...(onLine ? inlinePayload(comment) : commentPayload(comment)), author_association: 'OWNER' },
    ...(onLine
      ? { pull_request: pullPayload(pull, undefined) }
      : { issue: { number: pull.number, pull_request: { url: SOMEWHERE } } }),
    repository: repositoryPayload(REPOSITORY),
    sender: userPayload(comment.author),
  };
}

export function permissionPayload(login, role) {
  const permission = { maintain: 'write', triage: 'read' }[role] ?? role;
  return { permission, role_name: role, user: { ...userPayload(login), role_name: role } };
}

export function statusPayload({ state, description, context, target_url }) {
  const common = { ...node(5), ...urls('avatar'), ...filled('created_at updated_at', DATE), creator: null };
  return { ...common, state, description, context, target_url };
}

export function combinedStatusPayload(sha, statuses) {
  const states = statuses.map(({ state }) => state);
  return {
    ...urls('commit'),
    url: SOMEWHERE,
    sha,
    state: states.includes('failure') || states.includes('error') ? 'failure' : (states[0] ?? 'pending'),
    total_count: statuses.length,
    statuses: statuses.map(statusPayload),
    repository: repositoryPayload(REPOSITORY),
  };
}

export function errorPayload(message, errors = undefined) {
  return { message, errors, documentation_url: SOMEWHERE };
}
