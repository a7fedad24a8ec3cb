import fc from 'fast-check';

/** Every run tries the same cases. For a longer search, set PROPERTY_SEED and multiply the cases by PROPERTY_SCALE. */
export function holds(numRuns, arbitraries, predicate) {
  const { PROPERTY_SEED = '1', PROPERTY_SCALE = '1' } = process.env;
  return fc.assert(
    fc.asyncProperty(...arbitraries, async (...values) => {
      await predicate(...values);
    }),
    { seed: Number(PROPERTY_SEED), numRuns: numRuns * Number(PROPERTY_SCALE), includeErrorInReport: true },
  );
}
