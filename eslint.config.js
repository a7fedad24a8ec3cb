import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Each folder of src/, with the folders that it may import. */
const LAYERS = {
  domain: [],
  install: [],
  diff: ['domain'],
  render: ['domain'],
  review: ['domain'],
  settings: ['domain', 'install', 'review'],
  checks: ['domain', 'review', 'sources'],
  detectors: ['domain', 'install', 'review'],
  sources: ['domain', 'review'],
  store: ['domain', 'review'],
  models: ['domain', 'review', 'store'],
  github: ['domain', 'diff', 'render', 'review', 'sources'],
  app: ['domain', 'install', 'diff', 'review', 'settings', 'detectors', 'sources', 'store', 'models', 'checks'],
  evals: ['domain', 'install', 'diff', 'render', 'review', 'settings', 'sources', 'store', 'app'],
  'pull-request': ['domain', 'render', 'review', 'settings', 'github', 'app'],
  action: ['domain', 'install', 'render', 'settings', 'store', 'github', 'app', 'pull-request'],
  team: ['domain', 'render', 'review', 'settings', 'detectors', 'github', 'app', 'pull-request'],
  cli: [
    'domain',
    'install',
    'diff',
    'render',
    'review',
    'settings',
    'sources',
    'store',
    'github',
    'app',
    'evals',
    'team',
  ],
};

/** Folders that are functions of their arguments: no files, network, environment or clock. */
const PURE = ['domain', 'render', 'review'];

function layerRules([layer, allowed]) {
  const forbidden = Object.keys(LAYERS).filter((other) => other !== layer && !allowed.includes(other));
  const direction = `^(\\.\\./)+(${forbidden.join('|')})/`;
  const message = `${layer}/ may import only: ${allowed.join(', ') || 'nothing'}.`;
  const impure = {
    regex: '^(node:(?!(crypto|buffer)$)|@actions/|@octokit/|@anthropic-ai/)',
    message: `${layer}/ is pure.`,
  };
  const pure = PURE.includes(layer);
  return {
    files: [`src/${layer}/**`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex: direction, message }, ...(pure ? [impure] : [])] }],
      'no-restricted-syntax': [
        'error',
        { selector: `ImportExpression[source.value=/${direction.replaceAll('/', '\\u002F')}/]`, message },
      ],
      'no-restricted-globals': ['error', ...(pure ? ['process', 'fetch', 'Date', 'setTimeout'] : [])],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', 'fixtures', '.tools', '.compiled', '.lazycoder'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['__tests__/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreVoidReturningFunctions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  Object.entries(LAYERS).map(layerRules),
  {
    // The runner reaches a pull request only as arguments.
    files: ['src/pull-request/**'],
    rules: {
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout'],
      '@typescript-eslint/no-restricted-imports': ['error', { patterns: ['@actions/*'] }],
    },
  },
);
