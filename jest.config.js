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
  testTimeout: 300_000,
  // The end-to-end tests spend much of their time waiting for child processes.
  maxWorkers: '100%',
  projects: [
    // Needs only Node and git.
    { ...shared, displayName: 'core', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/__tests__/tools/'] },
    // Needs the programs that .ci/install-tools provides.
    { ...shared, displayName: 'tools', testMatch: ['**/__tests__/tools/**/*.test.ts'] },
  ],
};
