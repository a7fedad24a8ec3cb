import { cpus, loadavg } from 'node:os';
import * as measure from './measure.js';
import { createProject, shallowCheckout } from './project.js';
import { actionTable, logTable, modelTable, ownTable, pushTable, startUpTable, targetTable } from './report.js';
import { DELAY } from './slow-model.js';

const SIZES = [3, 9, 70, 300, 3000];
const LOG_RECORDS = [10_000, 100_000];
const { clean, findings, searching } = measure.REVIEWERS;

const load = () => loadavg()[0].toFixed(1);
const section = (title, table) => console.log(`\n## ${title}\n\n${table}`);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${load()}.`);
console.log(
  `The model's answer starts after ${DELAY.start} ms and ends after ${DELAY.whole} ms. Cost caps are lifted.`,
);

const small = createProject(3);
const staged = createProject(3);
staged.git('reset', '--soft', staged.base);
const startUp = await measure.medians(15, {
  bare: measure.bareNode,
  help: measure.help,
  hook: () => measure.hook(staged),
  skip: () => measure.noKeySkip(small),
});
section('Start-up', startUpTable(startUp));

const reviews = [];
for (const size of SIZES) {
  const project = createProject(size);
  const checkout = shallowCheckout(project);
  const figures = await measure.medians(size <= 9 ? 7 : size <= 300 ? 3 : 1, {
    bare: measure.bareNode,
    clean: () => measure.cliReview(project, clean),
    findings: () => measure.cliReview(project, findings),
    action: () => measure.actionReview(project, findings, checkout),
  });
  reviews.push({ ...project, ...figures });
}
section('The model', modelTable(reviews));
section('Own time and memory', ownTable(reviews));

const medium = createProject(70);
const requests = [];
for (const [checkout, workspace] of Object.entries({
  full: medium.dir,
  'depth 1': shallowCheckout(medium),
  none: null,
})) {
  const count = async (reviewer) => (await measure.actionReview(medium, reviewer, workspace)).githubRequests;
  requests.push({ checkout, plain: await count(findings), searching: await count(searching) });
}
section('GitHub requests for 70 files', actionTable(requests));

const pushes = {
  clean: await measure.pushReview(createProject(40), clean),
  'with findings': await measure.pushReview(createProject(40), findings),
};
section('A push to one file of 40', pushTable(pushes));

const logs = [];
for (const records of LOG_RECORDS) logs.push(...(await measure.readLog(small, records)));
section('Reading a decision log', logTable(logs));

section('Targets', targetTable({ startUp, reviews, requests, pushes }));
console.log(`\nLoad at the end: ${load()}.`);
if (loadavg()[0] > cpus().length)
  console.log('The machine was busy: only CPU times, counts and memory can be trusted.');
