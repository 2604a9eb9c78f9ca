import { shellQuote } from "../../../core/text.ts";

const PRINTABLE = /^[ -~]*$/;
const NEEDS_ESCAPE = /[^ -~]|['\\%]|^-/g;

/**
 * Shell code that sets a variable to any text without NULs. It is one line of ASCII, which `read` takes unharmed in
 * every shell and locale.
 */
export function assignment(name: string, text: string): string {
  if (PRINTABLE.test(text)) return `${name}=${shellQuote(text)}`;
  // The dot keeps final line feeds, which $(…) would drop.
  return `${name}=$(printf '${octal(text, NEEDS_ESCAPE)}.');${name}=\${${name}%.}`;
}

/** Text as a format for `printf`, with the bytes that fit a pattern as octal escapes. */
export function octal(text: string, bytes: RegExp): string {
  const escaped = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return Buffer.from(text).toString("latin1").replace(bytes, escaped);
}

/** One shell word for a path on a host. `~` is the home folder there, and no path can pass for an option. */
export function pathWord(path: string): string {
  if (path === "~" || path.startsWith("~/")) return `"$HOME"${shellQuote(path.slice(1))}`;
  return shellQuote(path.startsWith("/") ? path : `./${path}`);
}
