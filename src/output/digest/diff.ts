import { clip } from "../../core/text.ts";
import { detached, fitting } from "../strings.ts";

const MOST_FILES = 1_000;

/** The files of a git diff. Its code speaks of errors all the time, and has none to report. */
export class Diff {
  readonly #files: { name: string; line: number; added: number; removed: number }[] = [];
  #count = 0;

  static startsAt(text: string): boolean {
    return text.startsWith("diff --git ");
  }

  add(text: string, line: number): void {
    if (Diff.startsAt(text) && ++this.#count <= MOST_FILES) {
      const name = detached(clip(text.slice(text.lastIndexOf(" b/") + 3), 200));
      this.#files.push({ name, line, added: 0, removed: 0 });
    }
    const file = this.#files[this.#count - 1];
    if (!file || /^(?:\+\+\+|---) (?:[ab]\/|\/dev\/null)/.test(text)) return;
    if (text.startsWith("+")) file.added++;
    else if (text.startsWith("-")) file.removed++;
  }

  describe(room: number): string[] {
    const files = this.#files.map(({ name, line, added, removed }) => `L${line} ${name} +${added} -${removed}`);
    return fitting([`Changed files: ${this.#count}`, ...files], room);
  }
}
