import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { Handler } from "hono";
import { codeOf } from "../core/errors.ts";
import type { WebEnv } from "./http.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The page's files, which the build puts beside the bundle. They hold no data, so they need no sign-in. */
export function consoleAssets(): Handler<WebEnv> {
  return async (context, next) => {
    const name = context.req.param("name") ?? "index.html";
    const type = /^[\w-]{1,100}\.\w+$/.test(name) ? TYPES[extname(name)] : undefined;
    if (!type) return next();
    try {
      const content = await readFile(new URL(`console/${name}`, import.meta.url));
      return context.body(new Uint8Array(content), 200, { "Content-Type": type });
    } catch (error) {
      if (codeOf(error) === "ENOENT") return next();
      throw error;
    }
  };
}
