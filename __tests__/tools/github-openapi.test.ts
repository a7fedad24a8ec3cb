import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { githubRoutes } from '../support/github-routes.js';
import { manyFiles } from '../support/github-pull.js';
import { ROOT } from '../support/run-action.js';
import { runCli } from '../support/run-cli.js';
import { openReview, searchingFor } from '../support/github-review.js';

const installed = createRequire(path.join(ROOT, '.tools', 'openapi', 'package.json'));
const Ajv = installed('ajv');

const forGraphql = createRequire(path.join(ROOT, '.tools', 'graphql', 'package.json'));
const graphql = forGraphql('graphql');
const introspection = path.join(ROOT, '.tools', 'graphql', 'node_modules', '@octokit', 'graphql-schema', 'schema.json');
const graphqlSchema = graphql.buildClientSchema(JSON.parse(readFileSync(introspection, 'utf8')));

/** OpenAPI's `nullable` is not JSON Schema. */
function nullableAsUnion(_key, value) {
  if (value?.nullable !== true) return value;
  return { anyOf: [{ type: 'null' }, { ...value, nullable: undefined }] };
}

const text = readFileSync(installed.resolve('@octokit/openapi/generated/api.github.com.json'), 'utf8');
const description = JSON.parse(text, (key, value) =>
  key === 'nullable' && value === false ? undefined : nullableAsUnion(key, value),
);
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
ajv.addSchema({ components: { schemas: description.components.schemas } }, 'github');

/** GitHub has these, but its REST description does not. */
const NOT_REST = /^POST \/graphql$|^GET \/codeload\//;

/** GitHub can refuse any request, though its description lists only some refusals for each. */
const ANY_REFUSAL = { content: { 'application/json': { schema: { $ref: '#/components/schemas/basic-error' } } } };

const follow = (node) =>
  node?.$ref
    ?.split('/')
    .slice(1)
    .reduce((parent, key) => parent[key], description) ?? node;

function operationOf(route) {
  const [method, template] = route.split(' ');
  return description.paths[template]?.[method.toLowerCase()];
}

function violations(schema, value) {
  const anchored = JSON.parse(JSON.stringify(schema).replaceAll('"#/components/', '"github#/components/'));
  return ajv.validate(anchored, JSON.parse(JSON.stringify(value))) ? [] : [ajv.errorsText()];
}

function requestViolations({ route, params, url, body }) {
  const operation = operationOf(route);
  const declared = (operation.parameters ?? []).map(follow);
  const given = [...Object.entries(params), ...url.searchParams].flatMap(([name, value]) => {
    const schema = declared.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`there is no parameter ${name}`];
    return violations(schema, schema.type === 'integer' ? Number(value) : value);
  });
  const bodySchema = operation.requestBody?.content['application/json'].schema;
  if (!bodySchema) return body === undefined ? given : [...given, 'it takes no body'];
  return [...given, ...violations({ ...bodySchema, additionalProperties: false }, body)];
}

function responseViolations({ route, response: { status, body, type } }) {
  const described =
    follow(operationOf(route).responses[status]) ?? ([401, 403, 404, 406].includes(status) && ANY_REFUSAL);
  if (!described) return [`it never answers ${status}`];
  if (body === undefined) return described.content ? ['the body is missing'] : [];
  // The description of a pull request names its diff only in prose.
  if (type) return operationOf(route).description.includes(type.split(';')[0]) ? [] : [`it does not serve ${type}`];
  return violations(described.content['application/json'].schema, body);
}

/** Runs the query on GitHub's schema over the stand-in's answer, which must come out as it went in. */
function graphqlViolations({ body: { query, variables }, response: { body: answer } }) {
  const { data, errors = [] } = graphql.graphqlSync({
    schema: graphqlSchema,
    source: query,
    variableValues: variables,
    rootValue: answer.data,
  });
  if (errors.length > 0) return errors.map(({ message }) => message);
  return JSON.stringify(data) === JSON.stringify(answer.data) ? [] : ['the answer is not what was asked for'];
}

const problemsIn = (requests, check) =>
  requests
    .filter(({ line }) => !NOT_REST.test(line))
    .flatMap((entry) => check(entry).map((problem) => `${entry.line}: ${problem}`));

