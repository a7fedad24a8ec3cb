/** `value` and its Wilson 95% `interval` are null when there was nothing to count. */
export interface Rate {
  count: number;
  total: number;
  value: number | null;
  interval: [number, number] | null;
}

/** The 95% `interval` is the normal approximation, and null for a single value. */
export interface Mean {
  value: number;
  interval: [number, number] | null;
}

const Z_95 = 1.959964;
const LARGEST_SAMPLE = 10_000;

export function rate(count: number, total: number): Rate {
  if (total === 0) return { count, total, value: null, interval: null };
  const pull = Z_95 ** 2;
  const centre = (count + pull / 2) / (total + pull);
  const spread = (Z_95 * Math.sqrt((count * (total - count)) / total + pull / 4)) / (total + pull);
  return { count, total, value: count / total, interval: [rounded(centre - spread), rounded(centre + spread)] };
}

/** How large the sample must grow, at the same rate, for its interval to clear `limit`. Null when that is out of reach. */
export function sampleToDecide({ value, total }: Rate, limit: number): number | null {
  for (let size = total + 1; value !== null && size <= LARGEST_SAMPLE; size++) {
    const [least, most] = rate(value * size, size).interval ?? [0, 1];
    if (least > limit || most <= limit) return size;
  }
  return null;
}

export function mean(amounts: readonly number[]): Mean {
  const { length } = amounts;
  const value = sumOf(amounts, (amount) => amount) / length;
  const spread = Z_95 * Math.sqrt(sumOf(amounts, (amount) => (amount - value) ** 2) / (length - 1) / length);
  return { value, interval: length < 2 ? null : [rounded(value - spread), rounded(value + spread)] };
}

export function shareOf<T>(items: readonly T[], holds: (item: T) => boolean): Rate {
  return rate(items.filter(holds).length, items.length);
}

export function sumOf<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amount(item), 0);
}

export function f1({ value: precision }: Rate, { value: recall }: Rate): number | null {
  if (recall === 0) return 0;
  if (precision === null || recall === null) return null;
  return rounded((2 * precision * recall) / (precision + recall));
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const lower = sorted[Math.ceil(sorted.length / 2) - 1];
  const upper = sorted[Math.floor(sorted.length / 2)];
  return lower === undefined || upper === undefined ? null : (lower + upper) / 2;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** "75% (30–95%) 3/4". */
export function formatRate({ count, total, value, interval }: Rate): string {
  if (value === null || interval === null) return '-';
  return `${percent(value)} (${Math.round(interval[0] * 100)}–${percent(interval[1])}) ${count}/${total}`;
}

/** To four places, and never below 0. */
export function rounded(share: number): number {
  return Math.round(Math.max(0, share) * 1e4) / 1e4;
}
