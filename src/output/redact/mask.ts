/** What stands in for a secret. It has no space, quote or shell syntax, and nobody writes it by chance. */
export const MASK = "‹opsbelt:masked›";

/** Also as a model may retype it: with other brackets, or with the brackets escaped. */
const MASK_FORMS = /(?:[‹<«[]|\\u2039|%E2%80%B9|&lt;|&lsaquo;)opsbelt(?::|%3A)masked/i;

export function containsMask(text: string): boolean {
  return MASK_FORMS.test(text);
}
