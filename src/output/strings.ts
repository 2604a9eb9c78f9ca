/** A copy for keeping. V8's slices hold on to the whole chunk that they were cut from. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

export function countNewlines(text: string | Buffer): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The size of these lines once each has its line feed. */
export function sizeOf(lines: readonly string[]): number {
  return lines.reduce((size, line) => size + line.length + 1, 0);
}

/** The first of these lines that fit together. */
export function fitting(lines: readonly string[], room: number): string[] {
  let size = 0;
  const end = lines.findIndex((line) => {
    size += line.length + 1;
    return size > room;
  });
  return lines.slice(0, end < 0 ? lines.length : end);
}
