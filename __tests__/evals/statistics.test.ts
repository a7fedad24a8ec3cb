import { f1, formatRate, median, rate } from '../../src/evals/statistics.js';

test.each([
  [0, 10, [0, 0.2775]],
  [5, 10, [0.2366, 0.7634]],
  [10, 10, [0.7225, 1]],
  [81, 263, [0.2553, 0.3662]],
])('the Wilson interval of %i in %i', (count, total, interval) => {
  expect(rate(count, total).interval).toEqual(interval);
});

test('a rate of nothing is unknown, not zero', () => {
  expect(rate(0, 0)).toEqual({ count: 0, total: 0, value: null, interval: null });
  expect(formatRate(rate(0, 0))).toBe('-');
});

test('a rate is shown with its interval and counts', () => {
  expect(formatRate(rate(3, 4))).toBe('75% (30–95%) 3/4');
});

test('F1 is zero for a reviewer that finds nothing, and unknown with nothing to find', () => {
  expect(f1(rate(1, 2), rate(1, 4))).toBe(0.3333);
  expect(f1(rate(0, 0), rate(0, 4))).toBe(0);
  expect(f1(rate(0, 2), rate(0, 0))).toBeNull();
});

test('the median', () => {
  expect([[], [3], [10, 9, 1], [4, 1, 2, 10]].map(median)).toEqual([null, 3, 9, 3]);
});
