import { z } from 'zod';

export const shaSchema = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);

export const streamSchema = z.custom<AsyncIterable<Uint8Array>>(
  (body) => typeof body === 'object' && body !== null && Symbol.asyncIterator in body,
);

export const userSchema = z.object({ login: z.string(), type: z.string().optional() }).nullish();

export function isBot({ type, login }: NonNullable<z.infer<typeof userSchema>>): boolean {
  return type === 'Bot' || login.endsWith('[bot]');
}