test("the Action's requests and the stand-in's responses are GitHub's, on every route", async () => {
  const { github, run, push, say } = await openReview({
    answer: searchingFor('kept'),
    before: { 'old.py': 'kept = 1\n', 'gone.py': 'gone = 1\n' },
    after: {
      ...manyFiles(20),
      'old.py': null,
      'new.py': 'kept = 1\n',
      'gone.py': null,
      'logo.png': '\0',
      'a.py': 'a = WRONG\n',
    },
  });
  github.addComment(null, 'From a deleted account');
  const event = github.event();

  await run();
  const inputs = { commands: 'true' };
  await say('maintainer', '/lazycoder dismiss', { inputs, thread: github.inline[0] });
  await say('maintainer', '/lazycoder dismiss It is right.', { inputs, thread: github.inline[0] });
  await run({ inputs: { ...inputs, 'anthropic-api-key': '' } });
  await run({ inputs: { 'github-token': 'personal-token' } });
  github.issues.push({ number: 1, title: 'Wrong totals' });
  github.pull.body = 'Fixes #1';
  await run({ inputs: { 'github-token': 'issues-token' } });
  github.limits.diffFiles = 1;
  await run({ inputs: { 'github-token': 'read-only-token', offline: 'true' } });
  await run({ inputs: { offline: 'true' } });
  await run({ inputs: { 'github-token': 'expired-token' } });
  github.limits.diffFiles = 300;
  push({ 'later.py': 'later = 1\n' });
  await run({ event });
  const pushing = { inputs: { 'github-token': 'pushing-token', 'state-secret': 'a-secret-that-has-been-rotated' } };
  github.addInline(github.inline[0].author, github.inline[0]).resolved = true;
  github.inline[0].resolved = true;
  await run(pushing);
  push({ 'a.py': null });
  await run(pushing);
  github.addComment(github.comments[1].author, github.comments[1].body);
  await run(pushing);
  github.pull.baseBranch = 'below';
  github.label('owner', 'lazycoder:off', github.addPull({ headBranch: 'below' }));
  await run();
  github.react('maintainer', github.inline[0], '-1');
  const learn = ['learn', '--repo', 'acme/shop', '--since', '2026-01-01', '--agent', 'agent'];
  await runCli(learn, { env: { GITHUB_API_URL: github.apiUrl, GH_TOKEN: 'personal-token' } });
  expect(problemsIn(github.requests, requestViolations)).toEqual([]);

  const queries = github.received(/graphql$/).filter(({ response }) => response.status === 200);
  expect(queries.flatMap(graphqlViolations)).toEqual([]);
  const outcomes = queries.map(({ response: { body } }) => `${Object.keys(body.data)}${body.errors ? ' refused' : ''}`);
  expect(new Set(outcomes)).toEqual(
    new Set(['viewer', 'repository', 'resolveReviewThread', 'resolveReviewThread refused', 'unresolveReviewThread']),
  );

  const post = (address, body) =>
    fetch(`${github.apiUrl}/repos/acme/shop/${address}`, {
      method: 'POST',
      headers: { authorization: 'token workflow-token' },
      body: JSON.stringify(body),
    });
  expect((await post('issues/7/comments', { body: 'x'.repeat(65_537) })).status).toBe(422);
  const comments = [1, 2].map((line) => ({ path: 'a.py', line, side: 'RIGHT', body: 'Here.' }));
  const posted = github.inline.length;
  expect((await post('pulls/7/reviews', { event: 'COMMENT', body: 'Two.', comments })).status).toBe(422);
  expect(github.inline).toHaveLength(posted);
  expect(problemsIn(github.requests, responseViolations)).toEqual([]);

  const succeeded = github.requests.filter(({ route, response }) => route && response.status < 400);
  expect(new Set(succeeded.map(({ route }) => route))).toEqual(new Set(Object.keys(githubRoutes(github, null))));
  expect(new Set(github.requests.map(({ response }) => response.status))).toEqual(
    new Set([200, 201, 204, 302, 401, 403, 406, 422]),
  );
});

test('every route but the one for personal tokens is open to the token of a workflow or an App', () => {
  const routes = Object.keys(githubRoutes({}, null)).filter((route) => !NOT_REST.test(route));
  expect(routes.filter((route) => !operationOf(route)['x-github'].enabledForGitHubApps)).toEqual(['GET /user']);
});

test('the check notices a wrong request and a wrong response', () => {
  const route = 'GET /repos/{owner}/{repo}/git/blobs/{file_sha}';
  const url = new URL('http://127.0.0.1/?colour=red');
  expect(requestViolations({ route, params: {}, url })).toEqual(['there is no parameter colour']);
  expect(responseViolations({ route, response: { status: 200, body: {} } })).toEqual([
    expect.stringContaining('must have required property'),
  ]);
});

test.each([
  ['a field that does not exist', '{ viewer { nick } }', { viewer: { nick: 'a' } }, 'Cannot query field'],
  ['a variable that is not given', 'query ($id: ID!) { node(id: $id) { id } }', { node: null }, 'was not provided'],
  ['an answer that lacks a field', '{ viewer { login } }', { viewer: {} }, 'Cannot return null'],
  ['an answer with more than was asked for', '{ viewer { login } }', { viewer: { login: 'a', id: 'b' } }, 'not what'],
])('the check of GraphQL notices %s', (_, query, data, problem) => {
  expect(graphqlViolations({ body: { query }, response: { body: { data } } })).toEqual([
    expect.stringContaining(problem),
  ]);
});
