import { MASK } from "./mask.ts";

export interface RedactOptions {
  /** For an approved credential read: names stay, and every value is masked. */
  maskAll?: boolean | undefined;
}

export class Redactor {
  readonly #known = new Set<string>();

  add(secret: string): void {
    if (secret.length >= 4) this.#known.add(secret);
  }

  text(text: string, options: RedactOptions = {}): string {
    if (options.maskAll) return text.replace(/^(\s*[\w.-]+[=:] ?(?=.))?.+$/gm, `$1${MASK}`);
    let masked = text;
    for (const secret of this.#known) masked = masked.replaceAll(secret, MASK);
    return masked;
  }

  command(text: string): string {
    return this.text(text);
  }

  data<T>(value: T, options: RedactOptions = {}): T {
    if (value === undefined) return value;
    return JSON.parse(JSON.stringify(value), (_, inner) =>
      typeof inner === "string" ? this.text(inner, options) : inner,
    );
  }
}
