import { memorySource } from '../../src/sources/memory.js';
import { answer, found, hunk, markedLines, newFile } from './marked-code.js';

const CODE = 'security:workflow-injection';
const PATH = '.github/workflows/triage.yml';
const TITLE = '${{ github.event.issue.title }}';

const workflow = (step) => `on: issues\njobs:\n  a:\n    steps:\n${step.replace(/^/gm, '      ')}`;
const expected = (source, firstLine = 1) => markedLines(source, firstLine).map((line) => [CODE, line]);

test.each([
  `- run: echo "${TITLE}" ◀`,
  `- name: Greet\n  run: |\n    echo one\n\n    echo "${TITLE}" ◀\n    git checkout \${{ github.head_ref }} ◀\n  shell: bash`,
  `- run: >-\n    echo\n    \${{ github.event.comment.body || 'none' }} ◀`,
  `- { name: Greet, "run": "echo ${TITLE}" } ◀`,
  `- run: echo \${{ toJSON(github.event['pull_request']['body']) }} ◀`,
  `- run: echo \${{ github.event.commits[0].message }} ◀`,
  `- env:\n    TITLE: ${TITLE}\n  run: echo "$TITLE"`,
  `- env:\n    run: ${TITLE}`,
  `- run: echo \${{ github.event.issue.number }} \${{ github.sha }} \${{ github.event.pull_request.head.sha }}`,
  `- run: echo \${{ contains(github.event.issue.title, 'bug') }} \${{ github.head_ref == 'main' }}`,
  `# - run: echo "${TITLE}"`,
  `- run: echo done # ${TITLE}`,
  `- name: ${TITLE}\n  run: echo done`,
  `- with:\n    body: |\n      run: ${TITLE}`,
])('a step %j', async (step) => {
  const source = workflow(step);
  expect(await found(newFile(PATH, source))).toEqual(expected(source));
});

test('a composite action is scanned, and other YAML is not', async () => {
  const source = `runs:\n  using: composite\n  steps:\n    - run: echo "${TITLE}"`;
  expect(await found(newFile('tools/greet/action.yaml', source))).toEqual([[CODE, 4]]);
  expect(await found(newFile('docs/example.yml', source))).toEqual([]);
});

test.each([
  `           A: 1\n         run: |\n+          echo "${TITLE}" ◀\n   b:\n     steps:\n+      - run: echo ${TITLE} ◀`,
  `           echo "it's\n+          echo "${TITLE}" ◀\n       - name: Next`,
  `             Thanks for\n+            ${TITLE}`,
  `       - run: echo "${TITLE}"\n+      - run: echo \${{ github.sha }}`,
])('a bare hunk %j', async (diff) => {
  expect(await found(hunk(PATH, diff, 30))).toEqual(expected(diff, 30));
});

test('the whole file tells a script from other text', async () => {
  const change = hunk(PATH, `+          notify ${TITLE}`, 6);
  const head = (key) => memorySource({ [PATH]: workflow(`- ${key}: |\n    notify ${TITLE}`) });
  expect(await found(change, head('run'))).toEqual([[CODE, 6]]);
  expect(await answer(CODE, change, 6, head('run'))).toBe('confirmed');
  expect(await answer(CODE, change, 6, head('name'))).toBe('unknown');
});

test('deep nesting hides nothing', async () => {
  const source = `${workflow(`- run: echo ${TITLE} ◀`)}\nx:\n${' [\n'.repeat(50_000)}`;
  expect(await found(newFile(PATH, source))).toEqual(expected(source));
});
