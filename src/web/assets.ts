import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Handler } from "hono";
import { namesIn } from "../core/state-files.ts";
import type { WebEnv } from "./http.ts";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/**
 * The page's files, which the build puts beside the bundle. They hold no data, so they need no sign-in.
 * They are read once, so that neither an upgrade nor a tool's write changes the page of a running server.
 */
export function consoleAssets(): Handler<WebEnv> {
  const folder = fileURLToPath(new URL("console", import.meta.url));
  const files = new Map(namesIn(folder).map((name) => [name, readFileSync(join(folder, name))]));
  return async (context, next) => {
    const name = context.req.param("name") ?? "index.html";
    const [content, type] = [files.get(name), TYPES[extname(name)]];
    return content && type ? context.body(content, 200, { "Content-Type": type }) : next();
  };
}
