/** Who triages: the finder's own conversation, a fresh reader, or nobody because there is no review. */
export const MODES = ['self', 'separate', 'off'] as const;
export type Mode = (typeof MODES)[number];

/** From weakest to strongest. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export const FAIL_ON = ['never', 'block', 'request-changes'] as const;
export type FailOn = (typeof FAIL_ON)[number];
