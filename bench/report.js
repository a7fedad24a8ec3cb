import { RUBRIC } from '../__tests__/support/scripted-reviewer.js';

const whole = (number) => Math.round(number).toLocaleString('en-US');
const ms = (number) => `${whole(number)} ms`;
const kB = (bytes) => `${whole(bytes / 1000)} kB`;
const MB = (megabytes) => `${whole(megabytes)} MB`;
const percent = (share) => `${whole(100 * share)}%`;
const times = (ratio) => `${ratio.toFixed(1)} ×`;

function table(headings, rows) {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function startUpTable({ bare, help, hook, skip }) {
  const runs = {
    '`node -e 0` (floor)': bare,
    '`lazycoder --help`': help,
    '`lazycoder --staged --offline` on 3 files': hook,
    'The Action with no key': skip,
  };
  const rows = Object.entries(runs).map(([name, { wall, cpu, megabytes }]) => [
    name,
    `${ms(wall)} (${times(wall / bare.wall)})`,
    `${ms(cpu)} (${times(cpu / bare.cpu)})`,
    MB(megabytes),
  ]);
  return table(['Run', 'Time', 'CPU', 'Peak memory'], rows);
}

export function modelTable(reviews) {
  const rows = reviews.map(({ size, hunks, diffBytes, clean, findings }) => {
    const both = (show) => `${show(clean)} / ${show(findings)}`;
    return [
      whole(size),
      both(({ calls }) => whole(calls)),
      whole(RUBRIC.length * hunks),
      both(({ bytes }) => kB(bytes)),
      kB(diffBytes),
      both(({ cachedShare }) => `${whole(100 * cachedShare)}%`),
      both(({ trips }) => trips),
    ];
  });
  const headings = ['Files', 'Calls', 'Baseline calls', 'Sent', 'Diff (floor)', 'Cacheable', 'Round trips (floor 1)'];
  return `Clean / with findings.\n\n${table(headings, rows)}`;
}

export function ownTable(reviews) {
  const cells = ({ own, cpu, megabytes }) => [ms(own), ms(cpu), MB(megabytes)];
  const rows = reviews.map(({ size, findings, action }) => [whole(size), ...cells(findings), ...cells(action)]);
  const headings = ['CLI', 'Action'].flatMap((program) => [`${program}: own time`, 'CPU', 'Peak memory']);
  return `With findings.\n\n${table(['Files', ...headings], rows)}`;
}

export function actionTable(requests) {
  const rows = requests.map(({ checkout, plain, searching }) => [checkout, plain, searching]);
  return table(['Checkout', 'Requests', 'When every unit searches the repository'], rows);
}

export function pushTable(pushes) {
  const rows = Object.entries(pushes).map(([name, { first, push }]) => [
    name,
    `${first.calls} / ${push.calls}`,
    `${kB(first.bytes)} / ${kB(push.bytes)}`,
    percent(push.bytes / first.bytes),
  ]);
  return `First review / push.\n\n${table(['Review', 'Calls', 'Sent', 'Share'], rows)}`;
}

export function logTable(logs) {
  const rows = logs.map(({ command, records, bytes, wall, megabytes }) => [
    `\`${command}\``,
    whole(records),
    MB(bytes / 1e6),
    ms(wall),
    MB(megabytes),
  ]);
  return table(['Command', 'Records', 'Log', 'Time', 'Peak memory'], rows);
}

export function targetTable({ startUp, reviews, requests, pushes }) {
  const [typical, large, largest] = [9, 300, 3000].map((files) => reviews.find(({ size }) => size === files));
  const perProgram = Object.entries({ CLI: 'findings', Action: 'action' }).flatMap(([program, run]) => [
    [`${program}: own time on 9 files, of bare Node's`, typical[run].own / typical.bare.wall, 12, times],
    [`${program}: own time from 300 to 3,000 files`, largest[run].own / large[run].own, 12, times],
    [`${program}: memory from 300 to 3,000 files`, largest[run].megabytes / large[run].megabytes, 12, times],
    [`${program}: memory on 3,000 files`, largest[run].megabytes, 500, MB],
  ]);
  const targets = [
    ['Round trips on 9 files, clean', typical.clean.trips, 1, whole],
    ['Round trips on 9 files, with findings', typical.findings.trips, 2, whole],
    ["`--help`, of bare Node's start-up", startUp.help.wall / startUp.bare.wall, 2.5, times],
    ["The commit hook on 3 files, of bare Node's start-up", startUp.hook.wall / startUp.bare.wall, 8, times],
    ["No-key skip, of bare Node's start-up", startUp.skip.wall / startUp.bare.wall, 2.5, times],
    ...perProgram,
    ...Object.entries(pushes).map(([name, { first, push }]) => [
      `Bytes for a push to one file of 40, of the first review's (${name})`,
      push.bytes / first.bytes,
      0.25,
      percent,
    ]),
    ...requests
      .filter(({ checkout }) => checkout !== 'none')
      .map(({ checkout, plain }) => [`GitHub requests on 70 files, ${checkout} checkout`, plain, 30, whole]),
  ];
  const rows = targets.map(([name, value, most, show]) => [
    name,
    show(most),
    show(value),
    value <= most ? 'met' : 'MISSED',
  ]);
  return table(['Target', 'At most', 'Measured', 'Result'], rows);
}
