import wrapAnsi from "wrap-ansi";

const FRAME_MS = 80;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Lines that stay, above a few on stderr that are drawn again and again. Without a terminal, only the first kind. */
export class Screen {
  readonly #live: (spinner: string) => string[];
  #timer: NodeJS.Timeout | undefined;
  #frame = 0;
  #rows = 0;
  /** What waits to be written while a question is on the screen. */
  #held: (() => void)[] | undefined;

  constructor(live: (spinner: string) => string[]) {
    this.#live = live;
  }

  get width(): number {
    return process.stderr.columns || process.stdout.columns || 100;
  }

  start(): void {
    if (process.stderr.isTTY && process.env.TERM !== "dumb") this.#timer = setInterval(() => this.#draw(), FRAME_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#erase();
  }

  write(text: string, stream: NodeJS.WriteStream = process.stderr): void {
    if (this.#held) {
      this.#held.push(() => this.write(text, stream));
      return;
    }
    this.#erase();
    stream.write(`${text}\n`);
  }

  /** Leaves the terminal to `work`. */
  async lend<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    this.#erase();
    const held = this.#held ?? [];
    this.#held = held;
    try {
      return await work();
    } finally {
      this.#held = undefined;
      for (const write of held.splice(0)) write();
    }
  }

  #draw(): void {
    if (this.#held) return;
    const text = this.#live(SPINNER.charAt(this.#frame++ % SPINNER.length)).join("\n");
    // Rows are counted to be erased, so none may wrap by itself or scroll out of reach.
    const rows = wrapAnsi(text.replaceAll("\t", "  "), this.width - 1, { hard: true, trim: false, wordWrap: false })
      .split("\n")
      .slice(-Math.max(1, (process.stderr.rows || 24) - 2));
    process.stderr.write(this.#eraser() + rows.join("\n"));
    this.#rows = rows.length;
  }

  #erase(): void {
    if (this.#rows > 0) process.stderr.write(this.#eraser());
    this.#rows = 0;
  }

  #eraser(): string {
    return `\r${this.#rows > 1 ? `\x1b[${this.#rows - 1}A` : ""}\x1b[J`;
  }
}
