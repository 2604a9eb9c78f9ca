/** Leaves room in a result for its notes and markers. */
export const NOTE_ROOM = 500;

/** How many characters of the text fit: whole lines, unless the first line alone is too long. */
export function pageLength(text: string, room: number): number {
  if (text.length <= room) return text.length;
  return text.lastIndexOf("\n", room - 1) + 1 || (/[\udc00-\udfff]/.test(text.charAt(room)) ? room - 1 : room);
}

/** Passes at most `most` line feeds: how many it found, and the position after the last. */
export function passLines(text: string, most = Number.POSITIVE_INFINITY): { count: number; end: number } {
  let [count, end] = [0, 0];
  for (let at = text.indexOf("\n"); at >= 0 && count < most; at = text.indexOf("\n", end)) {
    count++;
    end = at + 1;
  }
  return { count, end };
}
