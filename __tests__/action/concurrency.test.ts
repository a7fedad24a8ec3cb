import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { examples } from '../support/manual.js';
import { ROOT } from '../support/run-action.js';

const files = ['config/starter/workflow.yml', '.github/workflows/self-review.yml'];
const workflows = [...examples, ...files.map((name) => ({ name, text: readFileSync(path.join(ROOT, name), 'utf8') }))]
  .map(({ name, text }) => ({ name, workflow: parse(text) }))
  .filter(({ workflow }) => workflow.on.pull_request);
const withCommands = workflows.filter(({ workflow }) => workflow.on.issue_comment);

/** The expressions in use read the same in JavaScript, once a missing property is no error. */
const evaluate = (template, github) =>
  String(template).replace(
    /\$\{\{(.*?)\}\}/g,
    (_, code) => runInNewContext(code.replaceAll('.', '?.'), { github }) ?? '',
  );

const onPull = (action, fields = {}) => ({
  name: action,
  event_name: 'pull_request',
  run_attempt: '1',
  event: { action, pull_request: { number: 7 } },
  ...fields,
});
const onComment = (event_name, id) => ({
  name: `comment ${id}`,
  event_name,
  run_attempt: '1',
  event: {
    action: 'created',
    comment: { id },
    [event_name === 'issue_comment' ? 'issue' : 'pull_request']: { number: 7 },
  },
});

/** What GitHub does with events that all come before any run ends: each group has one run under way and one that waits. */
function schedule({ concurrency }, events) {
  const groups = new Map();
  const cancelled = [];
  for (const [index, github] of events.entries()) {
    const name = concurrency ? evaluate(concurrency.group, github) : index;
    let [running] = groups.get(name) ?? [];
    if (running && evaluate(concurrency['cancel-in-progress'], github) === 'true') {
      cancelled.push(running);
      running = undefined;
    }
    groups.set(name, running ? [running, github.name] : [github.name]);
  }
  return { cancelled, queues: [...groups.values()] };
}

test('the README, the manual and the starter all have such a workflow', () => {
  const names = workflows.map(({ name }) => name.split(',')[0]);
  expect(names).toEqual(expect.arrayContaining(['README.md', 'docs/guides/checks.md', ...files]));
  expect(withCommands).not.toEqual([]);
});

test.each(workflows)(
  'in $name, only a new commit cancels a review, and the last event always gets a run',
  ({ workflow }) => {
    const others = workflow.on.pull_request.types.filter((type) => type !== 'synchronize').map((type) => onPull(type));
    const rerun = onPull('synchronize', { name: 're-run', run_attempt: '2' });
    for (const last of [...others, rerun]) {
      expect(schedule(workflow, [onPull('synchronize'), ...others, last])).toEqual({
        cancelled: [],
        queues: [['synchronize', last.name]],
      });
    }
    expect(schedule(workflow, [onPull('opened'), onPull('labeled'), onPull('synchronize')])).toEqual({
      cancelled: ['opened'],
      queues: [['synchronize']],
    });
    const elsewhere = onPull('synchronize', { event: { action: 'synchronize', pull_request: { number: 8 } } });
    expect(schedule(workflow, [onPull('opened'), elsewhere]).cancelled).toEqual([]);
  },
);

test.each(withCommands)('in $name, no command is cancelled, replaced or in the way', ({ workflow }) => {
  const comments = ['issue_comment', 'pull_request_review_comment'].flatMap((kind, index) =>
    [1, 2, 3].map((id) => onComment(kind, 3 * index + id)),
  );
  expect(schedule(workflow, [onPull('opened'), ...comments, onPull('synchronize')])).toEqual({
    cancelled: ['opened'],
    queues: [['synchronize'], ...comments.map(({ name }) => [name])],
  });
});
