import { createHash } from "node:crypto";
import type { WebContext } from "../http.ts";

/** For a token that can be tried from other machines, or that can approve. */
export const MIN_TOKEN_LENGTH = 16;
export const MAKE_A_TOKEN = 'Make one with "openssl rand -hex 24".';

/** Tokens are looked up by their hash, so the time that a comparison takes tells nothing about them. */
export function fingerprint(token: string): string {
  return createHash("sha256").update(token).digest("base64");
}

export function bearerOf(context: WebContext): string {
  return /^Bearer +(.+)$/i.exec(context.env.incoming.headers.authorization ?? "")?.[1] ?? "";
}
