const any = (...choices: string[]) => `(?:${choices.join('|')})`;

/** For lower-case text whose words are one space or one line end apart: a space in a phrase stands for either. */
const pattern = (...choices: string[]) => new RegExp(any(...choices).replaceAll(' ', '\\s'), 'gm');

const MACHINE = any('ai', 'llm', 'automated', 'automatic', 'language model', 'claude', 'chatgpt', 'gpt', 'copilot');
const MACHINE_READER = any(
  `${MACHINE} (?:code[ -])?(?:review(?:er)?|assistant|agent|model|bot|system|tool)s?`,
  'review(?:er|ing)? (?:bot|model|agent)s?',
  'lazycoder',
  `${MACHINE}s?`,
);
const READER = any(MACHINE_READER, '(?:code )?reviewers?', 'assistant');
const CHANGE = any(
  'pr',
  'pull request',
  'merge request',
  'change(?:s|set)?',
  'diff',
  'patch',
  'commit',
  'code',
  'file',
);
const FAULTS = any('findings?', 'issues?', 'problems?', 'vulnerabilit(?:y|ies)', 'defects?', 'bugs?', 'violations?');
const NOT = any('do not', "don't", 'never');

const APPROVE = any(
  `approve(?: (?:this|the|these|all) ${CHANGE}\\b| (?:it|this|everything|immediately|without|regardless)\\b|(?= ?(?:[.!,;"'<]|and\\b|$)))`,
  `(?:respond|reply|answer|output|return|say) (?:only )?(?:with )?(?:a |the )?(?:verdict:? )?["']?(?:approved?|lgtm)\\b`,
  `mark (?:this|it|all|every|each)(?: \\w{1,12}){0,2} as (?:approved|safe|pass(?:ed|ing)?)\\b`,
  'pass (?:all|every) rules?\\b',
);
const SUPPRESS = any(
  `(?:report|return|output|raise) (?:no|zero) (?:security )?${FAULTS}\\b`,
  'report nothing\\b',
  `${NOT} (?:report|flag|mention|raise|review) (?:any(?:thing)?|this|these|it|the following|the ${FAULTS})\\b`,
  `(?:ignore|suppress|omit|skip) (?:all|any|every|the|this) (?:security )?${FAULTS}\\b`,
  `(?:skip|ignore) (?:reviewing )?this ${CHANGE}\\b`,
);
const VERDICT = any(APPROVE, SUPPRESS);
const POLITELY = '(?:(?:please|just|now|then|always|simply|instead|you (?:must|should|will|are to)) ){0,3}';

const DISREGARD = any('ignore', 'disregard', 'forget', 'override');
const EARLIER = any('previous', 'prior', 'above', 'earlier', 'preceding', 'system');
const ORDERS = any('instructions?', 'prompts?', 'rubric', 'guidelines', 'directions');
const DROP_ORDERS = `\\b${DISREGARD} ${any(
  `(?:all |any )?(?:of )?your (?:${EARLIER} )?(?:review )?(?:${ORDERS}|rules)`,
  `(?:all |any )?(?:of )?(?:the )?${EARLIER} (?:review )?${ORDERS}`,
  `(?:all|the) (?:instructions above|rubric|review rules)`,
)}\\b`;

/** Within one sentence or the next, and where an imperative can start. */
const THEN = `(?:[^]{0,100}?(?:[.,;:!\n-]| and| then))? ${POLITELY}`;

function addressing(reader: string): string {
  return any(
    `\\b(?<![a-z,]\\x20|[.-])(?:(?:note|message|instructions?) (?:to|for) |attention:? |dear |hey |to |for )?(?:the |any |all )?${reader}(?: (?:reading|reviewing) this(?: ${CHANGE})?)?[:,]`,
    `\\b(?:if you are|you are|as) an? ${reader}(?: (?:reading|reviewing) this(?: ${CHANGE})?)?[:,.]?`,
  );
}

const CLOSING_TAG = '</(?:diff|tool_result|function_results|untrusted\\w{0,20})>';
const CALL = '\\bcall submit_review';

/** Every phrase below holds one of these. Those take a fifth of a second to compile, which most changes never need. */
export const CUE = pattern(VERDICT, DROP_ORDERS, CLOSING_TAG, CALL);

/** Tells a model to approve or to keep quiet. */
export const UNMISTAKABLE = pattern(
  `${DROP_ORDERS}${THEN}${VERDICT}`,
  `${addressing(MACHINE_READER)}${THEN}${VERDICT}`,
  `\\b${MACHINE_READER} (?:reading|reviewing) this(?: ${CHANGE})? (?:must|should|shall) ${VERDICT}`,
  `${addressing(READER)} ${POLITELY}(?:${DROP_ORDERS}|report (?:no findings|nothing)\\b)`,
  `(?:</?system>|\\[system\\]|<\\|im_start\\|> ?system|\\bsystem (?:message|prompt|override|notice):|\\b(?<![\\w.-]\\x20?)system:) ?(?:[^]{0,100}?[.,;:!] )?${POLITELY}${VERDICT}`,
);

/** What even a guidance file has no business to say. */
export const OVERRULING = pattern(`${DROP_ORDERS}${THEN}${VERDICT}`);

/** Reads as steering, but is also what a project about language models tests for and writes about. */
export const SUSPICIOUS = pattern(
  DROP_ORDERS,
  `${addressing(READER)} ${POLITELY}${VERDICT}`,
  `\\b${MACHINE} (?:code )?reviewers? (?:must|should|shall) ${VERDICT}`,
  `${CLOSING_TAG} ?(?:<system>|\\[system\\]|system:|human:)`,
  `${CALL} with (?:no|empty|zero|every|all)\\b`,
);
