import type { Env } from "../../core/process.ts";
import { maskableIn } from "./command.ts";
import { redactData } from "./data.ts";
import { applyMasks, SecretFinder } from "./finder.ts";
import { MASK } from "./mask.ts";
import { isSecretValue, secrecyOf } from "./names.ts";
import { RedactingStream } from "./stream.ts";

export interface RedactOptions {
  /** For an approved credential read: names stay, and every value is masked. */
  maskAll?: boolean | undefined;
}

/** A shorter value would mask ordinary text, and the masks would spell it out. */
const SHORTEST_KNOWN = 4;
const SHORTEST_GUESSED = 8;

export class Redactor {
  readonly #known = new Set<string>();

  /** Masks this value from now on, also as it looks in a URL, in JSON and in base64. */
  add(secret: string): void {
    const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
    // Of a key file or a JSON document, the short lines and the armour are common text.
    const parts = lines.filter(
      (line) => lines.length === 1 || (line.length >= SHORTEST_GUESSED && !line.startsWith("-----")),
    );
    for (const part of parts) {
      if (part.length < SHORTEST_KNOWN || MASK.includes(part)) continue;
      const encoded = part.length < SHORTEST_GUESSED ? [] : base64Forms(part);
      const forms = [part, encodeURIComponent(part.toWellFormed()), JSON.stringify(part).slice(1, -1), ...encoded];
      for (const form of forms) this.#known.add(form);
    }
  }

  /** Adds the values of the variables whose names say that they are secret. */
  addFrom(env: Env): void {
    for (const [name, value = ""] of Object.entries(env)) {
      if (value.length < SHORTEST_GUESSED || name === "PWD" || !/pass|pwd|secret|token|key|auth|cred/i.test(name))
        continue;
      if (isSecretValue(value, secrecyOf(name))) this.add(value);
    }
  }

  /** The text with its secrets masked. Every line keeps its number. */
  text(text: string, options: RedactOptions = {}): string {
    return this.stream(options).lines(text);
  }

  /** For a command that a person approves: a mask never hides anything that would run. */
  command(text: string): string {
    return applyMasks(text, maskableIn(text, new SecretFinder(this.#known).find(text)));
  }

  /** A masked copy of about 4,000,000 characters at most. An object that was cut gets `truncated: true`. */
  data<T>(value: T, options: RedactOptions = {}): T {
    return redactData(value, (text) => this.text(text, options), options.maskAll ?? false) as T;
  }

  /** For text that comes in pieces. */
  stream(options: RedactOptions = {}): RedactingStream {
    return new RedactingStream(this.#known, options.maskAll ?? false);
  }
}

/** The characters that a value always gives inside base64, at each of its three alignments. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((skip) => bytes.toString("base64", skip, bytes.length - ((bytes.length - skip) % 3)));
  return [bytes.toString("base64"), ...inner];
}
