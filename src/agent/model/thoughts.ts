const [OPEN, CLOSE] = ["<think>", "</think>"];

/**
 * A local server with no reasoning parser leaves a model's thoughts at the head of its text, where their guesses
 * would read as findings. This takes the text piece by piece, and gives back what is not thought.
 */
export function withoutThoughts(): (piece: string) => string {
  let state: "start" | "thinking" | "after" | "answering" = "start";
  let held = "";
  return (piece) => {
    if (state === "answering") return piece;
    held += piece;
    if (state === "start") {
      if (OPEN.startsWith(held.trimStart())) return "";
      state = held.trimStart().startsWith(OPEN) ? "thinking" : "answering";
    }
    if (state === "thinking") {
      const end = held.indexOf(CLOSE);
      held = end < 0 ? held.slice(-CLOSE.length) : held.slice(end + CLOSE.length);
      if (end < 0) return "";
      state = "after";
    }
    if (state === "after") held = held.trimStart();
    if (held) state = "answering";
    return held;
  };
}
