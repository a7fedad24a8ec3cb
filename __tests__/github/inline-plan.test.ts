import { planInline } from '../../src/github/inline-plan.js';
import { review } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const added = (newLine) => ({ kind: 'added', text: '', oldLine: null, newLine });
const hunks = [[1, 2], [20]].map((numbers) => ({ heading: '', lines: numbers.map(added) }));
const change = { files: [{ path: 'a.py', hunks }] };

test.each([
  ['a range that leaves its hunk', { end_line: 3 }],
  ['a range across two hunks', { end_line: 20 }],
  ['a line on the other side', { side: 'old' }],
  ['a file outside the change', { file: 'b.py' }],
])('%s takes no place inline, and the others keep theirs', async (_, fields) => {
  const { record } = await review(
    { 'a.py': ['+a = WRONG', '+b = WRONG'] },
    scriptedReviewer({ flag: [{ quote: 'WRONG' }] }),
  );
  Object.assign(record.findings[0].location, fields);
  const { create } = planInline({ record, change, headSha: 'a1', maxInline: 1, commands: false, owed: [] }, []);
  expect(create.map(({ anchor }) => anchor)).toEqual([{ path: 'a.py', line: 2, side: 'RIGHT' }]);
});
