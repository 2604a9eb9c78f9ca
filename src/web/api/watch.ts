import { setTimeout as sleep } from "node:timers/promises";
import type { WebContext } from "../http.ts";
import type { Watched } from "./types.ts";

/** Short, since a browser has only six connections to a server for all its tabs. */
const HOLD_MS = 1_500;

/**
 * Answers once `look` has news for the page. The page only ever says what it has seen, so a reload, a lost connection
 * and a second tab all catch up in the same way.
 */
export async function watch(
  context: WebContext,
  everyMs: number,
  look: (seen: string) => Watched | undefined,
): Promise<Response> {
  const seen = context.req.query("seen") ?? "";
  for (const end = Date.now() + HOLD_MS; Date.now() < end; await sleep(everyMs)) {
    const news = look(seen);
    if (news && news.cursor !== seen) return context.json(news);
  }
  return context.body(null, 204);
}
