import { failsTheSameWay } from '../../src/checks/run-check.js';

const run = (stdout, rest = {}) => ({ stdout, stderr: '', exitCode: 1, cut: false, ...rest });
const junit = (...names) =>
  `<testsuite>${names.map((name) => `<testcase name="${name}"><failure message="no"/></testcase>`).join('')}</testsuite>`;
const OLD = 'a.c:3:1: error: no x\n';

test.each([
  [true, 'the error has moved', 'a.c:9:4: error: no x\n', OLD],
  [true, 'one of two is gone', `${OLD}1 error`, `${OLD}b.c:1:1: error: no y\n2 errors`],
  [true, 'only times differ', 'broke at 10:01:02 after 3.1s', 'broke at 11:00:00 after 2.9s'],
  [true, 'the same test fails', junit('a'), junit('a')],
  [false, 'another error is added', `${OLD}a.c:4:1: error: no y\n`, OLD],
  [false, 'the error is repeated', `${OLD}a.c:8:1: error: no x\n`, OLD],
  [false, 'the error is in another file', 'b.c:3:1: error: no x\n', OLD],
  [false, 'a failure with no line is added', `${OLD}FAILED linking\n`, OLD],
  [false, 'another test fails too', junit('a', 'b'), junit('a')],
  [false, 'a value differs', 'expected 3, got 4', 'expected 3, got 5'],
  [false, 'the head crashes before it reports', '', OLD],
])('%s when %s', (same, _, head, base) => {
  expect(failsTheSameWay(run(head), run(base), undefined)).toBe(same);
});

test.each([{ exitCode: 2 }, { exitCode: null }, { cut: true }])('a base run with %j excuses nothing', (base) => {
  expect(failsTheSameWay(run(OLD), run(OLD, base), undefined)).toBe(false);
});
