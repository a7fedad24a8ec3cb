const KEYWORDS = (
  'type properties required additionalProperties items minItems enum const anyOf allOf $ref $defs ' +
  'format description title default'
).split(' ');

/** What keeps a request's tools outside the strict subset of JSON Schema and its limits. */
export function* strictToolFaults(tools) {
  if (new Set(tools.map((tool) => tool.name)).size < tools.length) yield 'tools: names must be unique';
  for (const { name, input_schema } of tools) {
    if (!/^[\w-]{1,128}$/.test(name)) yield `tools: ${name} is not a valid name`;
    if (input_schema?.type !== 'object') yield `tools.${name}: input_schema must be an object`;
  }

  const strict = tools.filter((tool) => tool.strict);
  if (strict.length > 20) yield 'tools: more than 20 strict tools';
  for (const { name, input_schema } of strict) {
    for (const fault of schemaFaults(input_schema)) yield `tools.${name}: ${fault}`;
  }

  const parameters = strict
    .flatMap((tool) => nodesOf(tool.input_schema))
    .flatMap(({ properties = {}, required = [] }) =>
      Object.entries(properties).map(([name, schema]) => ({ schema, optional: !required.includes(name) })),
    );
  if (parameters.filter(({ optional }) => optional).length > 24) yield 'tools: more than 24 optional parameters';
  if (parameters.filter(({ schema }) => schema.anyOf || Array.isArray(schema.type)).length > 16) {
    yield 'tools: more than 16 union-typed parameters';
  }
}

function* schemaFaults(root) {
  for (const node of nodesOf(root)) {
    for (const keyword of Object.keys(node)) if (!KEYWORDS.includes(keyword)) yield `${keyword} is not supported`;
    if (node.minItems > 1) yield 'minItems must be 0 or 1';
    if ([node.type].flat().includes('object') && node.additionalProperties !== false) {
      yield 'additionalProperties must be false';
    }
  }
  if (recurs(root, root, ['#'])) yield 'recursion is not supported';
}

function recurs(root, schema, trail) {
  return nodesOf({ ...schema, $defs: {} }).some(
    ({ $ref }) =>
      $ref && (trail.includes($ref) || recurs(root, root.$defs?.[$ref.split('/').at(-1)], [...trail, $ref])),
  );
}

function nodesOf(schema) {
  const { properties = {}, $defs = {}, items = [], anyOf = [], allOf = [] } = schema;
  return [schema, ...[Object.values(properties), Object.values($defs), items, anyOf, allOf].flat().flatMap(nodesOf)];
}
