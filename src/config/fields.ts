import { z } from "zod";
import { MODES, RISKS } from "../core/risk.ts";

/** One of some lower-case words, written in any letter case. */
export function keyword<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(words));
}

/** A list, or a single item in place of a list of one. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));
}

export const mode = keyword(MODES);
export const risk = keyword(RISKS);
export const names = listOf(z.string().min(1));

/** The name of a variable that holds a credential. Its key must end in `_env`: that is how credentials are found. */
export const envName = z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not its value");
