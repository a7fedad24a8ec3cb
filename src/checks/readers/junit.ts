import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { boundedLines, frameIn, placeIn, type Complaint, type Place } from './complaint.js';

const BARE_PLACE = /^\s*(?:# )?(?<path>(?:[A-Za-z]:)?[^:]+):(?<line>\d+)(?::|$)/;
/** XML forbids control characters, yet runners copy them from a test's output, bare or as references. */
const CONTROLS = /(?:&#27;|&#x1b;|#x1b)\[[\d;]*m|&#(?:x0*1?[\da-f]|0*(?:[12]?\d|3[01]));|(?![\t\n\r])\p{Cc}/giu;

/**
 * One complaint for each failed test, or null if the text holds no well-formed report. Several reports may follow each
 * other, with other output around them. No DTD is read, so no entity is expanded.
 */
export function readJunit(text: string): Complaint[] | null {
  const start = text.search(/<testsuites?[\s>]/);
  const end = text.indexOf('>', Math.max(start, text.lastIndexOf('</testsuite'))) + 1;
  if (start === -1) return null;
  const reports = text
    .slice(start, end)
    .replace(/<\?xml [^<>]*>/g, '')
    .replace(CONTROLS, (control) => (/^&#(?:10|x0*a);$/i.test(control) ? control : ''));
  try {
    const { root } = parseXml(`<reports>${reports}</reports>`, { ignoreUndefinedEntities: true });
    return root && failuresUnder(root);
  } catch {
    return null;
  }
}

function failuresUnder(root: XmlElement): Complaint[] {
  const complaints: Complaint[] = [];
  const visit = (suite: XmlElement): void => {
    for (const child of elementsOf(suite)) {
      if (child.name !== 'testcase') visit(child);
      else {
        const failure = elementsOf(child).find(({ name }) => name === 'failure' || name === 'error');
        if (failure) complaints.push(complaintOf(failure, child, suite));
      }
    }
  };
  visit(root);
  return complaints;
}

function complaintOf(failure: XmlElement, test: XmlElement, suite: XmlElement): Complaint {
  const lines = boundedLines(failure.text);
  const frames = lines.flatMap((line) => frameIn(line) ?? placeIn(BARE_PLACE.exec(line)) ?? []);
  const why = failure.attributes.message || lines.find((line) => line !== '');
  return {
    message: `${test.attributes.name ?? 'A test'}: ${why ?? 'failed'}`,
    places: [...declaredPlace(test, suite), ...frames],
  };
}

function declaredPlace(test: XmlElement, suite: XmlElement): Place[] {
  const { file: path = suite.attributes.file, line } = test.attributes;
  // pytest counts from 0.
  const offset = suite.attributes.name === 'pytest' ? 1 : 0;
  return path && line ? [{ path, line: Number(line) + offset }] : [];
}

function elementsOf({ children }: XmlElement): XmlElement[] {
  return children.filter((child) => child instanceof XmlElement);
}
