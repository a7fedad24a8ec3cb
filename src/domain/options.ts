/** Who triages: the finder's own conversation, a fresh reader, or nobody because there is no review. */
export const MODES = ['self', 'separate', 'off'] as const;
export type Mode = (typeof MODES)[number];

export const PROVIDERS = ['anthropic', 'bedrock', 'vertex', 'openai'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** From weakest to strongest. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

/** `auto` is `block` for a review that was `separate` or asked for, and otherwise `never`. */
export const FAIL_ON = ['never', 'block', 'request-changes', 'auto'] as const;
export type FailOn = (typeof FAIL_ON)[number];

export const STRICTNESS = ['quiet', 'balanced', 'thorough'] as const;
export type Strictness = (typeof STRICTNESS)[number];

/** For one command in the sandbox. */
export const DEFAULT_LIMITS = { memoryMegabytes: 4096, processes: 1024, diskMegabytes: 4096 };
