import { parse } from 'yaml';
import { resolveSettings } from '../../src/settings/resolve.js';
import { examples } from '../support/manual.js';
import { manifest } from '../support/run-action.js';

const workflows = examples.map(({ text }) => parse(text));

test('action.yml states the built-in settings and gives them no default of its own', () => {
  const settings = resolveSettings([]).provenance.filter(({ name }) => name in manifest.inputs);
  expect(settings.map(({ name }) => name)).toEqual(expect.arrayContaining(['provider', 'max-inline']));
  for (const { name, value } of settings) {
    const statement = ['fail-on', 'review-effort', 'language'].includes(name) ? 'Left out, it' : `Built in: ${value}.`;
    expect(manifest.inputs[name]).toEqual({ description: expect.stringContaining(statement) });
  }
});

test('every documented workflow runs when a label changes', () => {
  expect(workflows.length).toBeGreaterThan(1);
  for (const { on } of workflows)
    expect(on.pull_request.types).toEqual(expect.arrayContaining(['labeled', 'unlabeled']));
});

test('SARIF is uploaded only after a complete review', () => {
  const steps = workflows.flatMap(({ jobs }) => Object.values(jobs).flatMap((job) => job.steps));
  expect(steps.filter(({ uses }) => uses?.includes('upload-sarif'))).toMatchObject([
    { if: expect.stringContaining("steps.review.outputs.complete == 'true'") },
  ]);
});
