import { fitting } from "../strings.ts";
import { clipMiddle } from "./shorten.ts";

const KEPT = 200_000;

/** The start and the end of an output. */
export class Ends {
  size = 0;
  #head = "";
  /** Two generations, so that keeping the end never copies it. */
  #older = "";
  #newer = "";

  add(text: string): void {
    this.size += text.length;
    if (this.#head.length < KEPT) this.#head += text;
    if (this.#newer.length >= KEPT) [this.#older, this.#newer] = [this.#newer, ""];
    this.#newer += text;
  }

  startsWith(text: string): boolean {
    return this.#head.startsWith(text);
  }

  first(most: number, room: number, width: number): string[] {
    const lines = this.#head.replace(/\r?\n$/, "").split(/\r?\n/, Math.min(most, room + 1));
    const isCut = (index: number): boolean => this.size > this.#head.length && index === lines.length - 1;
    const shown = (line: string, index: number): string =>
      isCut(index) && line.length > width ? `${line.slice(0, width - 1)}…` : clipMiddle(line, width);
    return fitting(lines.map(shown), room);
  }

  last(most: number, room: number, width: number): string[] {
    const kept = (this.#older + this.#newer).replace(/\r?\n$/, "");
    const lines = most > 0 ? kept.split(/\r?\n/).slice(-Math.min(most, room + 1)) : [];
    const isCut = this.size > kept.length + 2 && lines[0]?.length === kept.length;
    const shown = lines.map((line) => (isCut ? `…${line.slice(1 - width)}` : clipMiddle(line, width)));
    return fitting(shown.reverse(), room).reverse();
  }
}
