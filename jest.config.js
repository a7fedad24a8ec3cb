import { availableParallelism } from 'node:os';

const shared = {
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, tsconfig: { module: 'ESNext', moduleResolution: 'Bundler', esModuleInterop: true } },
    ],
  },
  testEnvironment: '<rootDir>/__tests__/support/environment.js',
  roots: ['<rootDir>/__tests__'],
};

export default {
  testTimeout: 300_000,
  // With the heap size in package.json, this bounds the memory of a run on any machine.
  maxWorkers: Math.min(availableParallelism(), 4),
  // Node never frees a test file's ES modules, and the larger a worker is, the longer it takes to start git.
  workerIdleMemoryLimit: '300MB',
  projects: [
    // Needs only Node and git.
    { ...shared, displayName: 'core', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/__tests__/tools/'] },
    // Needs the programs that .ci/install-tools provides.
    { ...shared, displayName: 'tools', testMatch: ['**/__tests__/tools/**/*.test.ts'] },
  ],
};
