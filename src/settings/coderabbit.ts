import { stringify } from 'yaml';
import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { describeIssue } from '../domain/schema-issue.js';
import { counted } from '../domain/text.js';
import { settingsFileSchema } from './file/schema.js';
import { parseYaml } from './file/yaml.js';
import { shown } from './values.js';

export const CODERABBIT_FILES = ['.coderabbit.yaml', '.coderabbit.yml'];

const theirSchema = z.looseObject({
  language: z.string().nullish(),
  reviews: z
    .looseObject({
      path_filters: z.array(z.string().trim()).nullish(),
      path_instructions: z.array(z.object({ path: z.string().trim(), instructions: z.string().trim() })).nullish(),
    })
    .nullish(),
});

const EXTGLOB = /[?*+@!]\(/;

export interface CarriedOver {
  /** A settings file, or empty if nothing could be carried. */
  yaml: string;
  carried: string[];
  left: string[];
}

/** What CodeRabbit's settings file says that ours can say too. */
export function carryOver(name: string, text: string): CarriedOver {
  const parsed = theirSchema.safeParse(parseYaml(name, text).value ?? {});
  if (!parsed.success) throw new InputError(`${name} is not valid. ${describeIssue(parsed.error)}.`);
  const { language, reviews, ...others } = parsed.data;
  const { path_filters, path_instructions, ...ofReviews } = reviews ?? {};

  const left: string[] = [];
  /** Whether our own file would take `values`. If not, `what` is listed with the reason. */
  const fits = (what: string, values: object, pattern = ''): boolean => {
    const [issue] = settingsFileSchema.safeParse(values, { reportInput: true }).error?.issues ?? [];
    const objection = (issue?.code === 'invalid_key' ? issue.issues[0] : issue)?.message;
    const why = EXTGLOB.test(pattern) ? 'Patterns here have no groups in parentheses.' : objection;
    if (why) left.push(`${what}: ${why}`);
    return !why;
  };

  const filters = path_filters ?? [];
  const usable = filters.filter((one) =>
    fits(`reviews.path_filters ${shown(one)}`, { ignore: [one] }, one.replace(/^!/, '')),
  );
  const excluded = usable.filter((filter) => filter.startsWith('!')).map((filter) => filter.slice(1));
  // A filter with no "!" leaves out everything else. Without one of them, the rest would leave out too much.
  let only = filters.filter((filter) => !filter.startsWith('!'));
  if (only.some((filter) => !usable.includes(filter))) {
    const rest = only.filter((filter) => usable.includes(filter));
    left.push(...rest.map((one) => `reviews.path_filters ${shown(one)}: Alone, it would leave too much unreviewed.`));
    only = [];
  }
  const ignore = [
    ...(only.length > 0 ? ['**', ...only.map((filter) => `!${filter}`)] : []),
    // Theirs start at the top, where one of ours with no slash would match at every depth.
    ...excluded.map((filter) => (filter.includes('/') ? filter : `/${filter}`)),
  ];

  const paths = new Map<string, { instructions: string }>();
  let instructed = 0;
  for (const { path, instructions } of path_instructions ?? []) {
    const scope = { instructions: [paths.get(path)?.instructions ?? [], instructions].flat().join('\n\n') };
    if (!fits(`reviews.path_instructions for ${shown(path)}`, { paths: { [path]: scope } }, path)) continue;
    paths.set(path, scope);
    instructed += 1;
  }

  const values = {
    ...(language && fits('language', { language }) && { language }),
    ...(ignore.length > 0 && { ignore }),
    ...(paths.size > 0 && { paths }),
  };
  const carried = [
    ...(values.paths ? [counted(instructed, 'path instruction')] : []),
    ...(values.ignore ? [counted(only.length + excluded.length, 'path filter')] : []),
    ...(values.language ? ['the language'] : []),
  ];
  const keys = [...Object.keys(others), ...Object.keys(ofReviews).map((key) => `reviews.${key}`)];
  return {
    yaml: carried.length > 0 ? stringify(values, { lineWidth: 0, singleQuote: true }) : '',
    carried,
    left: [...left, ...(keys.length > 0 ? [keys.join(', ')] : [])],
  };
}
