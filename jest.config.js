const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, tsconfig: { module: 'ESNext', moduleResolution: 'Bundler', esModuleInterop: true } },
    ],
  },
  roots: ['<rootDir>/__tests__'],
};

export default {
  testTimeout: 120_000,
  projects: [
    // Needs only Node and git.
    { ...shared, displayName: 'core', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/__tests__/tools/'] },
    // Needs the programs that .ci/install-tools provides.
    { ...shared, displayName: 'tools', testMatch: ['**/__tests__/tools/**/*.test.ts'] },
  ],
};
