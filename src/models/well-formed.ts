/** APIs reject half a surrogate pair as invalid JSON. Encoding replaces it. */
export function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
