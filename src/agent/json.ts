/** Nothing for text that is not JSON. */
export function parseJson<Parsed = unknown>(text: string): Parsed | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
