import { pathToFileURL } from 'node:url';
import { createRepository } from '../__tests__/support/repository.js';
import { LANGUAGES } from './languages.js';

const VERBS = ['sum', 'settle', 'audit', 'forecast', 'reconcile', 'report', 'accrue'];
const NOUNS = [
  'order',
  'invoice',
  'refund',
  'parcel',
  'coupon',
  'basket',
  'voucher',
  'receipt',
  'quote',
  'lease',
  'fee',
];
const FIELDS = ['amount', 'weight', 'tax', 'discount', 'margin', 'deposit', 'balance', 'duty', 'cost', 'tip', 'rebate'];

const ROUTINES = 12;
const EDITED = [1, 5, 9];
const FILES_PER_FOLDER = 20;
const FILES_PER_QUERY = 5;
const FILES_PER_DEFECT = 10;

/** Ends one added line in every tenth file. A scripted reviewer may flag it. */
export const DEFECT = 'has no currency yet';

function sourceFile(index, changed) {
  const { extension, file, routine, query } = LANGUAGES[index % LANGUAGES.length];
  const noun = NOUNS[index % NOUNS.length];
  const routines = Array.from({ length: ROUTINES }, (_, at) => {
    const words = { verb: VERBS[at % VERBS.length], noun, field: FIELDS[(index + at) % FIELDS.length] };
    return routine({ ...words, limit: index * ROUTINES + at }, changed && EDITED.includes(at));
  });
  const text = file([...routines, index % FILES_PER_QUERY === 0 ? query({ noun }) : ''].join(''));
  return [
    `src/part${Math.floor(index / FILES_PER_FOLDER)}/${noun}_${index}.${extension}`,
    index % FILES_PER_DEFECT === 0 ? text.replace('has no currency', DEFECT) : text,
  ];
}

/** A repository whose branch `topic` edits `size` files, each in three places. */
export function createProject(size) {
  const files = (changed) => Object.fromEntries(Array.from({ length: size }, (_, index) => sourceFile(index, changed)));
  const repository = createRepository();
  // No review here is cut short by a cap on spending.
  const base = repository.commit({ ...files(false), '.lazycoder.yml': 'max-cost: 10000\nmax-pr-cost: 10000\n' });
  repository.git('checkout', '--quiet', '-b', 'topic');
  const head = repository.commit(files(true));
  const diff = repository.git('diff', base, head);
  const [path, text] = sourceFile(1, true);
  const push = () => repository.commit({ [path]: text.replace('has no currency', 'lacks a currency') });
  return {
    ...repository,
    push,
    size,
    base,
    head,
    diffBytes: Buffer.byteLength(diff),
    hunks: diff.match(/^@@ /gm).length,
  };
}

/** What actions/checkout leaves by default: the merge commit alone, without the head's or the base's. */
export function shallowCheckout({ git, dir, base, head }) {
  const merge = git('commit-tree', `${head}^{tree}`, '-p', base, '-p', head, '-m', 'Merge').trim();
  git('update-ref', 'refs/pull/1/merge', merge);
  const checkout = createRepository();
  checkout.git('fetch', '--quiet', '--depth=1', pathToFileURL(dir).href, 'refs/pull/1/merge');
  checkout.git('checkout', '--quiet', merge);
  return checkout.dir;
}
