import { createInterface } from "node:readline";
import type { ReadStream } from "node:tty";

const CTRL_C = 0x03;
const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

/** The keys of a chat: a line editor between questions, and only Ctrl-C while one is worked on. */
export class Keyboard {
  readonly #input: ReadStream;
  readonly #history: string[] = [];

  constructor(input: ReadStream) {
    this.#input = input;
  }

  /** What is typed or pasted up to Enter. Nothing on Ctrl-D, on Ctrl-C twice, or when the signal aborts. */
  read(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    const input = this.#input;
    const output = process.stderr;
    const editor = createInterface({ input, output, prompt, signal, history: this.#history, terminal: true });
    const lines: string[] = [];
    let [pasting, warned, entered] = [false, false, false];

    function onKey(_text: string, key?: { name?: string; ctrl?: boolean }): void {
      if (key?.name?.startsWith("paste-")) pasting = key.name === "paste-start";
      if (!key?.ctrl) warned = false;
    }
    input.on("keypress", onKey);
    editor.on("line", (line) => {
      lines.push(line);
      entered = !pasting;
      if (entered) editor.close();
    });
    editor.on("SIGINT", () => {
      if (warned) return editor.close();
      warned = !editor.line && lines.splice(0).length === 0;
      editor.write(null, { ctrl: true, name: "e" });
      editor.write(null, { ctrl: true, name: "u" });
      if (warned) output.write("(Ctrl-C again, or Ctrl-D, leaves)\n");
      editor.prompt();
    });
    if (process.env.TERM !== "dumb") output.write(BRACKETED_PASTE.on);
    editor.prompt();
    return new Promise((resolve) => {
      editor.once("close", () => {
        input.off("keypress", onKey);
        output.write(`${process.env.TERM === "dumb" ? "" : BRACKETED_PASTE.off}\n`);
        resolve(entered ? lines.join("\n") : undefined);
      });
    });
  }

  /** Swallows keys, which would scatter the display. The terminal then sends no SIGINT, so this does. */
  mute(): void {
    if (this.#input.readable) this.#input.setRawMode(true).on("data", this.#onMutedKeys).resume();
  }

  unmute(): void {
    if (this.#input.readable) this.#input.off("data", this.#onMutedKeys).pause().setRawMode(false);
  }

  readonly #onMutedKeys = (keys: Buffer): void => {
    if (keys.includes(CTRL_C)) process.kill(process.pid, "SIGINT");
  };
}
