/** What stands in for a secret. It is plain ASCII, so it survives every encoding, and nobody writes it by chance. */
export const MASK = "[REDACTED:opsbelt]";

/** Also finds a mask that was URL-encoded or lost its brackets. */
export function containsMask(text: string): boolean {
  return /REDACTED(?::|%3A)opsbelt/i.test(text);
}
