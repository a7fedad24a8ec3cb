import { createHash } from 'node:crypto';

const MINIMUM_TOKENS = 512;
const LOOK_BACK_BLOCKS = 20;

export const tokensIn = (text) => Math.ceil(Buffer.byteLength(text) / 4);

export const blocksIn = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/** A prompt's blocks in the order in which they are cached: tools, system, messages. */
export function promptBlocks({ tools = [], system = [], messages }) {
  const turns = messages.flatMap(({ role, content }) => blocksIn(content).map((block) => ({ ...block, role })));
  return [...tools, ...blocksIn(system), ...turns];
}

/** Moving a breakpoint does not change a block. */
export const contentOf = (block) => JSON.stringify({ ...block, cache_control: undefined });

export function promptCache() {
  const entries = new Set();
  return {
    /** What a request reads on arrival. What it writes is readable only after `store`, when its response starts. */
    look(body) {
      const prefixes = prefixesOf(body);
      const breakpoints = prefixes.filter(({ marked, tokens }) => marked && tokens >= MINIMUM_TOKENS);
      const reachable = breakpoints.flatMap(({ end }) => prefixes.slice(Math.max(0, end - LOOK_BACK_BLOCKS), end));
      const read = Math.max(0, ...reachable.filter(({ hash }) => entries.has(hash)).map(({ tokens }) => tokens));
      const cached = breakpoints.at(-1)?.tokens ?? 0;
      return {
        usage: {
          input_tokens: prefixes.at(-1).tokens - cached,
          cache_read_input_tokens: read,
          cache_creation_input_tokens: cached - read,
        },
        store: () => breakpoints.forEach(({ hash }) => entries.add(hash)),
      };
    },
  };
}

function prefixesOf(body) {
  const hash = createHash('sha256').update(body.model);
  let tokens = 0;
  return promptBlocks(body).map((block, index) => {
    // Another effort or tool choice loses the messages, and keeps tools and system.
    if (block.role) hash.update(JSON.stringify([body.output_config, body.tool_choice]));
    const content = contentOf(block);
    tokens += tokensIn(content);
    return { hash: hash.update(content).copy().digest('hex'), tokens, end: index + 1, marked: !!block.cache_control };
  });
}
