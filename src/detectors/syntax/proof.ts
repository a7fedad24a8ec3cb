import type { Node } from 'web-tree-sitter';
import type { DefectCode } from '../../domain/defect-code.js';
import { encloses, nodeOf, shapeOf, type Call, type Term } from './language.js';
import type { Program } from './program.js';
import { CODE_OF_SINK, sitesIn, type Site } from './sites.js';
import { readsAsSql } from './sql.js';
import { trace } from './trace.js';
import type { Binding } from './variables.js';

/** Constant text that goes on to run something else. */
const DYNAMIC_SQL = /\b(?:exec|execute|sp_executesql|prepare|call|dblink\w*|query_to_xml)\b/i;
const DYNAMIC_SCRIPT = /[$%`]|\b(?:eval|exec\w*|system|source|xargs|Function|(?:ba|z)?sh)\b/;
const PLACEHOLDER = /\?|%s|%\(|[$:@]\w/;
/** Methods that bind values to a prepared query or read its rows. */
const USES_QUERY = /^(?:[sS]can|bind|get|all|run|fetch(?:_one|_all|_optional|many)|set(?:Parameter|String))$/;

/** Whether every call on the line that could have this fault gets only constant text, and nothing else could have it. */
export function isProvenSafe(code: DefectCode, line: number, program: Program): boolean {
  const row = program.rowOf(line);
  const all = [...sitesIn(program)];
  const onRow = all.filter(
    ({ kind, call }) => CODE_OF_SINK[kind] === code && spans(call.node, row) && !surrounds(call, row, program),
  );
  const sites = onRow.filter(({ call }) => !usesQuery(call, onRow));
  if (sites.length === 0 || program.isOutOfTime) return false;
  if (sites.some(({ call }) => program.isBroken(call.node, row))) return false;

  const sinkArguments = new Set(all.flatMap(({ argument }) => (argument ? nodeOf(argument).startIndex : [])));
  const isConstant = (term: Term) =>
    trace(term, program).constantThrough?.every((read) => isFixed(read, sinkArguments, program)) ?? false;
  return sites.every((site) => isSafe(site, isConstant, program)) && isAlone(sites, row, isConstant, program);
}

function isSafe({ kind, call, argument }: Site, isConstant: (term: Term) => boolean, program: Program): boolean {
  const isCut = call.node.startPosition.row < 1 || call.node.endPosition.row > program.excerpt.lines.length;
  if (!argument || isCut || !isConstant(argument)) return false;
  const { text } = trace(argument, program);
  switch (kind) {
    case 'statement':
    case 'clause':
      return (
        readsAsSql(text, kind) && !DYNAMIC_SQL.test(text) && (PLACEHOLDER.test(text) || call.args.every(isConstant))
      );
    case 'command':
    case 'words':
    case 'code':
    case 'data':
      return !DYNAMIC_SCRIPT.test(text) && call.args.every(isConstant);
    default:
      return false;
  }
}

/** A variable is fixed when each mention of it is an assignment that was traced, or hands it to a known sink. */
function isFixed(
  { name, use, binding: { writes, scope } }: { name: string; use: Node; binding: Binding },
  sinkArguments: Set<number>,
  program: Program,
): boolean {
  if (!program.excerpt.whole || scope.hasError || !/^\w+$/.test(name)) return false;
  if (writes.some((write) => write.effect === 'mutates' || !write.value)) return false;
  const declaration = writes[0]?.node.parent?.text.slice(0, 40) ?? '';
  const isShared = scope.id === program.root.id;
  if (isShared && name !== name.toUpperCase() && !/^[\w ]*\b(?:const|final)\b/.test(declaration)) return false;
  const traced = new Set([use.startIndex, ...writes.map((write) => write.target.startIndex)]);
  return [...scope.text.matchAll(new RegExp(`(?<![.\\w])${name}\\b`, 'g'))]
    .map((mention) => scope.startIndex + mention.index)
    .every((index) => traced.has(index) || sinkArguments.has(index));
}

/** No other call, assignment or built text on the row could be what the claim is about. */
function isAlone(sites: Site[], row: number, isConstant: (term: Term) => boolean, program: Program): boolean {
  const { root, language } = program;
  const holdsSite = (node: Node | null) => node !== null && sites.some(({ call }) => encloses(node, call.node));
  const isInSite = (node: Node) => sites.some(({ call }) => encloses(call.node, node));
  const isInert = (call: Call) =>
    sites.some((site) => site.call.node.id === call.node.id) ||
    usesQuery(call, sites) ||
    (call.args.every(isConstant) && (holdsSite(call.receiver) || isInSite(call.node)));

  const types = [...Object.keys(language.shapes), ...Object.keys(language.assignments)];
  return root
    .descendantsOfType(types, { row, column: 0 }, { row: row + 1, column: 0 })
    .filter((node) => spans(node, row))
    .every((node) => {
      if (node.type in language.assignments) return holdsSite(node);
      const shape = shapeOf(node, language);
      if (shape.kind === 'call') return isInert(shape) || surrounds(shape, row, program);
      return shape.kind !== 'joined' || isInSite(node) || isConstant(node);
    });
}

function usesQuery({ method, receiver }: Call, sites: Site[]): boolean {
  return USES_QUERY.test(method) && receiver !== null && sites.some(({ call }) => encloses(receiver, call.node));
}

/** A call that holds the row in a function of several lines, as a route holds its handler, is not on that row. */
function surrounds(call: Call, row: number, { language }: Program): boolean {
  return call.node
    .descendantsOfType(language.functions)
    .some((body) => body.startPosition.row < row && row < body.endPosition.row);
}

function spans(node: Node, row: number): boolean {
  return node.startPosition.row <= row && row <= node.endPosition.row;
}
