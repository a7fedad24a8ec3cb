import { z } from 'zod';
import { lineAt, type FileChange } from '../domain/change.js';
import type { Listed } from '../domain/finding.js';
import { describeIssue } from '../domain/schema-issue.js';
import { clip } from '../domain/text.js';
import type { Budget } from './ask/budget.js';
import { Conversation, type Reading } from './ask/conversation.js';
import { fence, quoted, visible } from './ask/listing.js';
import { LookUps, lookUpTools } from './ask/look-ups.js';
import { changePrompt } from './ask/prompt.js';
import { promptBytes, type Reviewer } from './ask/reviewer.js';
import { strictTool } from './ask/tools.js';
import { LONGEST_PROSE } from './mask.js';
import { plan } from './plan/plan.js';
import type { Redactor } from './ports/detectors.js';
import type { Model } from './ports/model.js';
import type { Unit } from './unit.js';

/** What a maintainer wants to know of a change. */
export interface Question {
  text: string;
  /** Where its thread is. Null in the conversation. */
  place: { file: string; line: number | null } | null;
  /** Those that it may be about, under the IDs that people know them by. */
  findings: (Listed & { id: string; status: 'open' | 'dismissed' | 'fixed' })[];
  /** What maintainers and the reviewer have said there, oldest first. */
  discussion: { who: string; text: string }[];
}

export interface Answer {
  text: string;
  /** The IDs of the open findings that it holds to be wrong. */
  wrong: string[];
}

const SUBMIT_ANSWER = 'submit_answer';

const MOST_FINDINGS = 30;
const MOST_REMARKS = 10;
const LONGEST_REMARK = 2000;

const answerSchema = z
  .object({
    answer: z.string().trim().min(1).describe('One paragraph of at most 120 words. Put code in backticks.'),
    wrong_findings: z.array(z.string()).describe('The IDs of the findings that you now hold to be wrong, if any.'),
  })
  .describe("Answers a maintainer's question.");

const TASK = `# Your task: answer

A maintainer asks the question below. Answer it as a colleague would: the answer first, then the file and line that show it. Look up what it depends on, and say so if you could not establish something. Do not review the change again.

The findings above came from an earlier reading, and may be mistaken. If the code shows that one is wrong, say so plainly and list it in "wrong_findings". If it stands, say why, however sure the maintainer is. You cannot dismiss a finding, change the verdict or edit the code, so never say that you have.`;

/** One short answer, or why there is none. It decides nothing. */
export async function answerQuestion(
  question: Question,
  files: readonly FileChange[],
  brief: Reviewer,
  budget: Budget,
  redactor: Redactor,
): Promise<Answer | { refusal: string }> {
  const reviewer = { ...brief, tools: [strictTool(SUBMIT_ANSWER, answerSchema), ...lookUpTools()] };
  const unit = unitAbout(question, files, reviewer);
  const text = [changePrompt(unit, reviewer), ...(await describeQuestion(question, redactor))].join('\n\n');
  const lookUps = new LookUps(reviewer.view, unit.id, reviewer.limits);
  const run = (model: Model) =>
    new Conversation({ ...reviewer, model }).ask({
      text,
      answerTool: SUBMIT_ANSWER,
      effort: reviewer.reviewEffort,
      read: (input) => readAnswer(input, question),
      lookUp: (call) => lookUps.serve(call),
    });
  const [response] = await budget.spendOn(reviewer.model, [{ promptBytes: promptBytes(reviewer, text), run }]);
  const answer = response?.values.findLast((value) => value !== null);
  return answer
    ? { ...answer, text: await redactor.text(answer.text) }
    : { refusal: await redactor.text(response?.setback?.message ?? 'No answer came.') };
}

/** One unit bounds the cost: that of the thread, or else of the worst finding. The rest can be looked up. */
function unitAbout({ place, findings }: Question, files: readonly FileChange[], { policy, limits }: Reviewer): Unit {
  const { file, line } = findings[0]?.location ?? place ?? {};
  const side = findings[0]?.location.side ?? 'new';
  const units = plan(files, [], policy, limits.unit_tokens);
  const ofFile = units.filter((unit) => unit.files.some(({ path }) => path === file));
  const ofLine = ofFile.find((unit) => unit.files.some((part) => part.path === file && lineAt(part, side, line ?? 0)));
  return { id: '', files: [], mode: 'self', ...(ofLine ?? ofFile[0] ?? units[0]), rulesOff: [] };
}

async function describeQuestion({ text, place, findings, discussion }: Question, redactor: Redactor) {
  const listed = findings.slice(0, MOST_FINDINGS).map(({ id, status, rule_id, location, quote, reason }) => {
    const cited = `${quoted(location.file)}, ${location.side} line ${location.line}: ${visible(quote.trim())}`;
    return `## ${id}: filed under ${rule_id}, ${status}\n${fence(`${cited}\n${reason}`)}`;
  });
  const said: string[] = [];
  for (const remark of discussion.slice(-MOST_REMARKS))
    said.push(fence(`${remark.who}:\n${clip(await redactor.text(remark.text), LONGEST_REMARK)}`));
  return [
    ...(listed.length > 0 ? ['# Findings of the review', ...listed] : []),
    ...(place
      ? ['# Where the question was asked', fence(`${quoted(place.file)}, line ${place.line ?? 'unknown'}`)]
      : []),
    ...(said.length > 0 ? ['# The discussion so far', ...said] : []),
    TASK,
    `The question: ${quoted(await redactor.text(text))}`,
    `Call ${SUBMIT_ANSWER}.`,
  ];
}

/** An answer that is too long is sent back, and cut if the next is no better. */
function readAnswer(input: unknown, { findings }: Question): Reading<Answer | null> {
  const { data, error } = answerSchema.safeParse(input);
  if (!data) return { value: null, problems: [describeIssue(error)] };
  const wrong = findings.filter(({ id, status }) => status === 'open' && data.wrong_findings.includes(id));
  return {
    value: { text: data.answer, wrong: wrong.map(({ id }) => id) },
    problems: data.answer.length > LONGEST_PROSE ? [`the answer has more than ${LONGEST_PROSE} characters`] : [],
  };
}
