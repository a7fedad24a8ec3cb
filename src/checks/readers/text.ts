import { boundedLines, frameIn, placeIn, type Complaint } from './complaint.js';

/** gcc, go vet, pytest, ESLint's unix form and tsc's pretty one; then tsc's plain form. */
const ONE_LINERS = [
  /^(?:vet: )?(?<path>(?:[A-Za-z]:)?[^:]+):(?<line>\d+)(?::\d+)?(?::| -) (?<message>.+)$/,
  /^(?<path>(?:[A-Za-z]:)?[^:]+)\((?<line>\d+),\d+\): (?<message>.+)$/,
];
/** ESLint's stylish form: rows under the name of their file. */
const STYLISH_ROW = /^(?<line>\d+):\d+\s+(?<message>(?:error|warning)\s.+)$/;
/** rustc and Ruff: a place under its message. */
const ARROW = /^--> (?<path>.+?):(?<line>\d+):\d+$/;
/** What a test runner prints above a stack trace. */
const FAILED_TEST =
  /^(?:● (?!Console$)|✖ (?!\d+ problem|failing tests:)|not ok \d+ - |FAIL {2})(?<name>.+?)(?: \([\d.]+ms\))?$/;
const THROWN = /^(?:[\w.]*(?:Error|Exception)\b|expect\(|Expected|Received|error: (?!\|))/;
const PYTEST_EXPLANATION = /^E {2,}/;
/** These lines add to a complaint and are none themselves. */
const ASIDE = /^(?:note|help): |^in \S+$/;
const MOST_EXPLANATIONS = 3;

/** Reads the forms in which compilers, linters and test runners name a line. */
export function readText(text: string): Complaint[] {
  const complaints: Complaint[] = [];
  let heading = '';
  let explanations: string[] = [];
  let failedTest: Complaint | null = null;

  for (const raw of boundedLines(text)) {
    const line = raw.trim();
    const row = STYLISH_ROW.exec(line)?.groups;
    const arrow = placeIn(ARROW.exec(line));
    const testName = FAILED_TEST.exec(line)?.groups?.name;
    const frame = failedTest && frameIn(line);
    const oneLiner = readOneLiner(line);

    if (row?.message) complaints.push({ message: row.message, places: [{ path: heading, line: Number(row.line) }] });
    else if (arrow) {
      if (!ASIDE.test(heading)) complaints.push({ message: heading, places: [arrow] });
    } else if (testName) complaints.push((failedTest = { message: `${testName}:`, places: [] }));
    else if (frame) failedTest?.places.push(frame);
    else if (oneLiner) {
      complaints.push({ ...oneLiner, message: [oneLiner.message, ...explanations].join(' ') });
      explanations = [];
    } else if (PYTEST_EXPLANATION.test(raw)) {
      if (explanations.length < MOST_EXPLANATIONS) explanations.push(line.slice(1));
    } else if (failedTest?.places.length === 0 && THROWN.test(line)) failedTest.message += ` ${line}`;
    else if (/^(?:PASS|FAIL|ok|● Console)\b/.test(line)) failedTest = null;
    else if (/^\S/.test(raw)) heading = line;
  }
  return complaints;
}

function readOneLiner(line: string): Complaint | null {
  for (const pattern of ONE_LINERS) {
    const match = pattern.exec(line);
    const place = placeIn(match);
    const message = match?.groups?.message ?? '';
    // A time of day has the same shape, but does not end like a file's name.
    if (place && /[A-Za-z]\w?$/.test(place.path) && !ASIDE.test(message)) return { message, places: [place] };
  }
  return null;
}
